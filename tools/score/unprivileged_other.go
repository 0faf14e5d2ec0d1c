//go:build !linux

package main

import (
	"errors"
	"os/exec"
)

func runUnprivileged(*exec.Cmd) error { return errors.New("-unprivileged takes Linux") }

//go:build !linux

package client

import "os/exec"

// Elsewhere a stopped process could outlive its parent, so an idle one only
// parks its workers.

func allowFreezing(*exec.Cmd) {}

func (p *child) freeze(bool) {}

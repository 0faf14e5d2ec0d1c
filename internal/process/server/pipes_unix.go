//go:build unix

package server

import "syscall"

func closeOnExec(fd uint64) { syscall.CloseOnExec(int(fd)) }

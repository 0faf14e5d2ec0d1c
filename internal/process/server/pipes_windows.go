package server

import "syscall"

func closeOnExec(handle uint64) { syscall.CloseOnExec(syscall.Handle(handle)) }

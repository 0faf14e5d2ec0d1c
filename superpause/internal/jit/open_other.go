//go:build !linux

package jit

// Of finds no code, since runtimes write perf maps only on Linux.
func Of(int) *Code { return new(Code) }

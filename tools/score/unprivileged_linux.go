package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// nobody is the user and group that root runs rbbench as.
const nobody = 65534

// runUnprivileged runs a command as most users must: not as root, and with
// perf_event_open refused by seccomp, as Docker has it.
func runUnprivileged(command *exec.Cmd) error {
	if os.Geteuid() == 0 {
		if err := os.Chown(command.Dir, nobody, nobody); err != nil {
			return err
		}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // the command inherits this thread's filter, which ends with it
		if err := refusePerfEvents(); err != nil {
			done <- fmt.Errorf("seccomp: %w", err)
			return
		}
		done <- command.Run()
	}()
	return <-done
}

func refusePerfEvents() error {
	rules := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_PERF_EVENT_OPEN, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	filter := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return errno
	}
	return nil
}

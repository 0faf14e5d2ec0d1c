package keeper

import (
	"os"
	"strconv"
	"syscall"
)

// prSetChildSubreaper is prctl's PR_SET_CHILD_SUBREAPER.
const prSetChildSubreaper = 36

// prepare makes the keeper the parent of every orphan below it, whatever group or
// session that has moved to. The game stays in rbbench's process group, where
// Ctrl-Z reaches it.
func prepare() *syscall.SysProcAttr {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0) // where it is forbidden, the game can still run
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// standApart takes the keeper out of reach of a SIGKILL to rbbench's group.
func standApart(*os.Process) {
	_, _ = syscall.Setsid() // fails only for a group's leader
}

// endDescendants kills the keeper's children, which makes it the parent of
// theirs, until none is left.
func endDescendants(int) {
	for hasChildren() && killChildren() {
		continue
	}
}

func hasChildren() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	return err == nil
}

// killChildren reports whether any ended. One of another user's cannot be killed.
func killChildren() (progress bool) {
	entries, _ := os.ReadDir("/proc") // without it they cannot be found
	var killed []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// Waiting fails for all but a child, whose id is safe until it is reaped.
		switch reaped, err := syscall.Wait4(pid, nil, syscall.WNOHANG, nil); {
		case err != nil:
		case reaped == pid:
			progress = true
		case syscall.Kill(pid, syscall.SIGKILL) == nil:
			killed = append(killed, pid)
		}
	}
	for _, pid := range killed {
		_, _ = syscall.Wait4(pid, nil, 0, nil) // if interrupted, the next round reaps it
	}
	return progress || len(killed) > 0
}

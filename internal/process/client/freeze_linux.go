package client

import (
	"os/exec"
	"syscall"
)

// allowFreezing makes sure that the process dies with its parent even while
// it is stopped and cannot see its pipe close.
func allowFreezing(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

// freeze stops or continues the process. If it has ended, the next reply says.
func (p *child) freeze(frozen bool) {
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	_ = p.command.Process.Signal(signal)
}

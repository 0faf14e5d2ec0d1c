package client

import "syscall"

// freeze stops or continues the process. If it has ended, the next reply says.
func (p *child) freeze(frozen bool) {
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	_ = p.kept.Game.Signal(signal)
}

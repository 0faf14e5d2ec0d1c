package client

import "syscall"

// freeze stops or continues the process. If it has ended, the next reply says.
func (p *child) freeze(frozen bool) {
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	if p.program != nil {
		_ = p.program.Signal(signal)
	}
	_ = p.kept.Game.Signal(signal)
}

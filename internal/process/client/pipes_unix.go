//go:build unix

package client

import (
	"os"
	"os/exec"
	"syscall"
)

// passPipes hands the pipes to the command and adds their numbers to its
// arguments.
func passPipes(command *exec.Cmd, in, out *os.File) error {
	command.ExtraFiles = []*os.File{in, out}
	command.Args = append(command.Args, "3", "4")
	return nil
}

// askForStacks makes a Go process print all its stacks and exit.
func askForStacks(p *os.Process) bool { return p.Signal(syscall.SIGQUIT) == nil }

//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// bequeath hands the pipes to the command and adds their numbers to its
// arguments.
func bequeath(command *exec.Cmd, in, out *os.File) error {
	command.ExtraFiles = []*os.File{in, out}
	command.Args = append(command.Args, "3", "4")
	return nil
}

// adopt opens an inherited pipe, which programs that the game starts must not
// inherit in turn.
func adopt(fd uintptr) *os.File {
	syscall.CloseOnExec(int(fd))
	return os.NewFile(fd, "pipe")
}

// askForStacks makes a Go process print all its stacks and exit.
func askForStacks(p *os.Process) bool { return p.Signal(syscall.SIGQUIT) == nil }

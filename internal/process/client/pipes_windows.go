package client

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// passPipes hands the pipes to the command and adds their numbers to its
// arguments.
func passPipes(command *exec.Cmd, in, out *os.File) error {
	command.SysProcAttr = new(syscall.SysProcAttr)
	for _, pipe := range []*os.File{in, out} {
		handle := syscall.Handle(pipe.Fd())
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
		command.SysProcAttr.AdditionalInheritedHandles = append(command.SysProcAttr.AdditionalInheritedHandles, handle)
		command.Args = append(command.Args, strconv.FormatUint(uint64(handle), 10))
	}
	return nil
}

// askForStacks reports false: Windows has no signal for it.
func askForStacks(*os.Process) bool { return false }

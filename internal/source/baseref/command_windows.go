package baseref

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// shell has cmd run a command that writes the file out.
func shell(ctx context.Context, command, out string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	// cmd does not read the quoting that os/exec gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + quoteOutputForCmd(command, out) + `"`}
	return cmd
}

// cancelWithChildren makes the end of cmd's context stop its compilers too,
// which would otherwise write into a folder that is being removed.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
}

//go:build unix

package baseref

import (
	"context"
	"os/exec"
	"syscall"
)

func shell(ctx context.Context, command, _ string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", command)
}

// cancelWithChildren makes the end of cmd's context stop its compilers too,
// which would otherwise write into a folder that is being removed.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

//go:build platforms

package platforms

import (
	"context"
	"os"
	"os/exec"
	"strings"
)

var arm64 = &platform{
	goos: "linux", goarch: "arm64", compiler: "aarch64-linux-gnu-gcc", library: ".so",
	prepare: func() error { return nil }, link: linkForQemu, command: qemuCommand,
}

func qemuCommand(ctx context.Context, temp, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+temp)
	return cmd
}

// The program starts copies of itself, and the kernel cannot start an arm64
// executable. So a launcher stands at the program's path, and the executable beside
// it has a suffix that os.Executable drops: Linux puts it on a file that was deleted.
const (
	droppedSuffix = " (deleted)"
	launcher      = "#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -0 \"$0\" \"$0" + droppedSuffix + "\" \"$@\"\n"
)

func linkForQemu(path, pkg string, ldflags []string) error {
	err := runTool(goEnv("linux", "arm64"), "go", "build", "-ldflags="+strings.Join(ldflags, " "), "-o", path+droppedSuffix, pkg)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(launcher), 0o777)
}

package baseref

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// errorBytes is how much of a tool's output an error quotes, from its end.
const errorBytes = 8 << 10

// Inside a git hook these point at the user's checkout, and would make a git
// command in the worktree overwrite the user's index.
var checkoutVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE"}

// run returns what cmd prints when run in dir, with env added. Its error holds
// the tool's output.
func run(cmd *exec.Cmd, dir string, env ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, 2*time.Second
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(checkoutVariables, name)
	}), env...)
	cancelWithChildren(cmd)
	err := cmd.Run()
	// A build may leave a compiler's server running, with the pipes open.
	if err == nil || cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return stdout.String(), nil
	}
	output := strings.TrimSpace(stdout.String() + stderr.String())
	if len(output) > errorBytes {
		output = "…" + strings.ToValidUTF8(output[len(output)-errorBytes:], "")
	}
	if output == "" {
		return "", err
	}
	return "", fmt.Errorf("%w\n%s", err, output)
}

// copyFile keeps the mode of a file that it replaces.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}

//go:build platforms

package platforms

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

// The exit codes.
const (
	exitPass         = 0
	exitFail         = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// commandTimeout ends a command that hangs. None takes a tenth of it on an idle machine.
const commandTimeout = 4 * time.Minute

// sandbox is an empty folder in which one test runs a platform's programs. Only a test
// that times nothing may be parallel: those run once all the others are over.
type sandbox struct {
	*platform
	t    *testing.T
	dir  string
	temp string // the programs' temporary folder, which each must leave empty
}

func newSandbox(t *testing.T, p *platform) *sandbox {
	t.Helper()
	must(t, p.prepare())
	return &sandbox{p, t, t.TempDir(), t.TempDir()}
}

// path returns the full path of a file in the sandbox.
func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

// invocation is a command of rbbench's, and in the end what it did.
type invocation struct {
	*sandbox
	cmd            *exec.Cmd
	exit           int
	stdout, stderr bytes.Buffer
}

// prepareRun makes a command of the words of line, and then more as they are.
func (s *sandbox) prepareRun(program, line string, more ...string) *invocation {
	ctx, cancel := context.WithTimeout(s.t.Context(), commandTimeout)
	s.t.Cleanup(cancel)
	i := &invocation{sandbox: s, cmd: s.command(ctx, s.temp, program, append(strings.Fields(line), more...)...)}
	i.cmd.Dir, i.cmd.Stdout, i.cmd.Stderr, i.cmd.WaitDelay = s.dir, &i.stdout, &i.stderr, time.Second
	i.cmd.Env = append(i.cmd.Env, "GITHUB_STEP_SUMMARY=", "GITHUB_ACTIONS=")
	return i
}

// run runs a program with the words of line, and then more as they are.
func (s *sandbox) run(program, line string, more ...string) *invocation {
	s.t.Helper()
	i := s.prepareRun(program, line, more...)
	must(s.t, i.cmd.Start())
	return i.wait()
}

// wait waits for the command, and fails the test if it left temporary files.
func (i *invocation) wait() *invocation {
	i.t.Helper()
	_ = i.cmd.Wait() // its ProcessState tells all
	i.exit = i.cmd.ProcessState.ExitCode()
	left, err := os.ReadDir(i.temp)
	must(i.t, err)
	for _, entry := range left {
		i.t.Errorf("%s left %s in the temporary folder", i.cmd, entry.Name())
		must(i.t, os.RemoveAll(filepath.Join(i.temp, entry.Name())))
	}
	return i
}

// wantExit ends the test unless the command exited with one of the codes.
func (i *invocation) wantExit(codes ...int) *invocation {
	i.t.Helper()
	if !slices.Contains(codes, i.exit) {
		i.t.Fatalf("%s: exit %d, want one of %v\n%s\n%.4000s", i.cmd, i.exit, codes, &i.stderr, &i.stdout)
	}
	return i
}

// result reads what a run, a gate or a verification printed with --json.
func (i *invocation) result() result.Result {
	i.t.Helper()
	return decode[result.Result](i)
}

// decode reads standard output as JSON.
func decode[T any](i *invocation) (value T) {
	i.t.Helper()
	if err := json.Unmarshal(i.stdout.Bytes(), &value); err != nil {
		i.t.Fatalf("%s: %v\n%s\n%.4000s", i.cmd, err, &i.stderr, &i.stdout)
	}
	return value
}

//go:build compat

package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// enterSandbox moves the test into a copy of testdata.
func enterSandbox(t *testing.T) {
	t.Helper()
	needBuilds(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// compileLibrary builds libgame.so against a version's header, or skips the test.
func compileLibrary(t *testing.T, header *version) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs Unix and a C compiler")
	}
	include, define := filepath.Join(header.tree, "include"), fmt.Sprint("-DSPIKE_FRAME=", spikeFrame)
	if err := runTool(".", "cc", "-O2", "-g", "-shared", "-fPIC", "-I", include, define, "library.c", "-o", "libgame.so"); err != nil {
		t.Fatal(err)
	}
}

// needSampling skips the rest of a test where native code cannot be sampled.
// It goes by a result of the release's, so today's build cannot excuse itself.
func needSampling(t *testing.T, byRelease result.Result) {
	t.Helper()
	for _, notice := range byRelease.Notices {
		if strings.Contains(notice, "cannot be sampled") {
			t.Skip(notice)
		}
	}
}

// readProfile reads a profile of the result in out.
func readProfile(t *testing.T, name string) *profile.Profile {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("out", name))
	if err != nil {
		t.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// The exit codes.
const (
	exitPass         = 0
	exitFail         = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// outcome is what a command of rbbench's did.
type outcome struct {
	t              *testing.T
	line           string
	exit           int
	stdout, stderr string
}

// run starts a program in the current folder, with the words of line and then
// more as they are.
func run(t *testing.T, program, line string, more ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append(strings.Fields(line), more...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(os.Environ(), "GITHUB_STEP_SUMMARY=", "GITHUB_ACTIONS=")
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{t, cmd.String(), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// wantExit ends the test unless the command exited with one of the codes.
func (o outcome) wantExit(codes ...int) outcome {
	o.t.Helper()
	if !slices.Contains(codes, o.exit) {
		o.t.Fatalf("%s: exit %d, want one of %v\n%s\n%.4000s", o.line, o.exit, codes, o.stderr, o.stdout)
	}
	return o
}

// decode reads standard output as JSON.
func decode[T any](o outcome) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("%s: %v\n%s\n%.4000s", o.line, err, o.stderr, o.stdout)
	}
	return value
}

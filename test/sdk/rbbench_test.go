//go:build sdks

package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rbbench/rbbench/result"
)

const exitPass, exitFail = 0, 1

// repository is the checkout, and rbbench the program built from it.
var repository, rbbench string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sdk-tests")
	if err == nil {
		repository, err = filepath.Abs("../..")
	}
	if err == nil {
		rbbench = filepath.Join(dir, "rbbench")
		build := exec.Command("go", "build", "-o", rbbench, "./cmd/rbbench")
		build.Dir, build.Stderr = repository, os.Stderr
		err = build.Run()
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

// sh runs a shell command in a folder, as a guide has it, and returns what it printed.
// $RBBENCH is the checkout.
func sh(t *testing.T, dir, line string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "RBBENCH="+repository)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// edit makes a change to a file, as a guide asks its reader to.
func edit(t *testing.T, path, old, changed string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil || strings.Count(string(text), old) != 1 {
		t.Fatalf("%s does not have %q once (%v)", path, old, err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), old, changed, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
}

// program is a game: a command, and the folder to run rbbench in.
type program struct {
	dir  string
	args []string
}

// run runs an rbbench command on the game, and returns what it printed.
func (p program) run(t *testing.T, wantExit int, args ...string) []byte {
	t.Helper()
	var out, notes bytes.Buffer
	cmd := exec.Command(rbbench, slices.Concat(args, []string{"--"}, p.args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, &out, &notes
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	if exit := cmd.ProcessState.ExitCode(); exit != wantExit {
		t.Fatalf("%v: exit %d, want %d\n%.3000s\n%s", cmd.Args[1:], exit, wantExit, &out, &notes)
	}
	return out.Bytes()
}

// result is run for a command that gives a result.
func (p program) result(t *testing.T, wantExit int, args ...string) *result.Result {
	t.Helper()
	res := new(result.Result)
	if err := json.Unmarshal(p.run(t, wantExit, append(args, "--json", "-o", t.TempDir())...), res); err != nil {
		t.Fatal(err)
	}
	return res
}

// wantConformance needs a program that serves the conformance game.
func (p program) wantConformance(t *testing.T) {
	t.Helper()
	if out := p.run(t, exitPass, "conform"); bytes.Contains(out, []byte("not the conformance game")) {
		t.Errorf("checks were left out:\n%s", out)
	}
}

// wantNoDesync makes all of verify's checks.
func (p program) wantNoDesync(t *testing.T, flags ...string) {
	t.Helper()
	p.run(t, exitPass, append([]string{"verify", "-o", t.TempDir()}, flags...)...)
}

// wantSpike wants an incident at a frame, whose function's name ends in function.
func (p program) wantSpike(t *testing.T, frame int, function string, flags ...string) {
	t.Helper()
	res := p.result(t, exitPass, append([]string{"run"}, flags...)...)
	if !slices.ContainsFunc(res.Incidents, func(in result.Incident) bool {
		return in.Frame != nil && *in.Frame == frame && strings.HasSuffix(in.Function, function)
	}) {
		found, _ := json.MarshalIndent(res.Incidents, "", " ")
		t.Errorf("no incident at frame %d in %s: %s", frame, function, found)
	}
}

// wantDesync wants a desync at a frame, and a field among those that differ.
func (p program) wantDesync(t *testing.T, frame int, field string, flags ...string) {
	t.Helper()
	d := p.result(t, exitFail, append([]string{"verify"}, flags...)...).Desync
	if d == nil || d.Frame != frame || !slices.ContainsFunc(d.Fields, func(f result.FieldDiff) bool { return f.Name == field }) {
		t.Errorf("got %+v, want a desync of %s at frame %d", d, field, frame)
	}
}

// wantRegression wants the game to be slower than the command base, in a function whose
// name ends in function. The planted 5% is far enough from this threshold to be proved soon.
func (p program) wantRegression(t *testing.T, base []string, function string, flags ...string) {
	t.Helper()
	c := p.result(t, exitFail, append([]string{"gate", "--threshold", "2%", "--base", shellquote.Join(base...)}, flags...)...).Comparison
	if c == nil || c.Verdict != result.Fail || !strings.HasSuffix(c.Function, function) {
		t.Fatalf("got %+v, want a regression in %s", c, function)
	}
	t.Logf("%+.1f%% in %s", 100*c.Change, c.Function)
}

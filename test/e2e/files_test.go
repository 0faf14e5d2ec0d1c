//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/rbbench/rbbench/result"
)

const threeScenarios = untimedConfig + "[[scenario]]\nname = 'a'\n[[scenario]]\nname = 'b'\n[[scenario]]\nname = 'c'\n"

// contents returns every file under a folder, by name.
func (s *sandbox) contents(dir string) map[string]string {
	s.t.Helper()
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(s.path(dir)), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			all[name] = string(s.read(dir, name))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return all
}

// wantUnchanged leaves aside what was put beside the result.
func (s *sandbox) wantUnchanged(dir string, before map[string]string) {
	s.t.Helper()
	after := s.contents(dir)
	maps.DeleteFunc(after, func(name, _ string) bool { return strings.HasPrefix(name, "interrupted/") })
	for _, files := range []map[string]string{before, after} {
		for name := range files {
			if before[name] != after[name] {
				s.t.Fatalf("%s was changed", name)
			}
		}
	}
}

// runStarved runs a command that can write no file above a size, as on a full disk.
func (s *sandbox) runStarved(kib int, line string) *process {
	p := s.command(line)
	shell, err := exec.LookPath("sh")
	if err != nil {
		s.t.Skip(err)
	}
	p.cmd.Path, p.cmd.Args = shell, append([]string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$@"`, 2*kib), "sh"}, p.cmd.Args...)
	return p.start().wait()
}

func TestAUsersFileOutlivesEveryCommand(t *testing.T) {
	s := newSandbox(t)
	s.run("verify --ticks 12 --skip order,fresh,workers -o .").wantExit(0)
	s.write("trace.json", "mine")
	wantText(t, s.run("run --ticks 10 -o ."+untimed).wantExit(2).stderr.String(), "trace.json is not from an rbbench result")
	s.run("report .").wantExit(0)
	wantText(t, string(s.read("trace.json")), "mine")

	s.run("run --ticks 10" + untimed).wantExit(0)
	s.write(defaultOut+"/summary.md", "my notes")
	before := s.contents(defaultOut)
	wantText(t, s.run("run --ticks 10"+untimed).wantExit(2).stderr.String(), "summary.md", "changed since")
	wantText(t, s.run("report "+defaultOut).wantExit(2).stderr.String(), "summary.md is not as rbbench wrote it")
	s.wantUnchanged(defaultOut, before)
}

func TestAClosedPipeDoesNotStopAGate(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", threeScenarios)
	s.run("gate").wantExit(0)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	p := s.command("gate --budget-snapshot 1")
	p.cmd.Stdout, p.cmd.Stderr = writer, writer
	p.start().wait().wantExit(1)
	for _, name := range []string{"a", "b", "c"} {
		if verdict := s.load(defaultOut, name).Verdict; verdict != result.Fail {
			t.Errorf("scenario %s is stored as %s", name, verdict)
		}
	}
	wantText(t, string(s.read(defaultOut, "summary.md")), "FAIL")
}

func TestAFolderOfScenariosIsReplacedWholeOrNotAtAll(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", threeScenarios)
	s.run("gate").wantExit(0)
	before := s.contents(defaultOut)

	// Both mistakes show only once a game has been measured.
	s.write("rbbench.toml", threeScenarios+"budget.zone.gone = '1ms'\n")
	s.run("gate --seed 2").wantExit(2)
	s.run("gate litterer --limit zone.gone=1ms").wantExit(2)
	s.wantUnchanged(defaultOut, before)

	s.write("rbbench.toml", threeScenarios+"set.fault = 'stall'\nticks = 100\ntimeout = '10m'\n")
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		p := s.command("gate --seed 2").start()
		eventually(t, "the game stalls", func() bool { return stalled.MatchString(p.stderr.String()) })
		p.signal(sig, false).wait()
	}
	s.wantUnchanged(defaultOut, before)
	if a, c := s.load(defaultOut, "interrupted", "a"), s.load(defaultOut, "interrupted", "c"); a.Settings.Seed != 2 || !c.Interrupted {
		t.Errorf("kept seed %d, and %q", a.Settings.Seed, c.Reason)
	}
	s.run("gate --result rbbench-out/interrupted").wantExit(3)
	wantText(t, s.run("gate --result rbbench-out").wantExit(3).stdout.String(), "did not finish")
}

func TestAFullDiskCostsNeitherReportNorMeasurement(t *testing.T) {
	// This run's trace.json has 1.6 MB, and no other file has half of that.
	const kib, run = 1100, "run m.toml --ticks 60 --workers 1" + untimed
	s := newSandbox(t)
	var model strings.Builder
	for i := range 40 {
		fmt.Fprintf(&model, "[[task]]\nname = 't%d'\ncost = '1us'\n", i)
	}
	s.write("m.toml", model.String())
	wantText(t, s.runStarved(kib, run).wantExit(2).stderr.String(), "writing rbbench-out/trace.json: file too large", "is kept in rbbench-out,")
	if res := s.load(defaultOut); res.Ticks != 60 {
		t.Errorf("kept %d ticks", res.Ticks)
	}
	s.run("report " + defaultOut).wantExit(0)
	before := s.contents(defaultOut)

	wantText(t, s.runStarved(kib, "report "+defaultOut).wantExit(2).stderr.String(), "file too large")
	wantText(t, s.runStarved(kib, run+"--seed 2").wantExit(2).stdout.String(), "60 ticks")
	s.wantUnchanged(defaultOut, before)
	if res := s.load(defaultOut, "interrupted"); res.Settings.Seed != 2 || res.Interrupted {
		t.Errorf("kept seed %d: %s", res.Settings.Seed, res.Reason)
	}
	s.run("run --ticks 12" + untimed).wantExit(0)
}

func TestInitKeepsLinksAndPermissions(t *testing.T) {
	s := newSandbox(t)
	s.run("run --ticks 10" + untimed).wantExit(0)
	s.write("private.toml", "old")
	if err := errors.Join(os.Chmod(s.path("private.toml"), 0o600), os.Symlink("new.toml", s.path("link.toml"))); err != nil {
		t.Fatal(err)
	}
	s.run("init --result rbbench-out --force --config link.toml").wantExit(0)
	wantText(t, string(s.read("new.toml")), "[budget]")
	s.runStarved(0, "init --result rbbench-out --force --config private.toml").wantExit(2)
	wantText(t, string(s.read("private.toml")), "old")
	s.run("init --result rbbench-out --force --config private.toml").wantExit(0)
	wantText(t, string(s.read("private.toml")), "[budget]")
	if info, err := os.Stat(s.path("private.toml")); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

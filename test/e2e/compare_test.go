package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

const baseName = "base.exe"

// "versions" has a change that the program named baseName lacks.
func init() {
	changes := []string{"none", "slower", "sleep", "spike", "lazy", "gameplay", "fix"}
	register(game.Workload{
		Name: "versions", Players: 2, InputSize: 2,
		Params: []game.Param{{Name: "change", Default: "none", Choices: changes}},
		New: func(s game.Setup) (game.Game, error) {
			c, change := &counter{sum: s.Seed}, s.Get("change")
			if filepath.Base(os.Args[0]) == baseName {
				change = "before " + change
			}
			var once sync.Once
			if change == "gameplay" {
				c.sum++
			}
			return game.New(game.Spec{Save: c.Save, Load: c.Load, Tasks: []game.Task{
				{Name: "play", Run: func(f *game.Frame) { c.Step(f); grind(200_000) }},
				{Name: "audit", After: []string{"play"}, Run: func(f *game.Frame) {
					switch {
					case change == "slower", change == "spike" && f.Number() == 9:
						auditWorld(change == "spike")
					case change == "lazy" && f.Number() == 9:
						once.Do(func() { auditWorld(true) })
					case change == "sleep":
						flushLog()
					case change == "before fix" && f.Number() == 3:
						panic("the old bug")
					}
				}},
			}})
		},
	})
}

//go:noinline
func grind(rounds int) {
	var x uint64
	for range rounds {
		x = (x ^ x>>29 + 1) * 0x9e3779b97f4a7c15
	}
	runtime.KeepAlive(x)
}

//go:noinline
func auditWorld(thoroughly bool) {
	if grind(1_000_000); thoroughly {
		grind(30_000_000)
	}
}

//go:noinline
func flushLog() { time.Sleep(5 * time.Millisecond) }

// againstBase gates with margins so wide that no load can blur them.
func againstBase(t *testing.T, change string, exit int) (*sandbox, *process, result.Result) {
	t.Helper()
	s := newSandbox(t)
	data, err := os.ReadFile(s.program)
	if err == nil {
		// Held while writing, or a program started meanwhile would inherit the
		// open file and make it too busy to run.
		err = withoutForks(func() error { return os.WriteFile(s.path(baseName), data, 0o777) })
	}
	if err != nil {
		t.Fatal(err)
	}
	p := s.run("gate versions --ticks 24 --rollback 1 --workers 1 --threshold 100% --json --base", baseName, "--set", "change="+change)
	return s, p, decode[result.Result](p.wantExit(exit))
}

func TestBaseOfTheSameSpeedPasses(t *testing.T) {
	_, _, res := againstBase(t, "none", 0)
	if c := res.Comparison; !c.SameWork || c.Low > c.Change || c.Change > c.High || len(c.Changes) != 5 || len(res.Checks) != 0 {
		t.Errorf("comparison %+v, checks %+v", c, res.Checks)
	}
}

func TestBaseNamesARegression(t *testing.T) {
	for change, function := range map[string]string{"slower": "auditWorld", "spike": "auditWorld", "lazy": "auditWorld", "sleep": "flushLog"} {
		t.Run(change, func(t *testing.T) {
			s, _, res := againstBase(t, change, 1)
			c := res.Comparison
			if !strings.HasSuffix(c.Function, "."+function) || c.Task != "audit" || (change == "spike" || change == "lazy") && len(c.Spikes) == 0 {
				t.Errorf("comparison %+v", c)
			}
			if _, err := profile.ParseData(s.read(defaultOut, c.DiffProfile)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestBaseThatDoesOtherWork(t *testing.T) {
	_, p, res := againstBase(t, "gameplay", 0)
	if wantText(t, p.stderr.String(), "different work"); res.Comparison.SameWork {
		t.Error("the checksums are said to agree")
	}
}

func TestBaseThatCrashesIsNotTheHeadsFailure(t *testing.T) {
	s, _, res := againstBase(t, "fix", 3)
	s.run("gate --result", defaultOut).wantExit(3)
	if wantText(t, res.Reason, "the base", "the old bug"); res.Crash != nil {
		t.Errorf("crash %+v", res.Crash)
	}
}

func TestBaseThatIsAnotherProgram(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	s := newSandbox(t)
	if err := withoutForks(func() error { return os.WriteFile(s.path("other"), []byte("#!/bin/sh\nexit 0\n"), 0o777) }); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.run("gate --base other").wantExit(2).stderr.String(), "not a build that calls rbbench.Main")
}

func withoutForks(work func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return work()
}

// git runs git in the sandbox, or skips the test without it.
func (s *sandbox) git(args ...string) string {
	s.t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir = s.dir
	out, err := command.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		s.t.Skip("git is not installed")
	} else if err != nil {
		s.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestBaseRefComparesAModelWithItsCommittedVersion(t *testing.T) {
	s := newSandbox(t)
	s.git("init")
	s.write("game.toml", `task = [{name = "physics", cost = "100us"}, {name = "ai", cost = "50us"}]`)
	s.git("add", "game.toml")
	s.git("commit", "-m", "Add the model")
	s.write("game.toml", `task = [{name = "physics", cost = "100us"}, {name = "ai", cost = "2ms"}]`)
	res := decode[result.Result](s.run("gate game.toml --base-ref HEAD --ticks 24 --rollback 1 --workers 1 --json").wantExit(1))
	if res.Comparison.Task != "ai" || res.Comparison.Base != "HEAD" {
		t.Errorf("comparison %+v", res.Comparison)
	}
	head, base := res.Build, res.Comparison.BaseBuild
	if commit := strings.TrimSpace(s.git("rev-parse", "HEAD")); head.Commit != commit || !head.Modified || base.Commit != commit || base.Modified {
		t.Errorf("at %s, the head is %+v and the base %+v", commit, head, base)
	}
	if status := s.git("status", "--short", "--untracked-files=no"); status != " M game.toml\n" || strings.Count(s.git("worktree", "list"), "\n") != 1 {
		t.Errorf("the checkout changed: %s", status)
	}
}

//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// "tuned" takes its ways from variables, which its script sets.
func init() {
	register(game.Workload{Name: "tuned", Players: 2, InputSize: 2, New: func(s game.Setup) (game.Game, error) {
		c, ways := &counter{sum: s.Seed}, os.Getenv("WAYS")
		compiled := false
		return game.New(game.Spec{Save: c.Save, Load: c.Load, Step: func(f *game.Frame) {
			c.Step(f)
			grind(100_000)
			switch {
			case ways == "slow":
				grind(2_000_000)
			case ways == "cold" && f.Number() == 3 && !compiled:
				compiled = true
				time.Sleep(time.Second / 2)
			}
		}})
	}})
}

// script writes a program that notes each of its starts in the sandbox's file "starts".
func (s *sandbox) script(name, ways string, words ...string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o777); err != nil {
		s.t.Fatal(err)
	}
	s.write(name, fmt.Sprintf("echo >>%q\nWAYS=%s exec %q %s %s\n", s.path("starts"), ways, s.program, serveMark, strings.Join(words, " ")))
}

// starts counts those since it was last called.
func (s *sandbox) starts() int {
	text, _ := os.ReadFile(s.path("starts"))
	s.write("starts", "")
	return len(text)
}

const briefly = " --ticks 12 --rollback 1 --pause off"

func TestWordsAfterTwoDashes(t *testing.T) {
	s := newSandbox(t)
	s.script("game.sh", "", "counter")
	s.write("game.js", "")
	for line, want := range map[string]string{
		"run counter -- sh game.sh":       "both name the game",
		"run sh game.sh":                  "run -- sh game.sh",
		"soak sh game.sh --level 2":       "soak -- sh game.sh",
		"verify sh game.sh":               "verify -- sh game.sh",
		"gate game.js":                    "as in -- node game.js",
		"run -- --ticks 9 sh game.sh":     "flags go before the --",
		"run -- counter --ticks 9":        "leave out the --",
		"run --command-dir .":             "needs a command",
		"list --command-dir x -- sh game": "there is no folder",
	} {
		wantText(t, s.run(line).wantExit(2).stderr.String(), want)
	}
	p := s.run("list -- sh game.sh --json").wantExit(0)
	wantText(t, p.stdout.String()+p.stderr.String(), "--set fault=none", "--json follows --")
	if n := s.starts(); n != 1 {
		t.Errorf("it was started %d times for its hello", n)
	}

	// Operands may follow the dashes too.
	if res := decode[result.Result](s.run("run --json -o a" + briefly + untimed + " -- counter").wantExit(0)); res.Settings.Command != nil {
		t.Errorf("a workload was taken for the command %q", res.Settings.Command)
	}
	wantText(t, s.run("list --").wantExit(0).stderr.String(), "nothing follows --")
	wantText(t, s.run("list --", "").wantExit(0).stderr.String(), "nothing follows --")
	s.run("list counter --").wantExit(0)
	s.run("verify -- a a").wantExit(0)
	s.run("report -- a").wantExit(0)
	wantText(t, s.run("pause -- a gone.so").wantExit(2).stderr.String(), "both must be libraries")
	wantText(t, s.run("pause a -- sh game.sh").wantExit(2).stderr.String(), "no program")
}

func TestAConfigFileNamesACommand(t *testing.T) {
	s := newSandbox(t)
	s.script("app/game.sh", "", "counter")
	s.script("app/other.sh", "", "tuned")
	s.run("init --ticks 12 --rollback 1 --config app/rbbench.toml -- sh app/game.sh").wantExit(0)
	wantText(t, string(s.read("app/rbbench.toml")), `command = ["sh", "game.sh"]`, "# allocs")

	s.write("app/rbbench.toml", "command = ['sh', 'game.sh']\n[[scenario]]\nname = 'a'\n[[scenario]]\nname = 'b'\ncommand = ['sh', 'other.sh']\n[[scenario]]\nname = 'c'\nworkload = 'counter'")
	const line = "run --config app/rbbench.toml" + briefly + untimed
	s.run(line).wantExit(0)
	for name, want := range map[string]string{"a": "sh game.sh", "b": "sh other.sh", "c": "counter"} {
		if got := s.load(defaultOut, name).Settings; got.Source != want || (filepath.Base(got.CommandDir) == "app") == (name == "c") {
			t.Errorf("scenario %s ran %q in %q", name, got.Source, got.CommandDir)
		}
	}
	if said := s.run(line + " -- sh app/other.sh").wantExit(0).stderr.String(); !strings.Contains(said, "scenario b (1 of 1)") {
		t.Errorf("a command did not pick its scenario:\n%s", said)
	}
	s.starts()
	if s.run("__complete run --config app/rbbench.toml --set", "").wantExit(0); s.starts() > 0 {
		t.Error("completion started the program")
	}
	for text, want := range map[string]string{"command = 'sh game.sh'": "want a list of words", "workload = 'counter'\ncommand = ['sh']": "rbbench.toml:2: workload and command"} {
		s.write("rbbench.toml", text)
		wantText(t, s.run("run").wantExit(2).stderr.String(), want)
	}
}

func TestAProgramIsComparedWithItsCommits(t *testing.T) {
	s := newSandbox(t)
	commit := func(ways string) string {
		s.script("app/game.sh", ways, "tuned")
		s.git("add", "app")
		s.git("commit", "-m", "Be "+ways)
		return strings.TrimSpace(s.git("rev-parse", "HEAD"))
	}
	s.git("init")
	good, guilty := commit("quick"), commit("slow")

	res := decode[result.Result](s.run("gate --json --base-ref HEAD~ --command-dir app"+briefly, "--", "sh", s.path("app/game.sh")).wantExit(1))
	if c := res.Comparison; res.Build.Commit != guilty || c.BaseBuild.Commit != good || c.BaseBuild.CommandHash == res.Build.CommandHash || c.Change < 1 {
		t.Errorf("got %+v against %+v", res.Build, c)
	}
	b := decode[bisection](s.run("bisect --json -o out --good HEAD~" + briefly + " -- sh app/game.sh").wantExit(1))
	if b.Commit != guilty {
		t.Fatalf("got %+v", b)
	}
	if kept := s.load("out", b.Steps[0].Result).Settings; filepath.Base(kept.CommandDir) != filepath.Base(s.dir) {
		t.Errorf("the result names the folder %s", kept.CommandDir)
	}

	s.script("built.sh", "slow", "tuned")
	wantText(t, s.run("gate --base-ref HEAD~ -- sh built.sh").wantExit(2).stderr.String(), "the base has no built.sh", "--base-build")
	s.run("gate --base-ref HEAD~"+briefly, "--base-build", "cp app/game.sh built.sh", "--", "sh", "built.sh").wantExit(1)
	wantEmpty(t, s.temp)
}

func TestAGateWarmsAProgramUpAndRunDoesNot(t *testing.T) {
	s := newSandbox(t)
	s.script("game.sh", "cold", "tuned", "jit")
	const line = " --budget 400ms" + briefly + " -- sh game.sh"
	wantText(t, s.run("gate -o warm"+line).wantExit(0).stdout.String(), "12 ticks, rollback 1, JIT warmed up\n")
	cold := decode[result.Result](s.run("run --json --budget off" + briefly + " -- sh game.sh").wantExit(0))
	if warm := s.load("warm").Settings; warm.WarmUp != 12 || cold.Settings.WarmUp != 0 || cold.Tick.Max < int64(time.Second/2) {
		t.Errorf("gate warmed on %d ticks, and run on %d with a longest tick of %d ns", warm.WarmUp, cold.Settings.WarmUp, cold.Tick.Max)
	}
}

func TestAStoredCommandIsNotRunUnasked(t *testing.T) {
	s := newSandbox(t)
	s.script("app/game.sh", "slow", "tuned")
	s.run("run --ticks 12 --rollback 1 --command-dir app -o a" + untimed + " -- sh game.sh").wantExit(0)
	if err := os.CopyFS(s.path("b"), os.DirFS(s.path("a"))); err != nil {
		t.Fatal(err)
	}
	s.starts()
	for _, line := range []string{"report a", "report a b", "verify a b", "init --result a"} {
		s.run(line).wantExit(0)
	}
	const rejudge = "gate --no-config --result a --budget 1us"
	wantText(t, s.run(rejudge).stderr.String(), "not run unasked")
	wantText(t, s.run("gate --no-config --result a --budget-allocs 9").wantExit(3).stdout.String(), "cannot see the allocations")
	s.script("other.sh", "quick", "tuned")
	wantText(t, s.run(rejudge+" -- sh other.sh").stderr.String(), "not those that were measured")
	if n := s.starts(); n > 0 {
		t.Errorf("it was started %d times", n)
	}
	if s.run(rejudge + " -- sh app/game.sh").wantExit(1); s.starts() == 0 {
		t.Error("the command that was asked for was not run")
	}

	if err := os.Rename(s.path("app"), s.path("moved")); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.run("pause a").wantExit(2).stderr.String(), "there is no folder", "--command-dir")
	wantText(t, s.run("pause a --tick 99 --command-dir moved").wantExit(2).stderr.String(), "running sh game.sh in ", "no tick 99")
	wantText(t, s.run("pause a --tick 5 -- sh moved/game.sh").wantExit(0).stderr.String(), "running sh moved/game.sh\n")
}

func TestAProgramsPrintedCommandsReproduceItsDesync(t *testing.T) {
	s := newSandbox(t)
	const script = "it's a game.sh"
	s.script(script, "", "fenced")
	want := []string{"sh", script, "--", "-o", "$HOME"}
	p := s.run("verify --ticks 30 --skip repeat,mispredict,fresh -o found --", want...).wantExit(1)
	soaked := s.command("soak --time 1h --ticks 30 --budget off --skip repeat,mispredict,fresh -o soaked --", want...).start()
	eventually(t, "a second match begins", func() bool { return strings.Contains(soaked.stderr.String(), "match 2:") })
	if err := soaked.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	soaked.wait().wantExit(1)
	for _, c := range []struct{ dir, command, out string }{
		{".", s.printed(inTerminal, p.stdout.String()), "found"},
		{"found", s.printed(onPage, string(s.read("found", "report.html"))), "found"},
		{"found", s.printed(inSummary, string(s.read("found", "summary.md"))), "found"},
		{".", s.printed(inTerminal, soaked.stdout.String()), "soaked"},
	} {
		s.paste(c.dir, c.command).wantExit(1)
		if res := s.load(c.out, "reproduced"); res.Desync == nil || res.Desync.Frame != faultFrame || !slices.Equal(res.Settings.Command, want) {
			t.Errorf("%s: got %+v from %q", c.command, res.Desync, res.Settings.Command)
		}
	}
}

func TestASweepOfAProgramStartsItOnceForItsHello(t *testing.T) {
	s := newSandbox(t)
	s.script("game.sh", "", "counter")
	res := decode[result.Sweep](s.run("sweep --json --ticks 12 --rollback 0..2 --budget off -- sh game.sh").wantExit(0))
	rounds := 0
	for _, v := range res.Variants {
		rounds += v.Rounds
	}
	if n := s.starts(); rounds < 3 || n != rounds+1 {
		t.Errorf("it was started %d times for %d rounds", n, rounds)
	}
	wantText(t, string(s.read(defaultOut, "report.html")), "<code>sh game.sh</code>")
}

func TestAnInterruptEndsTheWaitForAProgram(t *testing.T) {
	s := newSandbox(t)
	s.script("game.sh", "", "counter", "silent")
	p := s.command("run --timeout 1h -- sh game.sh").start()
	eventually(t, "it starts", func() bool { _, err := os.Stat(s.path("starts")); return err == nil })
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wantText(t, p.wait().wantExit(3).stderr.String(), "interrupted")
	wantEmpty(t, s.temp)
}

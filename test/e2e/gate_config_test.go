package e2e

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{
		Name: "litterer", Players: 2, InputSize: 2,
		Params: []game.Param{{Name: "litter", Default: "false", Choices: []string{"false", "true"}}},
		New:    func(s game.Setup) (game.Game, error) { return &litterer{litter: s.Get("litter") == "true"}, nil },
	})
}

// litterer may allocate once a frame.
type litterer struct {
	counter
	litter bool
	last   *[64]byte
}

func (l *litterer) Step(f *game.Frame) {
	if l.counter.Step(f); l.litter {
		l.last = new([64]byte)
	}
}

// untimedConfig opens a config file whose verdicts no load can change.
const untimedConfig = "ticks = 12\npause = 'off'\nworkers = 1\nbudget.tick = 'off'\n"

type scenarioResults struct {
	Format    int
	Verdict   result.Verdict
	Reason    string
	Scenarios []result.Result
}

func TestOneAllocationAFrameFailsTheStarterConfig(t *testing.T) {
	s := newSandbox(t)
	s.run("init litterer --ticks 12 --workers 1").wantExit(0)
	starter := s.read("rbbench.toml")
	wantText(t, string(starter), "\nallocs = 0 ", "\nsnapshot_bytes = 10 ", "\ntick.max = ")
	wantText(t, s.run("init").wantExit(2).stderr.String(), "--force")
	if !bytes.Equal(starter, s.read("rbbench.toml")) {
		t.Error("init replaced the file")
	}

	const gate = "gate --pause off --budget off --budget-restore off --budget-save off"
	s.run(gate + " --budget-allocs 0").wantExit(0)
	res := decode[result.Result](s.run(gate + " --budget-allocs 0 --set litter=true --json").wantExit(1))
	wantText(t, res.Reason, "allocs.max is 8 allocations")

	s.run("init --result rbbench-out --force").wantExit(0)
	wantText(t, string(s.read("rbbench.toml")), `litter = "true"`, "\nallocs = 16 ")
}

func TestScenarios(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", untimedConfig+"budget.snapshot_bytes = 8\n"+
		"[[scenario]]\nname = 'roomy'\nrollback = 2\n[[scenario]]\nname = 'tight'\nbudget.snapshot_bytes = 7\n")
	s.write("step.md", "earlier")
	p := s.command("gate --json")
	p.cmd.Env = append(p.cmd.Env, "GITHUB_STEP_SUMMARY="+s.path("step.md"))
	all := decode[scenarioResults](p.start().wait().wantExit(1))
	if all.Format != 1 || all.Verdict != result.Fail || len(all.Scenarios) != 2 || all.Scenarios[0].Verdict != result.Pass {
		t.Fatalf("got %+v", all)
	}
	wantText(t, all.Reason, "scenario tight", "snapshot_bytes")
	wantText(t, p.stderr.String(), "::error")
	wantText(t, string(s.read("step.md")), "earlier\n", "roomy", "tight")
	wantText(t, string(s.read(defaultOut, "junit.xml")), "roomy", "tight")
	if depth := s.load(defaultOut, "roomy").Settings.Rollback; depth != 2 {
		t.Errorf("roomy has depth %d, want 2", depth)
	}

	stored := s.read(defaultOut, "tight", "result.json")
	s.write("empty.toml", "")
	wantText(t, s.run("gate --result rbbench-out --config empty.toml").wantExit(1).stdout.String(), "FAIL  1 of 2 scenarios")
	s.run("gate --result rbbench-out --scenario roomy").wantExit(0)
	s.run("gate --result rbbench-out --budget-snapshot 8").wantExit(0)
	s.run("gate --result rbbench-out/roomy --limit part.state.bytes=7").wantExit(1)
	if !bytes.Equal(stored, s.read(defaultOut, "tight", "result.json")) {
		t.Error("--result changed the result")
	}

	// A run without scenarios and one with them may follow each other in a folder.
	s.run("gate litterer").wantExit(0)
	s.run("gate --scenario roomy").wantExit(0)
	s.run("gate --result rbbench-out").wantExit(0)

	s.write(defaultOut+"/summary.md", "my notes")
	wantText(t, s.run("gate").wantExit(2).stderr.String(), "summary.md is not from an rbbench result")
	wantText(t, string(s.read(defaultOut, "summary.md")), "my notes")
}

func TestStepSummaryStaysWithinItsLimit(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", untimedConfig)
	s.write("step.md", strings.Repeat("x", 1<<20-40))
	p := s.command("gate")
	p.cmd.Env = append(p.cmd.Env, "GITHUB_STEP_SUMMARY="+s.path("step.md"))
	p.start().wait().wantExit(0)
	if text := s.read("step.md"); len(text) > 1<<20 || !bytes.HasSuffix(text, []byte("summary.md.\n")) {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-60:])
	}
}

func TestGateMistakesExitBeforeAnyWork(t *testing.T) {
	s := newSandbox(t)
	s.write("late.toml", "[[scenario]]\nname = 'a'\n[[scenario]]\nname = 'b'\nset.in = 'task'\nbudget.task.cuont = '1ms'\n")
	s.write("notes", "")
	for line, want := range map[string]string{
		"gate --config late.toml":              `late.toml:6: scenario b: budget task.cuont.max: counter has no task "cuont": did you mean "count"?`,
		"gate --config late.toml --scenario c": `no scenario "c"`,
		"gate --config gone.toml":              "gone.toml",
		"gate --limit tock=1ms":                `did you mean "tick"?`,
		"gate --base sh":                       "there is no file sh",
		"gate --base=":                         "it is empty",
		"gate --base .":                        "is not a file",
		"gate --base notes --base-ref main":    "give one",
		"gate --base notes --threshold 3":      `write "3%"`,
		"gate --threshold 3%":                  "add --base",
		"gate --base-build make":               "needs --base-ref",
		"gate --result out --rollback 3":       "--rollback needs a new run",
	} {
		p := s.run(line).wantExit(2)
		wantText(t, p.stderr.String(), want)
		if _, err := os.Stat(s.path(defaultOut)); err == nil || strings.Contains(p.stderr.String(), "measuring") {
			t.Fatalf("%q did some work:\n%s", line, &p.stderr)
		}
	}
	wantEmpty(t, s.temp)
}

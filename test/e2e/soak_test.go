package e2e

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// The second player's A springs a trap.
func init() {
	register(game.Workload{
		Name: "trap", Description: "goes wrong on one button", Players: 2, InputSize: game.PadSize,
		Params: []game.Param{{Name: "springs", Description: "what goes wrong", Default: "desync", Choices: []string{"desync", "panic", "spike"}}},
		New:    func(s game.Setup) (game.Game, error) { return &trap{springs: s.Get("springs")}, nil },
	})
}

type trap struct {
	sum, unsaved uint64
	springs      string
}

func (g *trap) Step(f *game.Frame) {
	g.sum = g.sum*31 + uint64(f.Pad(0).Buttons) + 1
	switch {
	case g.springs == "spike" && f.Number() == 5:
		time.Sleep(40 * time.Millisecond)
	case g.springs == "spike" || f.Pad(1).Buttons&game.A == 0:
	case g.springs == "panic":
		panic("sprung")
	default:
		g.unsaved++
		g.sum += g.unsaved
	}
}

func (g *trap) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, g.sum) }

func (g *trap) Load(src []byte) error {
	g.sum = binary.LittleEndian.Uint64(src)
	return nil
}

// soakUntil interrupts a soak as some match begins, so that the machine's speed
// does not decide how far it gets.
func (s *sandbox) soakUntil(match, flags string) *process {
	s.t.Helper()
	if runtime.GOOS == "windows" {
		s.t.Skip("it cannot be sent an interrupt")
	}
	p := s.command("soak --time 1h --json " + flags).start()
	eventually(s.t, "match "+match+" begins", func() bool { return strings.Contains(p.stderr.String(), "match "+match+":") })
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		s.t.Fatal(err)
	}
	return p.wait()
}

func (s *sandbox) reproduce(dir string, f result.Failure) result.Result {
	s.t.Helper()
	args := append(f.Reproduce, "--inputs", filepath.Join(dir, f.Dir, f.Recording), "--json", "-o", "again")
	return decode[result.Result](s.run("", args...).wantExit(1))
}

func TestSoakKeepsAFailureOnceAndShrinksIt(t *testing.T) {
	for springs, kind := range map[string]result.FailureKind{"desync": result.FailureDesync, "panic": result.FailureCrash} {
		t.Run(springs, func(t *testing.T) {
			s := newSandbox(t)
			res := decode[result.Soak](s.soakUntil("4", "trap --ticks 600 --workers 1 --budget off --set springs="+springs).wantExit(1))
			if len(res.Failures) != 1 {
				t.Fatalf("got %+v", res.Failures)
			}
			f := res.Failures[0]
			if f.Kind != kind || f.Count < 2 || f.Found.Frames != 600 || f.Kept.Frames > 3 || f.Kept.Inputs != 1 {
				t.Errorf("got %+v", f)
			}
			for _, shown := range []result.Result{*s.load(defaultOut, f.Dir), s.reproduce(defaultOut, f)} {
				if (shown.Desync != nil) != (kind == result.FailureDesync) || (shown.Crash != nil) != (kind == result.FailureCrash) {
					t.Errorf("the kept match shows: %s", shown.Reason)
				}
			}
			// With the fault fixed, its command passes.
			s.run("", slices.Concat(f.Reproduce, []string{"--inputs", filepath.Join(defaultOut, f.Dir, f.Recording), "--set", "springs=spike", "-o", "fixed"})...).wantExit(0)
			wantText(t, string(s.read(defaultOut, "report.html")), f.Dir+"/report.html")
			wantEmpty(t, s.temp)

			// A run replaces it whole, even where the hidden list of files was lost.
			if err := os.Remove(s.path(defaultOut, ".rbbench-files")); err != nil {
				t.Fatal(err)
			}
			s.run("run --ticks 10" + untimed).wantExit(0)
			if _, err := os.Stat(s.path(defaultOut, "failures")); !os.IsNotExist(err) {
				t.Errorf("the failures outlived their soak: %v", err)
			}
		})
	}
}

func TestASpikeFailsASoakOnlyOverTheUsersBudget(t *testing.T) {
	s := newSandbox(t)
	const flags = "trap --set springs=spike --ticks 8 --rollback 0 --workers 1 --pause off --skip repeat,order,rollback,mispredict,fresh,workers "
	for budget, exit := range map[string]int{"": 3, "--budget 10ms": 1} {
		res := decode[result.Soak](s.soakUntil("3", flags+budget).wantExit(exit))
		if len(res.Failures) != 1 || res.Failures[0].Kind != result.FailureSpike || res.Failures[0].Fails != (exit == 1) {
			t.Fatalf("%q: got %+v", budget, res)
		}
		if again := s.reproduce(defaultOut, res.Failures[0]); again.TicksOverBudget == 0 {
			t.Errorf("%q: the command shows: %s", budget, again.Reason)
		}
	}
}

func TestReportMergesShards(t *testing.T) {
	s := newSandbox(t)
	matches := 0
	for _, index := range []string{"1", "3"} {
		p := s.soakUntil("2", "counter --set fault=desync --ticks 30 --budget off --shard "+index+"/3 -o shards/"+index).wantExit(1)
		wantText(t, p.stderr.String(), "match 1: seed "+index+",")
		matches += decode[result.Soak](p).Matches
	}
	for _, operands := range []string{"shards", "shards/3 shards/1 shards/1/soak.json"} {
		res := decode[result.Soak](s.run("report --json -o merged " + operands).wantExit(0))
		if len(res.Failures) != 1 || res.Failures[0].Count != matches || res.Matches != matches || len(res.MissingShards) != 1 || res.MissingShards[0] != 2 {
			t.Fatalf("%s: got %+v", operands, res)
		}
		if again := s.reproduce("merged", res.Failures[0]); again.Desync == nil || again.Desync.Frame != faultFrame {
			t.Errorf("%s: the command shows: %s", operands, again.Reason)
		}
	}
	wantText(t, s.run("report merged").wantExit(0).stdout.String(), "shard 2 of 3 is missing")
	wantText(t, s.run("report shards -o shards/1 shards/1").wantExit(2).stderr.String(), "one of its parts")
}

func TestSoakEndsOnTimeAndRefusesBeforeAnyWork(t *testing.T) {
	s := newSandbox(t)
	for flags, want := range map[string]string{
		"--shard 0/2": "from 1/N to N/N", "--shard 3/2": "from 1/N", "--shard 2": "such as 2/8", "--time 0s": "above zero",
		"--rollback recorded": "chooses its own rollbacks", "--no-verify --budget off": "nothing to look for",
	} {
		wantText(t, s.run("soak "+flags).wantExit(2).stderr.String(), want)
	}
	wantEmpty(t, s.dir)
	// A soak that finished no match has shown nothing.
	wantText(t, s.run("soak --time 200ms --timeout 1h --set fault=stall").wantExit(3).stdout.String(), "the time ran out")
}

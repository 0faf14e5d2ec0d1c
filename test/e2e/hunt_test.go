package e2e

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// Random play does not open the lock. What it hides comes after the last button of the code.
func init() {
	register(game.Workload{
		Name: "locked", Description: "goes wrong behind five presses", Players: 1, InputSize: game.PadSize,
		Params: []game.Param{{Name: "hides", Description: "what goes wrong", Default: "spike", Choices: []string{"spike", "panic", "desync", "nothing"}}},
		New:    func(s game.Setup) (game.Game, error) { return &locked{hides: s.Get("hides")}, nil },
	})
}

var lockCode = []game.Buttons{game.Y, game.Left, game.A, game.R, game.B}

type locked struct {
	state   struct{ Clock, Held, Stage, Opened uint32 }
	unsaved uint32
	hides   string
}

func (g *locked) Step(f *game.Frame) {
	s, held := &g.state, f.Pad(0).Buttons
	pressed := held &^ game.Buttons(s.Held)
	s.Clock, s.Held = s.Clock+1, uint32(held)
	if pressed == lockCode[s.Stage] {
		s.Stage++
	} else if pressed != 0 {
		s.Stage = 0
	}
	if int(s.Stage) < len(lockCode) {
		return
	}
	switch s.Stage, s.Opened = 0, 1; g.hides {
	case "spike":
		time.Sleep(100 * time.Millisecond)
	case "panic":
		panic("opened")
	case "desync":
		g.unsaved++
		s.Opened += g.unsaved
	}
}

func (g *locked) Save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, &g.state)
	return dst
}

func (g *locked) Load(src []byte) error {
	_, err := binary.Decode(src, binary.LittleEndian, &g.state)
	return err
}

// huntUntilKept interrupts a hunt at its first find, so that the machine's speed does not
// decide how far it gets.
func (s *sandbox) huntUntilKept(flags string, more ...string) result.Soak {
	s.t.Helper()
	if runtime.GOOS == "windows" {
		s.t.Skip("it cannot be sent an interrupt")
	}
	p := s.command("hunt --time 2m --json --pause off "+flags, more...).start()
	eventually(s.t, "a find is kept", func() bool { return strings.Contains(p.stderr.String(), "kept failures/") })
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		s.t.Fatal(err)
	}
	return decode[result.Soak](p.wait().wantExit(1))
}

func TestAHuntsSpikeIsShrunkReproducedAndGated(t *testing.T) {
	s := newSandbox(t)
	res := s.huntUntilKept("locked --budget 40ms --lead-in 20 -o hunted")
	f := res.Failures[0]
	if f.Kind != result.FailureSpike || !f.Fails || f.Kept.Frames > 120 || f.Frame < 20 || len(f.Inputs) < len(lockCode) {
		t.Fatalf("got %+v", f)
	}
	// Shrinking has left the presses as far apart as a person's.
	const gap = 10
	if first := f.Inputs[0].Frame; f.Frame-first < (len(lockCode)-1)*gap {
		t.Errorf("the code is pressed from frame %d to %d", first, f.Frame)
	}
	if again := s.reproduce("hunted", f); len(again.Incidents) == 0 || again.Incidents[0].Worst < int64(100*time.Millisecond) {
		t.Errorf("its command gives %+v", again.Incidents)
	}
	s.run("gate --config hunted/finds.toml").wantExit(1)
	s.run("gate --config hunted/finds.toml --set hides=nothing --budget 1s").wantExit(0)
	wantText(t, string(s.read("hunted", "report.html")), "p1 Left", "the search", "The inputs in words")
	wantEmpty(t, s.temp)
}

func TestAHuntKeepsTheCrashesAndDesyncsThatItMeets(t *testing.T) {
	for hides, kind := range map[string]result.FailureKind{"panic": result.FailureCrash, "desync": result.FailureDesync} {
		t.Run(hides, func(t *testing.T) {
			s := newSandbox(t)
			res := s.huntUntilKept("locked --budget off --set hides=" + hides)
			if f := res.Failures[0]; f.Kind != kind || s.reproduce(defaultOut, f).Verdict != result.Fail {
				t.Errorf("got %+v", f)
			}
		})
	}
}

func TestAProgramIsHunted(t *testing.T) {
	s := newSandbox(t)
	if f := s.huntUntilKept("--budget 40ms", s.serving("locked")...).Failures[0]; f.Kind != result.FailureSpike || f.Style != "searched" {
		t.Errorf("got %+v", f)
	}
}

func TestALibraryIsHuntedByItsMemory(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "liblocked.so", "testdata/locked.c")
	if f := s.huntUntilKept("liblocked.so --snapshot memory --budget 40ms").Failures[0]; f.Kind != result.FailureSpike {
		t.Errorf("got %+v", f)
	}
}

func TestACoreIsHunted(t *testing.T) {
	res := decode[result.Soak](nestopiaSandbox(t).run("hunt --time 6s --json --no-verify --budget 1s --content " + efpROM + " " + nestopiaCore).wantExit(0))
	if res.Worst == nil || res.Shards[0].Hunt.States == 0 {
		t.Errorf("got %+v, and %+v", res, res.Shards[0].Hunt)
	}
}

func TestHuntsThatFindNothingAreMergedAndResumed(t *testing.T) {
	s := newSandbox(t)
	const line = "hunt locked --set hides=nothing --time 4s --ticks 300 --budget 1s "
	said := s.run(line + "--shard 1/2 --resume missing -o shards/1").wantExit(0).stdout.String()
	wantText(t, said, "nothing found", "which leaves", "only what it reached", "starts afresh")
	if strings.Contains(said, "safe") {
		t.Errorf("it says:\n%s", said)
	}
	s.run(line + "--shard 2/2 -o shards/2").wantExit(0)
	merged := decode[result.Soak](s.run("report shards --json -o merged").wantExit(0))
	if merged.Verdict != result.Pass || len(merged.Shards) != 2 || merged.Worst == nil {
		t.Fatalf("got %+v", merged)
	}
	s.run("", slices.Concat(merged.Worst.Reproduce, []string{"--inputs", "merged/worst/" + merged.Worst.Recording, "--pause", "off"})...).wantExit(0)
	resumed := decode[result.Soak](s.run(line + "--json --resume merged -o merged").wantExit(0)).Shards[0]
	if resumed.Hunt.Earlier == 0 || resumed.Styles["resumed"] == 0 {
		t.Errorf("got %+v", resumed)
	}
}

func TestMistakesWithAHuntAreNamed(t *testing.T) {
	s := newSandbox(t)
	s.write("notes.txt", "no archive")
	for flags, want := range map[string]string{
		"--resume notes.txt":  "notes.txt: not a hunt's archive",
		"--memory 1MiB":       "128MiB or more",
		"--rollback recorded": "give --rollback a number",
	} {
		wantText(t, s.run("hunt locked "+flags).wantExit(2).stderr.String(), want)
	}
}

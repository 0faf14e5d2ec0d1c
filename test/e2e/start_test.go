//go:build unix

package e2e

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/result"
)

// lateFrame is where a late game's fault strikes.
const lateFrame = 170

func init() {
	register(game.Workload{
		Name: "late", Description: "goes wrong well into a match", Players: 1, InputSize: 1,
		Params: []game.Param{
			{Name: "fault", Default: "none", Choices: []string{"none", "spike", "desync", "panic", "slow"}},
			{Name: "at", Description: "its frame", Default: fmt.Sprint(lateFrame)},
			{Name: "load", Description: "with other sizes", Default: "refuses", Choices: []string{"refuses", "accepts", "panics", "exits", "hangs"}},
		},
		New: func(s game.Setup) (game.Game, error) {
			return &late{fault: s.Get("fault"), at: s.Get("at"), load: s.Get("load")}, nil
		},
	})
}

// late hashes its frame numbers and inputs.
type late struct {
	sum, unsaved    uint64
	fault, at, load string
}

func (g *late) Step(f *game.Frame) {
	g.sum = g.sum*31 + uint64(f.Number()) + uint64(f.Input(0)[0])
	switch due := fmt.Sprint(f.Number()) == g.at; {
	case g.fault == "slow":
		time.Sleep(10 * time.Millisecond)
	case due && g.fault == "spike":
		stallLate()
	case due && g.fault == "desync":
		g.unsaved++
		g.sum += g.unsaved
	case due && g.fault == "panic":
		panic("planted panic")
	}
}

//go:noinline
func stallLate() { time.Sleep(80 * time.Millisecond) }

func (g *late) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, g.sum) }

func (g *late) Load(src []byte) error {
	if len(src) != 8 {
		switch g.load {
		case "refuses":
			return errors.New("want 8 bytes")
		case "panics":
			panic("planted panic")
		case "exits":
			os.Exit(3)
		case "hangs":
			time.Sleep(time.Hour)
		}
	}
	g.sum = binary.LittleEndian.Uint64(src)
	return nil
}

// fromSaved starts at frame 140 of the made-up match, which then lasts until frame 200.
const fromSaved = " --state at140 --inputs at140.csv"

func (s *sandbox) saveAt140() {
	s.t.Helper()
	wantText(s.t, s.run("save-state late --lead-in 140 --ticks 60 -o at140").wantExit(0).stdout.String(), "before frame 140", fromSaved)
}

func (s *sandbox) remove(names ...string) {
	s.t.Helper()
	for _, name := range names {
		if err := os.Remove(s.path(name)); err != nil {
			s.t.Fatal(err)
		}
	}
}

func TestEveryKindOfGameEndsAlikeFromAnyStart(t *testing.T) {
	t.Parallel()
	for name, words := range map[string]func(s *sandbox) []string{
		"one piece": func(*sandbox) []string { return []string{"late"} },
		"parts":     func(*sandbox) []string { return []string{"fighter"} },
		"model":     func(s *sandbox) []string { return []string{inRepository(s.t, "testdata/model.toml")} },
		"program":   func(s *sandbox) []string { return s.serving("late", "jit") },
		"library":   func(s *sandbox) []string { s.buildFaulty("libfaulty.so"); return []string{"libfaulty.so"} },
		"core": func(s *sandbox) []string {
			_, found := libretro.Locate(nestopiaCore)
			if _, err := os.Stat(efpROM); err != nil || !found {
				s.t.Skip("needs Debian's libretro-nestopia and efp")
			}
			return []string{nestopiaCore, "--content", efpROM}
		},
		"memory": func(s *sandbox) []string {
			s.buildLibrary("cc", "libmemory.so", "testdata/no_save.c")
			return []string{"libmemory.so", "--snapshot", "memory"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			words := words(s)
			end := func(line string) string {
				return decode[result.Result](s.run(line+" --json --rollback 2"+untimed, words...).wantExit(0)).FinalChecksum
			}
			want := end("run --ticks 36")
			s.run("save-state --lead-in 12 --ticks 24 -o saved", words...).wantExit(0)
			// A gate warms a JIT up.
			for _, line := range []string{"run --lead-in 25 --ticks 11 --net wifi", "gate --budget-snapshot 1GiB --state saved --inputs saved.csv --lead-in 13"} {
				if got := end(line); got != want {
					t.Errorf("%s ends on %s, want %s", line, got, want)
				}
			}
		})
	}
}

func TestASpikeHasItsOwnFrameFromAnyStart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flags       string
		frame, tick int
	}{
		"lead-in":  {"--lead-in 150 --ticks 30", lateFrame, 20},
		"state":    {fromSaved + " --lead-in 10", lateFrame, 20},
		"negative": {"--state at140 --inputs early.csv --set at=-15", -15, 25},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.saveAt140()
			early := "frame,p1\n"
			for frame := -40; frame < 0; frame++ {
				early += fmt.Sprint(frame, ",0x01\n")
			}
			s.write("early.csv", early)
			printed := s.run("gate late --set fault=spike --rollback 1 --budget 40ms " + c.flags).wantExit(1).stdout.String()
			wantText(t, printed, fmt.Sprint("from frame ", c.frame-c.tick), fmt.Sprint("frame ", c.frame, " "))
			s.remove("at140", "at140.csv", "early.csv")
			res := s.load(defaultOut)
			paused := decode[result.Incident](s.run("pause --json " + defaultOut).wantExit(0))
			for _, in := range []result.Incident{res.Incidents[0], paused} {
				if in.Frame == nil || *in.Frame != c.frame || in.Tick < c.tick || in.Tick > c.tick+1 || !strings.HasSuffix(in.Function, "stallLate") {
					t.Errorf("got %+v, want stallLate in frame %d", in, c.frame)
				}
			}
			for _, d := range res.Details {
				for _, step := range d.Steps {
					if want := c.frame - c.tick + d.Tick; step.Phase == result.PhaseRender && step.Frame != want {
						t.Errorf("tick %d renders frame %d, want %d", d.Tick, step.Frame, want)
					}
				}
			}
		})
	}
}

func TestAFindingAfterAStartIsReproducedFromItsFolder(t *testing.T) {
	t.Parallel()
	const flags = " late --rollback 2 --ticks 40 --lead-in 10" + fromSaved
	soak := func(fault string) func(*sandbox) string {
		return func(s *sandbox) string {
			s.soakUntil("2", "--budget off --set fault="+fault+flags).wantExit(1)
			return s.run("report " + defaultOut).stdout.String()
		}
	}
	for name, find := range map[string]func(*sandbox) string{
		"verify":          func(s *sandbox) string { return s.run("verify --set fault=desync" + flags).wantExit(1).stdout.String() },
		"a soak's desync": soak("desync"),
		"a soak's crash":  soak("panic"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.saveAt140()
			printed := find(s)
			s.remove("at140", "at140.csv")
			s.paste(".", s.printed(inTerminal, printed)).wantExit(1)
			res := s.load(defaultOut, "reproduced")
			if d, c := res.Desync, res.Crash; (d == nil || d.Frame != lateFrame) && (c == nil || c.Frame != lateFrame) || res.Settings.FrameOf(0) != 150 {
				t.Errorf("from frame %d, got %+v and %+v, want frame %d", res.Settings.FrameOf(0), d, c, lateFrame)
			}
		})
	}
}

func TestResultsAreAlikeOnlyFromOneStart(t *testing.T) {
	s := newSandbox(t)
	s.saveAt140()
	for out, flags := range map[string]string{"a": "", "b": "", "led": " --lead-in 10"} {
		s.run("run late --rollback 1" + untimed + fromSaved + flags + " -o " + out).wantExit(0)
	}
	s.run("verify a b").wantExit(0)
	wantText(t, s.run("verify a led").wantExit(2).stderr.String(), "not of the same match", "--lead-in")
	s.run("init --result led --inputs at140.csv").wantExit(0)
	if got, want := decode[result.Result](s.run("run --json"+untimed).wantExit(0)), s.load("led"); got.FinalChecksum != want.FinalChecksum || got.Settings.FrameOf(0) != 150 {
		t.Errorf("the starter file gives %+v", got.Settings)
	}
	sweep := decode[result.Sweep](s.run("sweep --no-config late --json --budget 1s --rollback 1,2 -o swept --lead-in 10" + fromSaved).wantExit(0))
	if got, want := sweep.Variants[1].FinalChecksum, s.load("a").FinalChecksum; got != want {
		t.Errorf("a sweep ends on %s, want %s", got, want)
	}
}

func TestAStateThatCannotBeLoadedIsNoVerdict(t *testing.T) {
	s := newSandbox(t)
	s.write("other.state", "sixteen bytes...")
	for load, want := range map[string]string{"refuses": "want 8 bytes", "panics": "planted panic", "exits": "exit status 3", "hangs": "it hung"} {
		for _, words := range [][]string{{"late"}, s.serving("late")} {
			p := s.run("gate --state other.state --timeout 1s --set load="+load, words...).wantExit(2)
			wantText(t, p.stderr.String(), "other.state: the game cannot load this state", want)
		}
	}
	for _, line := range []string{"verify", "soak --time 1m", "sweep --rollback 1,2"} {
		wantText(t, s.run(line+" late --state other.state").wantExit(2).stderr.String(), "cannot load this state")
	}
	if kept, _ := filepath.Glob(s.path(defaultOut, "*.json")); len(kept) > 0 {
		t.Errorf("there are results: %q", kept)
	}
	res := decode[result.Result](s.run("run late --state other.state --set load=accepts --ticks 9 --json" + untimed).wantExit(0))
	wantText(t, strings.Join(res.Notices, "\n"), "has 16 bytes, but once it is loaded the game saves 8")
}

func TestALeadInIsWatchedLikeAMatch(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run("run late --json --lead-in 200 --set fault=panic").wantExit(1))
	if c := res.Crash; c == nil || !c.LeadIn || c.Frame != lateFrame || c.Task != "step" {
		t.Errorf("got %+v", c)
	}
	wantText(t, res.Reason, "in the lead-in, at frame 170")
	// It outlasts the timeout, though no step does.
	s.run("run late --lead-in 250 --ticks 2 --rollback 0 --set fault=slow --timeout 2s --no-verify" + untimed).wantExit(0)
}

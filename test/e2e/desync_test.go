package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{
		Name: "voyage", Description: "has one of the mistakes that desync real games", Players: 2, InputSize: 2,
		Params: []game.Param{{Name: "bug", Default: "none", Choices: []string{
			"none", "generator", "map", "slice", "global", "clock", "cache", "leak", "edge", "camera", "resimulating",
		}}},
		New: newVoyage,
	})
}

// voyageState is all that a voyage saves. Time lies at bytes 32 to 40.
type voyageState struct {
	Inputs, Loot, Wind, Sail uint64
	Log                      struct{ Time int64 }
}

// voyage is a correct game but for its bug.
type voyage struct {
	voyageState
	cargo []uint64 // saved only by the game of slots
	bug   string

	dice         *rand.Rand
	cache        uint64
	firstSeen    map[int]string
	contradicted bool
	camera       uint64
	weather      sync.Mutex // stops the race, but orders nothing
}

var voyagesLooted uint64

func newVoyage(s game.Setup) (game.Game, error) {
	v := &voyage{bug: s.Get("bug"), cargo: make([]uint64, 2), dice: rand.New(rand.NewPCG(s.Seed, 0)), firstSeen: map[int]string{}}
	sailAfter := "wind"
	if v.bug == "edge" {
		sailAfter = "input"
	}
	spec := game.Spec{Dump: v.dump, Tasks: []game.Task{
		{Name: "input", Run: v.readInput},
		{Name: "wind", After: []string{"input"}, Run: v.blow},
		{Name: "sail", After: []string{sailAfter}, Run: v.setSail},
		{Name: "plunder", After: []string{"wind", "sail"}, Run: v.plunder},
		{Name: "camera", After: []string{"plunder"}, When: game.RenderOnly, Run: func(*game.Frame) { v.camera++ }},
	}}
	if v.bug == "slice" {
		v.useSlots(&spec)
	} else {
		spec.Parts = []game.Part{{Name: "ship", Save: v.save, Load: v.load}}
	}
	return game.New(spec)
}

func (v *voyage) save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, &v.voyageState)
	return dst
}

func (v *voyage) load(src []byte) error {
	_, err := binary.Decode(src, binary.LittleEndian, &v.voyageState)
	return err
}

func (v *voyage) dump(dst []byte) []byte {
	return game.AppendDump(game.AppendDump(dst, &v.voyageState), &struct{ cargo []uint64 }{v.cargo})
}

// useSlots copies the cargo's header, and so shares its elements.
func (v *voyage) useSlots(spec *game.Spec) {
	states, cargoes := map[int]voyageState{}, map[int][]uint64{}
	spec.SaveSlot = func(slot int) { states[slot], cargoes[slot] = v.voyageState, v.cargo }
	spec.LoadSlot = func(slot int) error {
		v.voyageState, v.cargo = states[slot], cargoes[slot]
		return nil
	}
	spec.Checksum = func() uint64 {
		h := fnv.New64a()
		h.Write(v.dump(nil))
		return h.Sum64()
	}
}

func (v *voyage) readInput(f *game.Frame) {
	for player := range 2 {
		v.Inputs = v.Inputs*31 + uint64(binary.LittleEndian.Uint16(f.Input(player))) + 1
	}
}

func (v *voyage) blow(f *game.Frame) {
	v.weather.Lock()
	defer v.weather.Unlock()
	if f.Number() >= 35 {
		v.Wind++
	}
}

func (v *voyage) setSail(*game.Frame) {
	v.weather.Lock()
	defer v.weather.Unlock()
	v.Sail += v.Wind
}

func (v *voyage) plunder(f *game.Frame) {
	f.Fencepost("boarded", v.Loot)
	v.misbehave(f, f.Number())
	f.Fencepost("plundered", v.Loot+uint64(v.Log.Time))
}

func (v *voyage) misbehave(f *game.Frame, frame int) {
	switch {
	case v.bug == "generator" && frame >= 40:
		v.Loot += v.dice.Uint64()
	case v.bug == "map" && frame == 25:
		ships := map[uint64]bool{}
		for id := range uint64(500) {
			ships[id] = true
		}
		for id := range ships {
			v.Loot = v.Loot*1_000_003 + id
		}
	case v.bug == "slice" && frame >= 30:
		v.cargo[1]++
	case v.bug == "global" && frame >= 33:
		voyagesLooted++
		v.Loot += voyagesLooted
	case v.bug == "clock" && frame == 50:
		v.Log.Time = time.Now().UnixNano()
	case v.bug == "cache" && frame == 10:
		v.cache++
	case v.bug == "cache" && frame == 110:
		v.Loot += v.cache
	case v.bug == "leak" && frame >= 20 && frame < 30:
		// Simulating a frame again with the same inputs leaves no trace.
		inputs := string(f.Input(0)) + string(f.Input(1))
		if first, seen := v.firstSeen[frame]; seen {
			v.contradicted = v.contradicted || first != inputs
		} else {
			v.firstSeen[frame] = inputs
		}
	case v.bug == "leak" && frame == 60 && v.contradicted:
		v.Loot++
	case v.bug == "camera" && frame >= 45:
		v.Loot += v.camera
	case v.bug == "resimulating" && frame == 55 && !f.Resimulating():
		v.Loot++
	}
}

// located is the part of a desync that a planted bug decides.
type located struct {
	frame                             int
	diagnosis                         result.Diagnosis
	afterLoad                         bool
	task, otherTask, fencepost, field string
}

func locationOf(t *testing.T, res result.Result) located {
	t.Helper()
	d := res.Desync
	if d == nil || res.Verdict != result.Fail {
		t.Fatalf("desync %+v, verdict %s: %s", d, res.Verdict, res.Reason)
	}
	at := located{d.Frame, d.Diagnosis, d.AfterLoad, d.Task, d.OtherTask, d.Fencepost, ""}
	if len(d.Fields) > 0 {
		at.field = d.Fields[0].Name
	}
	return at
}

func inPlunder(frame int, diagnosis result.Diagnosis, field string) located {
	return located{frame: frame, diagnosis: diagnosis, task: "plunder", fencepost: "plundered", field: field}
}

var voyageBugs = map[string]struct {
	check string
	want  located
}{
	"generator":    {"rollback", inPlunder(40, result.UnsavedState, "Loot")},
	"map":          {"repeat", inPlunder(25, result.Nondeterminism, "Loot")},
	"global":       {"rollback", inPlunder(33, result.UnsavedState, "Loot")},
	"clock":        {"repeat", inPlunder(50, result.Nondeterminism, "Log.Time")},
	"cache":        {"rollback", inPlunder(110, result.UnsavedState, "Loot")},
	"leak":         {"mispredict", inPlunder(60, result.UnsavedState, "Loot")},
	"camera":       {"rollback", inPlunder(45, result.RenderOnlyState, "Loot")},
	"resimulating": {"rollback", inPlunder(55, result.RenderOnlyState, "Loot")},
	"edge":         {"order", located{frame: 35, diagnosis: result.MissingDependency, task: "sail", otherTask: "wind", field: "Sail"}},
	// Frame 30 changes every slot's cargo, and the next tick loads frame 24.
	"slice": {"rollback", located{frame: 24, diagnosis: result.UnsavedState, afterLoad: true, field: "cargo[1]"}},
}

const voyageArgs = " voyage --ticks 130 --workers 2 --set bug="

func TestVerifyLocatesEachKindOfDesync(t *testing.T) {
	for bug, c := range voyageBugs {
		t.Run(bug, func(t *testing.T) {
			s := newSandbox(t)
			res := decode[result.Result](s.run("verify --json" + voyageArgs + bug).wantExit(1))
			if got := locationOf(t, res); got != c.want || res.Desync.Check != c.check {
				t.Errorf("the %s check found %+v\nwant the %s check and %+v", res.Desync.Check, got, c.check, c.want)
			}
		})
	}
}

func TestVerifyPassesTheGameWithoutItsBugs(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run("verify --json" + voyageArgs + "none").wantExit(0))
	var passed []string
	for _, c := range res.Verification.Checks {
		if c.Verdict == result.Pass {
			passed = append(passed, c.Name)
		}
	}
	slices.Sort(passed)
	if got := strings.Join(passed, " "); got != "fresh mispredict order repeat rollback unobserved workers" || res.Desync != nil || res.Ticks != 130 {
		t.Errorf("%d frames passed %q, with desync %+v", res.Ticks, got, res.Desync)
	}
	wantText(t, s.run("report", defaultOut).wantExit(0).stdout.String(), "PASS", "mispredict")
}

func TestADesyncKeepsItsBytesAndStates(t *testing.T) {
	s := newSandbox(t)
	s.run("verify" + voyageArgs + "generator").wantExit(1)
	d := s.load(defaultOut).Desync
	if len(d.Parts) != 1 || d.Parts[0].Name != "ship" || len(d.Parts[0].Ranges) == 0 || len(d.States) < 2 {
		t.Fatalf("%+v", d)
	}
	for _, r := range d.Parts[0].Ranges {
		if r.From < 8 || r.To > 16 {
			t.Errorf("bytes %d to %d differ, and Loot lies at 8 to 16", r.From, r.To)
		}
	}
	contents := map[string]bool{}
	for _, name := range d.States {
		contents[string(s.read(defaultOut, name))] = true
	}
	if len(contents) != len(d.States) {
		t.Errorf("some of %q hold the same", d.States)
	}
}

func TestThePrintedCommandReproducesADesync(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	for line, bug := range map[string]string{
		"verify --seed 5": "generator", "verify": "leak", "verify --rollback 3": "edge", "run --pause off": "cache",
	} {
		t.Run(bug, func(t *testing.T) {
			s := newSandbox(t)
			const out = "it's out"
			first := s.run(line+voyageArgs+bug, "-o", out).wantExit(1)
			_, command, _ := strings.Cut(first.stdout.String(), "\nreproduce ")
			command, _, _ = strings.Cut(command, "\n")

			shell := *s
			shell.program = bash
			again := shell.command("-c", command)
			again.cmd.Env = append(again.cmd.Env, "PATH="+filepath.Dir(s.program))
			again.start().wait().wantExit(1)
			if got := locationOf(t, *s.load(out, "reproduced")); got != voyageBugs[bug].want {
				t.Errorf("%s\nfound %+v, want %+v", command, got, voyageBugs[bug].want)
			}

			// After a fix, the first command is run again into the same folder.
			s.run("verify"+voyageArgs+"none", "-o", out).wantExit(0)
		})
	}
}

func TestRunAndGateLocateADesyncAsVerifyDoes(t *testing.T) {
	for command, bugs := range map[string][]string{"run": {"map", "slice"}, "gate": {"generator", "camera"}} {
		for _, bug := range bugs {
			t.Run(command+" "+bug, func(t *testing.T) {
				s := newSandbox(t)
				res := decode[result.Result](s.run(command + " --json --pause off --budget 1h" + voyageArgs + bug).wantExit(1))
				if got := locationOf(t, res); got != voyageBugs[bug].want {
					t.Errorf("found %+v, want %+v", got, voyageBugs[bug].want)
				}
			})
		}
	}
}

func TestNoVerifyMeasuresAGameThatDesyncs(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("run --no-verify --pause off --budget off"+voyageArgs+"generator").wantExit(0).stdout.String(), "not verified")
	if res := s.load(defaultOut); res.Desync != nil || res.Ticks != 130 || res.Tick.Max == 0 || !res.Settings.NoVerify {
		t.Errorf("%d ticks of up to %d ns, desync %+v", res.Ticks, res.Tick.Max, res.Desync)
	}
}

func TestIgnoreLeavesOutOnlyWhatItNames(t *testing.T) {
	for _, c := range []struct {
		command, bug, ignore string
		exit                 int
	}{
		{"verify", "clock", "Log.Time", 0},
		{"verify", "clock", "Log", 0},
		{"verify", "clock", "Wind,*.Time", 0},
		{"verify", "clock", "ship[32:40]", 0},
		{"verify", "clock", "ship[:]", 0},
		{"verify", "slice", "cargo[*]", 0},
		{"gate --pause off --budget 1h", "clock", "Log.Time", 0},
		{"gate --pause off --budget 1h", "clock", "ship[32:40]", 0},
		{"verify", "clock", "Loot", 1},
		{"verify", "clock", "ship[0:32]", 1},
	} {
		t.Run(c.command+" "+c.bug+" "+c.ignore, func(t *testing.T) {
			s := newSandbox(t)
			res := decode[result.Result](s.run(c.command+" --json"+voyageArgs+c.bug, "--ignore", c.ignore).wantExit(c.exit))
			if got := strings.Join(res.Settings.Ignore, ","); got != c.ignore {
				t.Errorf("the result says that it ignored %q", got)
			}
			if want := voyageBugs[c.bug].want; c.exit == 1 && locationOf(t, res) != want {
				t.Errorf("found %+v, want %+v", locationOf(t, res), want)
			}
		})
	}
}

// firstDivergence rolls physics back by itself, with idle players, and returns
// the first frame whose step differs from a straight run's.
func firstDivergence(t *testing.T, frames, depth int, settings ...game.Setting) int {
	t.Helper()
	w := games[slices.IndexFunc(games, func(w game.Workload) bool { return w.Name == "physics" })]
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	setup, err := w.Setup(1, settings...)
	must(err)
	straight, err := w.New(setup)
	must(err)
	rolled, err := w.New(setup)
	must(err)
	step := func(g game.Game, frame int) []byte {
		g.Step((&game.Pass{Number: frame, Inputs: make([]byte, w.Players*w.InputSize), InputSize: w.InputSize}).Frame())
		return g.Save(nil)
	}
	before := [][]byte{straight.Save(nil)}
	for tick := range frames {
		before = append(before, step(straight, tick))
		from := max(tick-depth, 0)
		if tick > 0 {
			must(rolled.Load(before[from]))
		}
		for frame := from; frame <= tick; frame++ {
			if !bytes.Equal(step(rolled, frame), before[frame+1]) {
				return frame
			}
		}
	}
	t.Fatal("it never diverged")
	return 0
}

func TestVerifyLocatesBadPhysicsSnapshots(t *testing.T) {
	const frames = 200
	for _, snapshot := range []string{"poses", "awake"} {
		t.Run(snapshot, func(t *testing.T) {
			s := newSandbox(t)
			idle := "frame,p1,p2\n"
			for frame := range frames {
				idle += fmt.Sprintf("%d,0x%016x,0x%016x\n", frame, 0, 0)
			}
			s.write("idle.csv", idle)
			want := firstDivergence(t, frames, 7, game.Setting{Name: "bodies", Value: "30"}, game.Setting{Name: "snapshot", Value: snapshot})

			line := "verify physics --json --seed 1 --rollback 7 --inputs idle.csv --set bodies=30 --set snapshot=" + snapshot
			got := locationOf(t, decode[result.Result](s.run(line).wantExit(1)))
			if got.frame != want || got.diagnosis != result.UnsavedState || got.afterLoad || !strings.HasPrefix(got.field, "bodies[") {
				t.Errorf("found %+v, want unsaved state in a body at frame %d", got, want)
			}
		})
	}
}

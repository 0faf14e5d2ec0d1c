package run

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	recordings "github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

const (
	// A clip's frames count from clipStart. Its slow tick begins in tick slowTick of a run.
	clipStart, slowTick = 6000, 100
	playerPass          = 400 * time.Microsecond
)

// playersTick is the last tick of a clip.
type playersTick struct {
	frames  []int                 // of its passes, from the clip's first
	extra   map[int]time.Duration // by frame
	outside time.Duration
}

var deepTick = []int{97, 98, 99, 100}

// writeClip records a match that rolls back two frames in every fourth tick.
func writeClip(t *testing.T, last playersTick) string {
	t.Helper()
	var now time.Duration
	dir := t.TempDir()
	r, err := recordings.NewRecorder(recordings.RecorderOptions{
		Players: 2, InputSize: 1, Dir: dir, Build: "1.2", Threshold: 10 * time.Millisecond, Now: func() time.Duration { return now },
	})
	if err != nil {
		t.Fatal(err)
	}
	for tick := range slowTick + 1 {
		this := playersTick{frames: []int{tick}}
		if tick == slowTick {
			this = last
		} else if tick%4 == 3 {
			this.frames = []int{tick - 2, tick - 1, tick}
		}
		r.BeginTick()
		for _, frame := range this.frames {
			now += playerPass + this.extra[frame]
			r.Pass(clipStart+frame, []byte{0, 0})
		}
		if now += this.outside; r.Confirm(clipStart + max(0, tick-40)) {
			r.Snapshot([]byte{1})
		}
		r.EndTick()
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(dir)
	if len(files) != 1 {
		t.Fatalf("the recorder wrote %v", files)
	}
	return filepath.Join(dir, files[0].Name())
}

type script = func(scripted.Pass) []scripted.Work

// costing is a step that takes usual, and more in main.guilty when some pass is heavy.
func costing(usual, more time.Duration, heavy func(scripted.Pass) bool) script {
	return func(p scripted.Pass) []scripted.Work {
		work := []scripted.Work{{Function: "main.usual", Time: usual}}
		if heavy(p) {
			work = append(work, scripted.Work{Function: "main.guilty", Time: more})
		}
		return work
	}
}

func inSlowTick(frames ...int) func(scripted.Pass) bool {
	return func(p scripted.Pass) bool { return p.Tick >= slowTick && slices.Contains(frames, p.Frame) }
}

func TestAClipsSpikeIsNamedOnlyIfItComesBack(t *testing.T) {
	const spike, none = 20 * time.Millisecond, ""
	in := func(frame int) playersTick {
		return playersTick{frames: deepTick, extra: map[int]time.Duration{frame: spike}}
	}
	same := func(heavy func(scripted.Pass) bool) script { return costing(playerPass, spike, heavy) }
	allAlike := playersTick{frames: deepTick, extra: map[int]time.Duration{97: spike / 4, 98: spike / 4, 99: spike / 4, 100: spike / 4}}
	var veryDeep []int
	for frame := 70; frame <= slowTick; frame++ {
		veryDeep = append(veryDeep, frame)
	}
	for name, c := range map[string]struct {
		player              playersTick
		work, save, restore script
		busy                bool
		shape               result.ExcessShape
		function            string
		phase               result.Phase
		frame               int // from the clip's first, or 0
		verdict             result.Verdict
	}{
		"in the new frame": {player: in(100), work: same(inSlowTick(100)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Fail},
		"in a frame that was light under its prediction": {player: in(98), work: same(inSlowTick(98)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseResimulate, frame: 98, verdict: result.Fail},
		"in the restore": {player: in(97), work: same(never), restore: costing(time.Microsecond, spike, inSlowTick(97)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRestore, frame: 97, verdict: result.Fail},
		"in a save": {player: in(99), work: same(never), save: costing(time.Microsecond, spike, inSlowTick(99)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseSave, frame: 99, verdict: result.Fail},
		"in the last save": {player: playersTick{frames: deepTick, outside: spike}, work: same(never), save: costing(time.Microsecond, spike, inSlowTick(101)),
			shape: result.ShapeOutside, function: "main.guilty", phase: result.PhaseSave, frame: 101, verdict: result.Fail},
		"on a machine five times as fast": {player: in(100), work: costing(playerPass/5, spike/5, inSlowTick(100)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Pass},
		"in every pass": {player: allAlike, work: costing(playerPass, spike/4, inSlowTick(deepTick...)),
			shape: result.ShapeAllPasses, function: "main.guilty", phase: result.PhaseResimulate, frame: 97, verdict: result.Fail},
		"in a tick with no new frame": {player: playersTick{frames: []int{97, 98, 99}, extra: map[int]time.Duration{98: spike}}, work: same(inSlowTick(98)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseResimulate, frame: 98, verdict: result.Fail},
		"in the first of three new frames": {player: playersTick{frames: []int{100, 101, 102}, extra: map[int]time.Duration{100: spike}}, work: same(inSlowTick(100)),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Fail},
		"in a sleep": {player: in(100), work: func(p scripted.Pass) []scripted.Work {
			work := same(inSlowTick(100))(p)
			work[len(work)-1].Blocked = len(work) > 1
			return work
		}, shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Fail},
		"only the first time": {player: in(100), work: same(func(p scripted.Pass) bool { return p.Frame == 100 && !p.Looped }),
			shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Fail},
		"at the top of a rise": {player: in(100), work: func(p scripted.Pass) []scripted.Work {
			return costing(playerPass, spike>>(2*(100-p.Frame)), func(p scripted.Pass) bool { return p.Frame > 90 })(p)
		}, shape: result.ShapeOnePass, function: "main.guilty", phase: result.PhaseRender, frame: 100, verdict: result.Fail},
		"a deep rollback of usual passes": {player: playersTick{frames: veryDeep}, work: same(never),
			shape: result.ShapeUsual, function: "main.usual", verdict: result.Fail},

		"a stall":                     {player: in(99), work: same(never), shape: result.ShapeOnePass, function: none, verdict: result.Pass},
		"a slow machine":              {player: allAlike, work: same(never), shape: result.ShapeAllPasses, function: none, verdict: result.Pass},
		"time outside the passes":     {player: playersTick{frames: deepTick, outside: spike}, work: same(never), shape: result.ShapeOutside, function: none, verdict: result.Pass},
		"a stall on a heavyish frame": {player: in(99), work: costing(playerPass, spike/10, inSlowTick(99)), shape: result.ShapeOnePass, function: none, verdict: result.Pass},
		"a stall beside a spike":      {player: in(97), work: same(inSlowTick(100)), shape: result.ShapeOnePass, function: none, verdict: result.Fail},
		"a stall here too, once":      {player: in(100), work: same(never), busy: true, shape: result.ShapeOnePass, function: none, verdict: result.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			clip := writeClip(t, c.player)
			for _, brief := range []bool{false, true} {
				synctest.Test(t, func(t *testing.T) {
					g := &scripted.Game{Work: c.work, Save: c.save, Restore: c.restore, RunQueue: func(process, tick int) time.Duration {
						if c.busy && process <= 1 && tick == slowTick { // the first only tries the state
							return spike
						}
						return 0
					}}
					j, err := g.Job(0, func(s *settings.Run) {
						s.Inputs, s.Recorded, s.Pause, s.Brief = clip, true, settings.PauseReplay, brief
					})
					if err != nil {
						t.Fatal(err)
					}
					res, err := Measure(t.Context(), j, nil, t.TempDir())
					if err != nil {
						t.Fatal(err)
					}
					if res.Verdict != c.verdict || res.Clip.Shape != c.shape || *res.Clip.CameBack != (c.function != none) || res.Slowest != nil {
						t.Fatalf("got %s (%s), shape %s, came back %v, slowest %v", res.Verdict, res.Reason, res.Clip.Shape, *res.Clip.CameBack, res.Slowest)
					}
					var total int64
					for _, time := range res.Clip.Times[slowTick:] {
						total += time
					}
					if len(res.Clip.Times) != res.Ticks || total != res.Clip.Time || res.Clip.Times[3] != int64(3*playerPass) {
						t.Errorf("the player's times are %v, for a slow tick of %d", res.Clip.Times, res.Clip.Time)
					}
					if c.function == none {
						if slices.ContainsFunc(res.Incidents, func(in result.Incident) bool { return in.Clip }) {
							t.Errorf("one of %+v passes for the clip's", res.Incidents)
						}
						return
					}
					in := res.Incidents[0]
					if len(res.Incidents) != 1 || in.Function != c.function || in.Phase != c.phase || c.frame > 0 && *in.Frame != clipStart+c.frame {
						t.Errorf("got %+v", res.Incidents)
					}
				})
			}
		})
	}
}

func TestOnlyLightTicksOutsideAGateGetABriefWarmUp(t *testing.T) {
	for _, c := range []struct {
		once bool
		tick time.Duration
		want bool
	}{{true, 100 * time.Microsecond, true}, {true, 2 * time.Millisecond, false}, {false, 100 * time.Microsecond, false}} {
		warm := &result.Result{Settings: result.Settings{WarmUp: 60, Budget: int64(16 * time.Millisecond)}, Series: []result.Tick{{Total: int64(c.tick)}}}
		if got := briefWarmUpWillDo(settings.Run{WarmOnce: c.once}, warm); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

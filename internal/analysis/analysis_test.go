package analysis

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const ms = 1_000_000

var single = &timing.Layout{Tasks: []result.Task{{Name: "step", When: "every", Chunks: 1}}, Parts: []result.Part{{Name: "state"}}}

func write(t *testing.T, ticks []timing.Tick) string {
	t.Helper()
	data := []byte(timing.Magic)
	for i := range ticks {
		data = ticks[i].Append(data)
	}
	path := filepath.Join(t.TempDir(), "timings.bin")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCriticalPathOfAKnownGraph(t *testing.T) {
	// a -> {b, c in two chunks} -> d, and two parts with a fix-up.
	l := &timing.Layout{
		Tasks: []result.Task{{Name: "d", Chunks: 1}, {Name: "b", Chunks: 1}, {Name: "c", Chunks: 2}, {Name: "a", Chunks: 1}},
		Parts: []result.Part{{Name: "small"}, {Name: "large"}},
	}
	l.Edges[timing.Render] = []scheduler.Edge{{From: 1, To: 0}, {From: 2, To: 0}, {From: 3, To: 1}, {From: 3, To: 2}}
	path := write(t, []timing.Tick{{
		Steps: []timing.Step{{Phase: timing.Restore, End: 50, SpanEnd: 3}, {Phase: timing.Render, End: 1000, SpanEnd: 8}},
		Spans: []scheduler.Span{
			{Task: 0, End: 10}, {Task: 1, Start: 10, End: 40}, {Task: 2, Start: 40, End: 45},
			{Task: 0, Start: 900, End: 1000}, {Task: 1, Start: 150, End: 450},
			{Task: 2, Start: 450, End: 700}, {Task: 2, Chunk: 1, Start: 700, End: 900}, {Task: 3, Start: 50, End: 150},
		},
	}})
	run, err := Digest(path, l)
	if err != nil {
		t.Fatal(err)
	}
	var res result.Result
	run.Summarize(&res)
	if got, want := res.CriticalPath.Max, int64(30+5+100+300+100); got != want {
		t.Errorf("critical path = %d, want %d", got, want)
	}
	if b, c := res.Tasks[1], res.Tasks[2]; b.Critical != 1 || b.CriticalTime != 300 || c.Critical != 0 || c.Time.Max != 450 {
		t.Errorf("b = %+v, c = %+v", b, c)
	}
	details, err := Details(path, l, &res)
	if err != nil {
		t.Fatal(err)
	}
	var marked []int
	for _, s := range details[0].Steps[1].Spans {
		if s.Critical {
			marked = append(marked, s.Index)
		}
	}
	if !slices.Equal(marked, []int{0, 1, 3}) {
		t.Errorf("marked tasks %v", marked)
	}
}

// extra says what a step costs beyond the usual, in run 0 or in a replay.
type extra func(run, tick int, phase timing.Phase, frame int) int64

// simulate analyses 300 ticks of about 9 ms at depth 7, with two replays.
func simulate(t *testing.T, more extra, collecting func(run, tick int) bool) ([]*Case, *result.Result, *Steps) {
	t.Helper()
	res := &result.Result{Settings: result.Settings{Budget: 16 * ms, Rollback: 7}, Noise: result.Noise{Known: true}}
	var steps *Steps
	var paths []string
	for run := range 3 {
		ticks := make([]timing.Tick, 300)
		for n := range ticks {
			tick := &ticks[n]
			add := func(phase timing.Phase, frame int, usual int64) {
				tick.Steps = append(tick.Steps, timing.Step{Phase: phase, Frame: frame, End: tick.Total() + usual + more(run, n, phase, frame)})
			}
			if n > 0 {
				add(timing.Restore, max(0, n-7), ms/10)
			}
			for frame := max(0, n-7); frame <= n; frame++ {
				add(map[bool]timing.Phase{false: timing.Resimulate, true: timing.Render}[frame == n], frame, ms)
				add(timing.Save, frame+1, ms/10)
			}
			tick.GC = collecting != nil && collecting(run, n)
		}
		paths = append(paths, write(t, ticks))
		digest, err := Digest(paths[run], single)
		if err != nil {
			t.Fatal(err)
		}
		if run == 0 {
			digest.Summarize(res)
			steps = &digest.Steps
			continue
		}
		res.Replays = append(res.Replays, result.Replay{Series: digest.Series, Noise: res.Noise})
		steps = steps.Folded(&digest.Steps)
	}
	cases := NewFinder(res, steps).Incidents()
	if err := NameTasks(cases, single, paths); err != nil {
		t.Fatal(err)
	}
	return cases, res, steps
}

func when(condition bool, cost int64) int64 {
	if condition {
		return cost
	}
	return 0
}

func passOf(frames ...int) extra {
	return func(_, _ int, phase timing.Phase, frame int) int64 {
		return when(!phase.OnParts() && slices.Contains(frames, frame), 12*ms)
	}
}

func TestIncidents(t *testing.T) {
	for name, c := range map[string]struct {
		more       extra
		collecting func(run, tick int) bool
		want       []string
	}{
		"clean":       {more: passOf()},
		"one frame":   {more: passOf(100), want: []string{"code frame 100 step, 8 ticks"}},
		"first frame": {more: passOf(0), want: []string{"code frame 0 step, 5 ticks"}},
		"last frame":  {more: passOf(299), want: []string{"code frame 299 step, 1 ticks"}},
		"two in a window": {more: passOf(100, 103),
			want: []string{"code frame 100 step, 8 ticks", "code frame 103 step, 8 ticks"}},
		"two in a row": {more: passOf(100, 101),
			want: []string{"code frame 100 step, 8 ticks", "code frame 101 step, 8 ticks"}},
		"a burst": {more: passOf(100, 101, 102, 103), want: []string{"code frame 100 step, 11 ticks"}},
		"a save": {more: func(_, _ int, p timing.Phase, f int) int64 { return when(p == timing.Save && f == 50, 12*ms) },
			want: []string{"code frame 50 state, 8 ticks"}},
		"a restore": {more: func(_, _ int, p timing.Phase, f int) int64 { return when(p == timing.Restore && f == 50, 12*ms) },
			want: []string{"code frame 50 state, 1 ticks"}},
		"first pass only": {more: func(_, _ int, p timing.Phase, f int) int64 { return when(p == timing.Render && f == 50, 12*ms) },
			want: []string{"unknown frame 50 step, 1 ticks"}},
		"hiccups": {more: func(run, tick int, p timing.Phase, _ int) int64 {
			return when(p == timing.Render && tick%70 == 20+run, 30*ms)
		}, want: []string{"machine , 4 ticks"}},
		"a hiccup beside a spike": {more: func(run, tick int, p timing.Phase, f int) int64 {
			return passOf(100)(run, tick, p, f) + when(run == 0 && p == timing.Render && (tick == 102 || tick == 200), 40*ms)
		}, want: []string{"code frame 100 step, 8 ticks", "machine , 1 ticks"}},
		"always over": {more: func(run, tick int, p timing.Phase, f int) int64 {
			return passOf(100)(run, tick, p, f) + when(!p.OnParts(), 2*ms)
		}, want: []string{"sustained step, 295 ticks"}},
		"growing": {more: func(_, _ int, p timing.Phase, f int) int64 { return when(!p.OnParts(), int64(f)*ms/100) },
			want: []string{"sustained step, 207 ticks"}},
		"a spike just after a slight step": {more: func(run, tick int, p timing.Phase, f int) int64 {
			return passOf(100)(run, tick, p, f) + when(!p.OnParts() && f >= 98, ms/4)
		}, want: []string{"code frame 100 step, 8 ticks"}},
		"a later rise has all the slow ticks of an earlier one": {more: func(_, _ int, p timing.Phase, f int) int64 {
			return when(!p.OnParts(), when(f >= 50, ms*80/100)+when(f >= 150, ms*18/100)+when(f >= 180, ms*30/100))
		}, want: []string{"code frame 150 step, 147 ticks"}},
		"a level, just after a few slow saves": {more: func(_, _ int, p timing.Phase, f int) int64 {
			return when(!p.OnParts() && f >= 150, 2*ms) + when(p == timing.Save && f > 143 && f < 149, 2*ms)
		}, want: []string{"code frame 150 step, 154 ticks"}},
		"on its budget, with a small spike while it is just under": {more: func(_, _ int, p timing.Phase, f int) int64 {
			return when(!p.OnParts(), ms*70/100+when(f >= 100, ms/5)) + when(p == timing.Restore && f == 30, 2*ms)
		}, want: []string{"sustained step, 194 ticks"}},
		"always over, with a spike in the first, shallow ticks": {more: func(_, _ int, p timing.Phase, f int) int64 {
			return when(!p.OnParts(), 2*ms+when(f == 0, 8*ms))
		}, want: []string{"sustained step, 298 ticks"}},
		"a decay whose faint tail is still over": {more: func(_, _ int, p timing.Phase, f int) int64 {
			return when(!p.OnParts() && f >= 100, 20*ms*100/int64(100+25*max(0, f-100)))
		}, want: []string{"code frame 100 step, 90 ticks"}},
		"a cache that is empty at first, and after each restore": {more: func(_, tick int, p timing.Phase, f int) int64 {
			return when(!p.OnParts() && f == max(0, tick-7), 20*ms)
		}, want: []string{"code step, 300 ticks"}},
		"a level that lasts": {more: func(_, _ int, p timing.Phase, f int) int64 { return when(!p.OnParts() && f >= 150, 2*ms) },
			want: []string{"code frame 150 step, 147 ticks"}},
		"a heavy frame that sets the collector off": {
			more: func(run, tick int, p timing.Phase, f int) int64 {
				return when(!p.OnParts() && f%50 == 20, 6*ms) + when(p == timing.Render && tick%50 == 25+run+tick/50, 9*ms)
			},
			collecting: func(_, tick int) bool { return tick%50 >= 20 && tick%50 < 35 },
			want:       []string{"code frame 20 step, 6 ticks"},
		},
		"a heavy frame that collects, and a hiccup in another collection": {
			more: func(run, tick int, p timing.Phase, f int) int64 {
				return passOf(100, 180)(run, tick, p, f) + when(run == 0 && p == timing.Render && tick == 30, 20*ms)
			},
			collecting: func(_, tick int) bool { return tick%80 >= 20 && tick%80 < 28 || tick == 30 },
			want:       []string{"code frame 100 step, 8 ticks", "code frame 180 step, 8 ticks", "machine , 1 ticks"},
		},
		"slow in every run, each time in another step": {more: func(run, tick int, p timing.Phase, f int) int64 {
			return when(!p.OnParts() && tick == 100 && f == tick-run, 12*ms)
		}, want: []string{"unknown , 1 ticks"}},
		"the same, where it would fit but for a ramp": {more: func(run, tick int, p timing.Phase, f int) int64 {
			return when(!p.OnParts(), int64(max(0, f-100))*ms/50+when(tick == 115 && f == tick-run, 6*ms))
		}, want: []string{"code frame 101 step, 153 ticks"}},
		"on its budget, and over in other ticks each run": {more: func(run, tick int, p timing.Phase, _ int) int64 {
			return when(!p.OnParts(), ms*85/100) + when(p == timing.Render && tick%10 == run && tick > 9, ms)
		}, want: []string{"sustained step, 29 ticks"}},
		"a machine that slows down in every run": {more: func(run, tick int, p timing.Phase, _ int) int64 {
			return when(!p.OnParts(), 2*ms+when(run > 0 || tick > 150, 2*ms))
		}, want: []string{"sustained step, 295 ticks"}},
		"a long collection in the same place": {
			more: func(_, tick int, p timing.Phase, _ int) int64 {
				return when(!p.OnParts() && tick >= 100 && tick < 250, 3*ms)
			},
			collecting: func(_, tick int) bool { return tick >= 100 && tick < 250 },
			want:       []string{"gc , 150 ticks"},
		},
		"always over, with collections": {
			more:       func(_, _ int, p timing.Phase, _ int) int64 { return when(!p.OnParts(), 2*ms) },
			collecting: func(_, tick int) bool { return tick%3 == 2 },
			want:       []string{"sustained step, 295 ticks"},
		},
		"collections that wander": {
			more: func(run, tick int, p timing.Phase, _ int) int64 {
				return when(p == timing.Render && tick%50 == 20+run, 20*ms)
			},
			collecting: func(run, tick int) bool { return tick%50 == 20+run },
			want:       []string{"gc , 6 ticks"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cases, res, _ := simulate(t, c.more, c.collecting)
			var explained []int
			for _, c := range cases {
				explained = append(explained, c.Ticks...)
			}
			if n := len(slices.Compact(slices.Sorted(slices.Values(explained)))); n != res.TicksOverBudget {
				t.Errorf("%d ticks are explained, of %d", n, res.TicksOverBudget)
			}
			var got []string
			for _, c := range cases {
				frame := ""
				if c.Frame != nil {
					frame = fmt.Sprintf("frame %d ", *c.Frame)
					if c.Ordinary < 0 || res.Series[c.Ordinary].Total > res.Settings.Budget || res.Series[c.Ordinary].Depth != res.Series[c.Tick].Depth {
						t.Errorf("tick %d is compared with tick %d", c.Tick, c.Ordinary)
					}
				}
				got = append(got, fmt.Sprintf("%s %s%s, %d ticks", c.Cause, frame, c.Task, len(c.Ticks)))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOverlappingSpikesAreLoopedApart(t *testing.T) {
	cases, _, _ := simulate(t, passOf(100, 103), nil)
	if first, second := cases[0].Tick, cases[1].Tick; first >= 103 || second <= 107 {
		t.Errorf("looped ticks %d and %d", first, second)
	}
}

func TestTrends(t *testing.T) {
	_, res, steps := simulate(t, func(_, _ int, p timing.Phase, f int) int64 { return when(!p.OnParts(), int64(f)*ms/200) }, nil)
	if trends := Trends(res, steps.Floor()); len(trends) != 1 || trends[0].Metric != "tick_ns" || trends[0].Task != "step" {
		t.Errorf("a growing game has trends %+v", trends)
	}
	_, res, steps = simulate(t, func(_, _ int, p timing.Phase, f int) int64 { return when(!p.OnParts() && f > 150, ms) }, nil)
	if trends := Trends(res, steps.Floor()); len(trends) != 0 {
		t.Errorf("one step up gives trends %+v", trends)
	}
}

package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

const ms = 1_000_000

func TestLabelsSayWhen(t *testing.T) {
	for want, in := range map[string]result.Incident{
		"tick 7":                             {Tick: 7},
		"sustained":                          {Cause: result.CauseSustained},
		"after each restore":                 {Tick: 7, AfterRestore: true},
		"frame 199":                          {Frame: new(199), LastFrame: new(199)},
		"frames 150–198":                     {Frame: new(150), LastFrame: new(198)},
		"from frame 150":                     {Frame: new(150), LastFrame: new(199)},
		"every 20 frames from frame 19":      {Frame: new(19), Period: 20},
		"3 frames in every 20 from frame 19": {Frame: new(19), LastFrame: new(21), Period: 20},
		"frames 1, 5, 8 and 20":              {Frame: new(1), Frames: []int{1, 5, 8, 20}},
		"frames 1, 5, 8 and 2 more":          {Frame: new(1), Frames: []int{1, 5, 8, 20, 22}},
		"bursts from frames 1 and 50":        {Frame: new(1), LastFrame: new(4), Frames: []int{1, 50}},
	} {
		if got := NewFinding(&result.Result{Ticks: 200}, in).Label; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRecurrencesJoinWhatIsClose(t *testing.T) {
	incidents := []result.Incident{{Period: 20, Ticks: []int{19, 20, 39, 40}}, {Ticks: []int{60}}, {AfterRestore: true, Ticks: []int{20, 23}}}
	for gap, want := range map[int][]Stretch{1: {{19, 21}, {23, 24}, {39, 41}}, 3: {{19, 24}, {39, 41}}} {
		if got := Recurrences(incidents, gap); !slices.Equal(got, want) {
			t.Errorf("gap %d: got %v, want %v", gap, got, want)
		}
	}
}

func TestLoopsMedianIsToldOnlyWhereItDiffers(t *testing.T) {
	for _, c := range []struct {
		rest, median int64
		want         string
	}{
		{6 * ms, 23 * ms, "Tick 9 was looped 2 times."},
		{6 * ms, 30 * ms, "Tick 9 was looped 2 times; in a loop it took 30 ms (later,"},
		{6 * ms, 12 * ms, "Tick 9 was looped 2 times; in a loop it took 12 ms (later,"},
		{6 * ms, 7 * ms, "Tick 9 was profiled 2 times; in a loop it took 7 ms."},
		{0, 23 * ms, "Tick 9 was looped 2 times, at a median of 23 ms."},
	} {
		f := Finding{Incident: result.Incident{Tick: 9, Excess: 14 * ms, Rest: c.rest, Loop: &result.Loop{Iterations: 2, Median: c.median}}}
		if got := f.LoopText(); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSlowestTickIsSetAgainstItsBest(t *testing.T) {
	f := Findings(&result.Result{Slowest: &result.Incident{Tick: 9, Worst: 70 * ms, Rest: 30 * ms, Loop: &result.Loop{Median: 28 * ms}}}, 0)[0]
	if f.Summary != "tick 9 took 70 ms (30 ms at its best)" || f.Fleeting()+f.Drift() != "" {
		t.Errorf("got %q, with the notes %q and %q", f.Summary, f.Fleeting(), f.Drift())
	}
}

func TestSharesAreOfOneWhole(t *testing.T) {
	for cause, want := range map[result.Cause]int64{result.CauseBlocked: 2 * ms, result.CauseSustained: 19 * ms, result.CauseGC: 0} {
		f := NewFinding(fixture.Run(9, 7), result.Incident{Cause: cause, Excess: 2 * ms, Rest: 17 * ms})
		if f.Whole() != want || cause == result.CauseSustained && f.Summary != "an ordinary tick takes 19 ms" {
			t.Errorf("%s: %q with shares of %d, want %d", cause, f.Summary, f.Whole(), want)
		}
	}
}

func TestTrendsTellAPartFromATask(t *testing.T) {
	r := fixture.Run(1, 7)
	for want, trend := range map[string]result.Trend{
		"in task hits":           {Metric: "tick_ns", Task: "hits", Grew: result.GrowthTask},
		"in restoring part hits": {Metric: "tick_ns", Task: "hits", Grew: result.GrowthRestore},
		"in part hits":           {Metric: "snapshot_bytes", Task: "hits", Grew: result.GrowthSize},
		"in part world":          {Metric: "tick_ns", Task: "world"},
	} {
		fixture.WantWords(t, trendText(r, trend), want)
	}
}

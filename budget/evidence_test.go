package budget

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/result"
)

var (
	quiet     = result.Noise{Known: true}
	contended = result.Noise{Known: true, Contended: true}
)

// resultOf makes the first series the measured run, and the rest its replays.
func resultOf(noise result.Noise, runs ...[]result.Tick) *result.Result {
	res := &result.Result{Series: runs[0], Noise: noise}
	for _, series := range runs[1:] {
		res.Replays = append(res.Replays, result.Replay{Series: series, Noise: noise})
	}
	return res
}

func totals(times ...int64) (series []result.Tick) {
	for _, time := range times {
		series = append(series, result.Tick{Total: time})
	}
	return series
}

// oneTick is a run of a single tick for each of the times.
func oneTick(times ...int64) [][]result.Tick {
	return slices.Collect(slices.Chunk(totals(times...), 1))
}

func expect(t *testing.T, what string, got []int64, want ...int64) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestBoundsByNumberOfRuns(t *testing.T) {
	for _, c := range []struct {
		times     []int64
		low, high int64
	}{
		{[]int64{10}, 0, 10},
		{[]int64{20, 10}, 0, 10},                              // no quorum
		{[]int64{20, 30, 10}, 10, 20},                         // all three; two
		{[]int64{20, 40, 30, 10}, 10, 30},                     // all four; two
		{[]int64{50, 20, 40, 30, 10}, 20, 30},                 // four; three
		{[]int64{50, 20, 60, 40, 30, 10}, 30, 40},             // four; three
		{[]int64{50, 20, 60, 40, 70, 30, 10}, 40, 50},         // four; three
		{[]int64{50, 90, 20, 60, 40, 80, 70, 30, 10}, 40, 70}, // six; three
	} {
		e := EvidenceOf(resultOf(quiet, oneTick(c.times...)...), Tick)
		if low, high, best := e.low()[0], e.High()[0], e.Best(0); low != c.low || high != c.high || best != 10 {
			t.Errorf("%v: low %d, high %d and best %d, want %d, %d and 10", c.times, low, high, best, c.low, c.high)
		}
	}
}

func TestTheWaitForACoreLowersOnlyTheLowBound(t *testing.T) {
	run := []result.Tick{{Total: 100, RunQueue: 30}, {Total: 100, RunQueue: 150}}
	e := EvidenceOf(resultOf(quiet, run, run, run), Tick)
	expect(t, "low", e.low(), 70, 0)
	expect(t, "reproduced", e.Reproduced(), 70, 0)
	expect(t, "high", e.High(), 100, 100)
}

func TestContentionDiscountsAFifth(t *testing.T) {
	run := []result.Tick{{Total: 120, RunQueue: 20}}
	res := resultOf(quiet, run, run, run)
	res.Replays[1].Noise = contended
	e := EvidenceOf(res, Tick)
	expect(t, "reproduced", e.Reproduced(), 100)
	expect(t, "low, afterwards", e.low(), 80)

	e = EvidenceOf(resultOf(contended, oneTick(10, 200, 300)...), Tick)
	expect(t, "high", e.High(), 160)
}

func TestTheFloorCapsOnlyTimesThatCannotBeTrusted(t *testing.T) {
	run := []result.Tick{{Total: 100, Save: 100}, {Total: 50, Save: 50}}
	for _, c := range []struct {
		name     string
		noise    result.Noise
		quantity string
		low      []int64
	}{
		{"quiet", quiet, Tick, []int64{100, 50}},
		{"contended", contended, Tick, []int64{60, 40}},
		{"no run-queue delay reported", result.Noise{}, Tick, []int64{60, 45}},
		{"another quantity", result.Noise{}, Save, []int64{100, 50}},
	} {
		res := resultOf(c.noise, run, run, run)
		res.Columns = []result.Column{{Name: Floor, Values: []int64{60, 45}}}
		expect(t, c.name+": low", EvidenceOf(res, c.quantity).low(), c.low...)
	}
}

func TestAShortReplayCountsAsFarAsItGoes(t *testing.T) {
	e := EvidenceOf(resultOf(quiet, totals(30, 31, 32), totals(20, 21), totals(10)), Tick)
	if runs := []int{e.RunsTo(0), e.RunsTo(1), e.RunsTo(2), e.RunsTo(3), e.RunsTo(4)}; !slices.Equal(runs, []int{3, 3, 2, 1, 0}) {
		t.Errorf("runs to 0 to 4 ticks: %v", runs)
	}
	expect(t, "low", e.low(), 10, 0, 0)
	expect(t, "high", e.High(), 20, 21, 32)
	expect(t, "best", []int64{e.Best(0), e.Best(1), e.Best(2)}, 10, 21, 32)
}

func TestReplaysOfASlowGameReachItsOutliers(t *testing.T) {
	series := slices.Repeat([]result.Tick{{Total: 30}}, 200)
	series[120].Total, series[150], series[180].Total = 90, result.Tick{Total: 90, RunQueue: 50}, 50
	if j, err := Judge(resultOf(quiet, series), []Budget{{Quantity: Tick, Limit: 16}}); err != nil || j.ReplayTicks != 121 {
		t.Errorf("a replay of %d ticks, want 121 (%v)", j.ReplayTicks, err)
	}
}

func TestFirstReplaysStopOnceTheyCouldConfirm(t *testing.T) {
	for _, c := range []struct {
		name     string
		from, to int // the ticks over budget, of 200
		gc       bool
		stat     string
		want     int
	}{
		{"two in a row", 50, 52, false, "max", 200},
		{"a spike", 50, 53, false, "max", 53},
		{"a collection", 50, 53, true, "max", 200},
		{"a percentile", 50, 53, false, "p99", 200},
		{"95% of the ticks", 10, 200, true, "max", 70},
		{"just fewer", 11, 200, true, "max", 200},
	} {
		series := make([]result.Tick, 200)
		for tick := c.from; tick < c.to; tick++ {
			series[tick] = result.Tick{Total: 30, GC: c.gc}
		}
		j, err := Judge(resultOf(quiet, series), []Budget{{Quantity: Tick, Stat: c.stat, Limit: 16}})
		if err != nil || j.ReplayTicks != c.want {
			t.Errorf("%s: a replay of %d ticks, want %d (%v)", c.name, j.ReplayTicks, c.want, err)
		}
	}
}

func TestAReplayThatLacksAColumn(t *testing.T) {
	res := resultOf(quiet, oneTick(9, 9, 9)...)
	res.Columns = []result.Column{{Name: "zone.ai", Values: []int64{5}}, {Name: Allocs, Values: []int64{5}}}
	for quantity, want := range map[string]int{"zone.ai": 3, Allocs: 1, "zone.other": 0} {
		if got := EvidenceOf(res, quantity).RunsTo(0); got != want {
			t.Errorf("%s has %d runs, want %d", quantity, got, want)
		}
	}
	if best := EvidenceOf(res, "zone.ai").Best(0); best != 0 {
		t.Errorf("a zone that a replay never opened took at least %d", best)
	}
}

func TestRecurringGC(t *testing.T) {
	// run has 100 ticks. The collector works in the first so many, and those
	// from from up to to are over the limit of 16.
	run := func(collecting, from, to int) []result.Tick {
		series := make([]result.Tick, 100)
		for tick := range series {
			series[tick].GC = tick < collecting
			if from <= tick && tick < to {
				series[tick].Total = 30
			}
		}
		return series
	}
	type runs = [][]result.Tick
	thrice := func(series []result.Tick) runs { return runs{series, series, series} }
	delayed := run(5, 0, 1)
	delayed[0].RunQueue = 20
	for _, c := range []struct {
		name  string
		noise result.Noise
		runs  runs
		want  bool
	}{
		{"in other ticks each time", quiet, runs{run(5, 0, 1), run(5, 1, 2), run(5, 2, 3)}, true},
		{"by a chance of 0.09 cubed", quiet, thrice(run(9, 0, 1)), true},
		{"by a chance of 0.11 cubed", quiet, thrice(run(11, 0, 1)), false},
		{"among many other slow ticks", quiet, thrice(run(5, 4, 24)), false},
		{"no quorum", quiet, runs{run(5, 0, 5), run(5, 0, 5)}, false},
		{"a short replay makes no quorum", quiet, runs{run(5, 0, 5), run(5, 0, 5), run(5, 0, 5)[:50]}, false},
		{"nor does it clear them", quiet, append(thrice(run(5, 0, 5)), run(5, 0, 0)[:50]), true},
		{"one run without", quiet, append(thrice(run(5, 0, 5)), run(5, 50, 51)), false},
		{"explained by the wait for a core", quiet, thrice(delayed), false},
		{"always collecting, one tick in 20 over", quiet, thrice(run(100, 0, 5)), true},
		{"always collecting, fewer over", quiet, thrice(run(100, 0, 4)), false},
		{"always collecting, contended", contended, thrice(run(100, 0, 5)), false},
	} {
		if got := EvidenceOf(resultOf(c.noise, c.runs...), Tick).RecurringGC(16); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestReplaysEndWhenEstimatesTurnLoose(t *testing.T) {
	all := func(ticks int, time, waited int64) []result.Tick {
		return slices.Repeat([]result.Tick{{Total: time, RunQueue: waited, Depth: 1}}, ticks)
	}
	res := &result.Result{Series: all(200, 60, 60), Ticks: 200, Noise: contended, Settings: result.Settings{Ticks: 200}}
	for len(res.Replays) < 20 {
		f := Budget{Quantity: Tick, Limit: 16}.judge(res, EvidenceOf(res, Tick), 60)
		if f.replayTicks == 0 {
			if f.verdict != result.Inconclusive {
				t.Errorf("got %+v from two tight estimates", f)
			}
			return
		}
		estimate := result.Column{Name: "estimate.tick", Values: slices.Repeat([]int64{30}, f.replayTicks)}
		res.Replays = append(res.Replays, result.Replay{Series: all(f.replayTicks, 60, 60), Columns: []result.Column{estimate}, Noise: contended, Loose: len(res.Replays) >= 2})
	}
	t.Error("it still asks for replays")
}

package render

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

const (
	µs = int64(time.Microsecond)
	ms = int64(time.Millisecond)

	heavyFrame = 312
)

// synthetic makes up a run on two workers. If it is long enough, it has a heavy
// frame and a collection.
func synthetic(ticks, depth int) *result.Result {
	r := &result.Result{
		Workload: "duel", Verdict: result.Pass, Reason: "no tick over 16.6 ms", Ticks: ticks,
		FinalChecksum: "9f2c41d07be35a68", Abilities: []string{"tasks", "parts", "zones"},
		Tasks: []result.Task{
			{Name: "input", Critical: 1, CriticalTime: 160_000}, {Name: "animation", After: []string{"input"}, Critical: 0.98, CriticalTime: 5_000_000},
			{Name: "particles", After: []string{"input"}, Critical: 0.02},
			{Name: "hits", After: []string{"animation", "particles"}, Exclusive: []string{"world"}, Critical: 1},
		},
		Parts: []result.Part{{Name: "world"}, {Name: "sparks", Cosmetic: true}},
		Zones: []result.Zone{{Name: "skinning", Time: flat(2 * ms)}},
		Noise: result.Noise{Known: true, RunQueue: 0.002},
		Settings: result.Settings{
			Source: "duel", Seed: 1, Players: 2, InputSize: 8, Ticks: ticks, Rollback: depth, Rate: 60,
			Budget: 16600 * µs, Workers: 2, Pause: "replay", Params: []result.Setting{{Name: "sparks", Value: "4096"}},
		},
		Build:   result.Build{Program: "rbbench", Version: "v0.1.0", Go: "go1.26.0", Commit: "77148fc"},
		Machine: result.Machine{OS: "linux", Arch: "amd64", CPU: "Example CPU", Cores: 2},
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
	}
	for i, cost := range []int64{20 * µs, 600 * µs, 450 * µs, 150 * µs} {
		t := &r.Tasks[i]
		t.When, t.Chunks, t.Time = "every", 1, flat(cost*int64(depth+1))
	}
	for i, size := range []int64{768 << 10, 256 << 10} {
		p := &r.Parts[i]
		p.Bytes, p.Restore, p.Save = flat(size), flat(size/8*int64(min(depth, 1))), flat(size/12*int64(depth+1))
	}

	random := rand.New(rand.NewPCG(1, 2))
	for n := range ticks {
		t, d := syntheticTick(random, n, min(n, depth))
		r.Series = append(r.Series, t)
		r.Rollbacks, r.ResimulatedFrames = r.Rollbacks+min(t.Depth, 1), r.ResimulatedFrames+t.Depth
		if n%50 == 0 || t.Total > r.Settings.Budget {
			r.Details = append(r.Details, d)
		}
	}
	summarize := func(m metric) result.Stats {
		var values []int64
		for i := range r.Series {
			values = append(values, m(&r.Series[i]))
		}
		return result.Summarize(values)
	}
	r.Tick, r.Restore, r.CriticalPath = summarize(total), summarize(restore), summarize(criticalPath)
	r.Resimulation, r.Save, r.Render = summarize(layers[1].time), summarize(layers[2].time), summarize(layers[3].time)
	r.SnapshotBytes = summarize(func(t *result.Tick) int64 { return t.SnapshotBytes })
	if ticks > 500 && depth == 7 {
		addIncidents(r)
	}
	return r
}

func flat(v int64) result.Stats { return result.Summarize([]int64{v}) }

func syntheticTick(random *rand.Rand, n, depth int) (result.Tick, result.Detail) {
	t := result.Tick{Depth: depth, SnapshotBytes: 1 << 20, GC: n%90 == 0}
	d := result.Detail{Tick: n}
	about := func(ns int64) int64 { return ns + random.Int64N(ns/4) }
	add := func(phase result.Phase, frame int, sum *int64, spans ...result.Span) {
		step := result.Step{Phase: phase, Frame: frame, Start: t.Total}
		for _, s := range spans {
			t.Work += s.End - s.Start
			if s.Critical {
				t.CriticalPath += (s.End - s.Start) * 9 / 10
			}
			s.Start, s.End = s.Start+step.Start, s.End+step.Start
			step.Spans, step.End = append(step.Spans, s), max(step.End, s.End)
		}
		*sum, t.Total, d.Steps = *sum+step.End-step.Start, step.End, append(d.Steps, step)
	}
	if depth > 0 {
		end := about(95 * µs)
		add(result.PhaseRestore, n-depth, &t.Restore, result.Span{End: end, Critical: true},
			result.Span{Index: 1, Worker: 1, End: end / 3}, result.Span{Index: 2, Start: end, End: end + 9*µs, Critical: true})
	}
	for frame := n - depth; frame <= n; frame++ {
		phase, sum := result.PhaseResimulate, &t.Resimulation
		if frame == n {
			phase, sum = result.PhaseRender, &t.Render
		}
		a, b := about(600*µs), about(450*µs)
		if frame == heavyFrame {
			b += 13400 * µs
		} else if n == 450 && frame == n {
			a += 10 * ms
		}
		d.Zones = append(d.Zones, result.Span{Start: t.Total + 100*µs, End: t.Total + 350*µs})
		add(phase, frame, sum, result.Span{End: 20 * µs, Critical: true},
			result.Span{Index: 1, Start: 20 * µs, End: a, Critical: a >= b},
			result.Span{Index: 2, Worker: 1, Start: 22 * µs, End: b, Critical: a < b},
			result.Span{Index: 3, Start: max(a, b), End: max(a, b) + about(150*µs), Critical: true})
		add(result.PhaseSave, frame+1, &t.Save, result.Span{End: about(60 * µs), Critical: true}, result.Span{Index: 1, Worker: 1, End: 25 * µs})
	}
	return t, d
}

func addIncidents(r *result.Result) {
	const pkg = "example.com/games/duel."
	heavy := []int{312, 313, 314, 315, 316, 317, 318, 319}
	r.Verdict, r.Reason, r.TicksOverBudget = result.Fail, "9 ticks over 16.6 ms, from 2 incidents", 9
	r.Incidents = []result.Incident{{
		Frame: new(heavyFrame), Ticks: heavy, Tick: 312, Worst: r.Tick.Max, Excess: 13400 * µs,
		Cause: result.CauseCode, Evidence: "the tick is as slow when looped", Phase: result.PhaseRender, Task: "particles",
		Function: pkg + "(*emitter).spawn", File: "/src/duel/emitter.go", Line: 88,
		Stack: []string{pkg + "(*game).particles", pkg + "(*emitter).burst", pkg + "(*emitter).spawn"},
		Costs: []result.Cost{
			{Function: pkg + "(*emitter).spawn", File: "/src/duel/emitter.go", Line: 88, Time: 11 * ms},
			{Function: pkg + "sin", File: "/src/duel/fixed.go", Line: 31, Time: 2 * ms},
		},
		Loop:       &result.Loop{Iterations: 90, Median: 20 * ms, OrdinaryTick: new(300), OrdinaryMedian: 7 * ms, Firm: true},
		CPUProfile: "profiles/tick-312.cpu.pprof", WallProfile: "profiles/tick-312.wall.pprof",
	}, {
		Ticks: []int{450}, Tick: 450, Worst: r.Series[450].Total, Excess: 10 * ms,
		Cause: result.CauseGC, Evidence: "a collection ran in the tick, here and in 2 replays",
		Costs: []result.Cost{{Function: pkg + "newContact", File: "/src/duel/hits.go", Line: 12, Bytes: 3 << 20}},
	}}
	r.Checks = []result.Check{{Name: "tick.max", Unit: "ns", Limit: r.Settings.Budget, Measured: r.Tick.Max, Verdict: result.Fail, Reason: "it came back in 2 replays"}}
	replay := result.Replay{Ticks: 451, Tick: r.Tick, Over: append(slices.Clone(heavy), 450), Noise: r.Noise}
	r.Replays = []result.Replay{replay, replay}
}

// compared makes up a run that is within budget, but slower than its base.
func compared() *result.Result {
	r := synthetic(120, 7)
	r.Scenario, r.Verdict, r.Reason = "ranked", result.Fail, "the tick is 5.2% slower than in origin/main"
	r.Checks = []result.Check{{Name: "tick.max", Unit: "ns", Limit: r.Settings.Budget, Measured: r.Tick.Max, Verdict: result.Pass}}
	const spawn = "example.com/games/duel.(*emitter).spawn"
	r.Comparison = &result.Comparison{
		Verdict: result.Fail, Reason: r.Reason, Threshold: 0.03, Change: 0.052, Low: 0.041, High: 0.063,
		Changes: []result.Change{
			{Name: "tick", Base: 7000 * µs, Head: 7364 * µs, Change: 0.052, Low: 0.041, High: 0.063},
			{Name: "restore", Base: 115 * µs, Head: 116 * µs, Change: 0.008, Low: -0.02, High: 0.036},
			{Name: "save", Base: 540 * µs, Head: 538 * µs, Change: -0.004, Low: -0.015, High: 0.007},
			{Name: "task.input", Base: 2 * µs, Head: 3 * µs, Change: 0.5, Low: -0.05, High: 1.4},
			{Name: "task.animation", Base: 4800 * µs, Head: 4810 * µs, Change: 0.002, Low: -0.006, High: 0.01},
			{Name: "task.particles", Base: 3600 * µs, Head: 3960 * µs, Change: 0.1, Low: 0.085, High: 0.115},
			{Name: "task.hits", Base: 1200 * µs, Head: 1180 * µs, Change: -0.017, Low: -0.03, High: -0.004},
			{Name: "task.wind", Head: 40 * µs},
		},
		Spikes: []result.Spike{{Ticks: []int{40, 41, 42}, Tick: 41, Base: 7 * ms, Head: 11 * ms}},
		Task:   "particles", Function: spawn, File: "/src/duel/emitter.go", Line: 88, DiffProfile: "profiles/base-diff.pb.gz",
		Costs:   []result.Cost{{Function: spawn, File: "/src/duel/emitter.go", Line: 88, Time: 340 * µs}},
		Elapsed: 8400 * ms, Base: "origin/main", BaseBuild: r.Build, BaseChecksum: "00000000deadbeef",
	}
	for i := range int64(6) {
		r.Comparison.Pairs = append(r.Comparison.Pairs, result.Pair{Base: 7000*µs + i*µs, Head: 7364*µs + i*µs, Change: 0.052})
	}
	return r
}

// hostile holds what could break out of HTML, a script, a shell or a terminal.
const hostile = "</script><img src=x onerror=alert(1)>'\"&\x1b[2J\u202e 波動拳 удар"

// examples are the shapes of result that every output must cope with.
var examples = map[string]func() *result.Result{
	"fail":     func() *result.Result { return synthetic(600, 7) },
	"one-tick": func() *result.Result { return synthetic(1, 7) },
	"zero":     func() *result.Result { return &result.Result{} },
	"depth-0": func() *result.Result {
		r := synthetic(120, 0)
		r.Reason, r.Settings.Budget = "no budget was set", 0
		r.Slowest = &result.Incident{Tick: 50, Worst: r.Tick.Max, Function: "a/b.step", Costs: []result.Cost{
			{Function: "a/b.step", File: `C:\src\b.go`, Line: 4, Time: 600 * µs}, {Function: "a/b.pool[a/c.T].get", Time: 40 * µs},
		}}
		return r
	},
	"compared":       compared,
	"networked":      peers,
	"client":         client,
	"hostile-client": hostileClient,
	"empty-network": func() *result.Result {
		return &result.Result{Ticks: 1, Series: make([]result.Tick, 1), Network: &result.Network{Forced: &result.Forced{}, Client: &result.Client{}}, Effects: &result.Effects{}}
	},
	"verified":         verified,
	"desynced":         desynced,
	"hostile-desynced": hostileDesync,
	"hostile-compared": func() *result.Result {
		r := compared()
		c := r.Comparison
		for _, s := range []*string{
			&r.Scenario, &r.Workload, &r.Reason, &r.Machine.CPU, &c.Reason, &c.Task, &c.Function, &c.File, &c.DiffProfile,
			&c.Base, &c.BaseChecksum, &c.BaseBuild.Program, &c.Changes[1].Name, &c.Costs[0].Function,
		} {
			*s = hostile
		}
		return r
	},
	"empty-comparison": func() *result.Result { return &result.Result{Comparison: &result.Comparison{}} },
	"crash": func() *result.Result {
		r := synthetic(0, 7)
		r.Verdict, r.Reason, r.FinalChecksum, r.Settings.Ticks = result.Fail, "the game panicked", "", 600
		r.Crash = &result.Crash{
			Kind: "panic", Phase: result.PhaseSave, Task: "world", Message: "index out of range [4] with length 4",
			Stack: "goroutine 7 [running]:\nduel.(*world).save(...)\n\t/src/duel/world.go:40 +0x1d\n",
		}
		return r
	},
	"troubled": func() *result.Result {
		r := synthetic(600, 7)
		r.Verdict, r.Reason = result.Inconclusive, "the machine was too busy to tell"
		r.Settings.Budget, r.Settings.FirstFrame, r.Settings.Ticks = 5*ms, -123, 1200
		r.Interrupted, r.Noise = true, result.Noise{Known: true, RunQueue: 0.31, Steal: 0.02, Contended: true}
		r.Desync = &result.Desync{Frame: 40, StraightChecksum: "00000000deadbeef"}
		r.Trends = []result.Trend{{Metric: "snapshot_bytes", From: 1 << 20, To: 3 << 20, Task: "sparks"}}
		r.Notices = []string{"the recording has 4 players, and the game 2"}
		r.Checks[0].Verdict, r.Checks[0].Reason = result.Inconclusive, "the replays disagree"
		r.Incidents[0].Loop.Firm, r.Incidents[0].LastFrame = false, new(314)
		r.Incidents[1] = result.Incident{Ticks: []int{3, 9, 10, 20, 30, 40, 41}, Tick: 20, Worst: 8 * ms, Cause: result.CauseSustained, Task: "animation", Costs: r.Incidents[0].Costs}
		for tick := 100; tick < 105; tick++ {
			r.Incidents = append(r.Incidents, result.Incident{Ticks: []int{tick}, Tick: tick, Worst: 9 * ms, Excess: 2 * ms, Cause: result.CauseMachine, Evidence: "it did not come back"})
		}
		return r
	},
	"hostile": func() *result.Result {
		r := synthetic(600, 7)
		in := &r.Incidents[0]
		r.Crash, r.Notices = &result.Crash{}, []string{hostile}
		r.Observations = []result.Observation{{Name: hostile}}
		for _, s := range []*string{
			&r.Workload, &r.Reason, &r.Tasks[1].Name, &r.Tasks[3].Exclusive[0], &r.Parts[0].Name, &r.Zones[0].Name, &r.Abilities[0],
			&in.Task, &in.Function, &in.File, &in.Evidence, &in.Stack[0], &in.CPUProfile, &r.Incidents[1].Costs[0].Function,
			&r.Crash.Message, &r.Crash.Stack, &r.Checks[0].Name, &r.Build.Program, &r.Settings.Params[0].Value,
		} {
			*s = hostile
		}
		return r
	},
}

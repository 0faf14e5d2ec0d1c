package diagnose

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// A JIT makes the first ticks slow in a way that timings alone take for several spikes and
// rises, which would claim any real one among them. So those ticks are set aside first,
// and the rest is studied as if they had been warm.

const (
	// A cold start begins within coldGapSeconds of play, and ends with a calm stretch as
	// long. .NET can be slower in its second tier than in its first.
	coldGapSeconds = 0.5
	// longestColdSeconds bounds the replays of a game that is over its budget throughout.
	longestColdSeconds = 5
)

// coldStart returns the JIT's case, or nil, and the match without what the JIT added.
func coldStart(ctx context.Context, m job.Measured) (*analysis.Case, job.Measured, error) {
	end := coldUntil(m.Figures)
	if !m.JIT || m.Process.Game.WarmUp > 0 || end == 0 {
		return nil, m, nil
	}
	m.Notes.Stage("playing the first ticks cold and warm", 0)
	warm, err := playWarm(ctx, m, end)
	if err != nil {
		return nil, m, err
	}
	// One run has each step only once, and a busy machine delays many.
	if analysis.Contended(m.Figures) {
		again, err := playWarm(ctx, m, end)
		if err != nil {
			return nil, m, err
		}
		warm = warm.Folded(again)
	}
	var fresh superpause.Capture
	p := newProfiler(m, nil)
	if _, err := p.profileFresh(ctx, superpause.FineCPU, 0, end-1, &fresh); err != nil {
		return nil, m, err
	}
	spent, err := readColdTimes(fresh, m.Figures.Settings.FrameOf(0))
	if err != nil {
		return nil, m, err
	}
	c, eased := coldCase(m, warm, spent)
	if c == nil {
		return nil, m, nil
	}
	profiled := &profiledCase{Case: c}
	culprit := blame(only(fresh, inJIT), nil)
	if float64(culprit.Excess) < majority*culprit.Totals.Excess { // it is spread over the game
		culprit = superpause.Culprit{Costs: culprit.Costs, Totals: culprit.Totals, Firm: true}
	}
	profiled.name(culprit, c.Excess)
	c.Loop.Sampler, c.Loop.Iterations = fresh.Sampler(), 1
	NoteHints(m.Notes, &fresh, &fresh)
	c.CPUProfile, err = m.Profiles.Write("cold-start-cpu", fresh.Profile)
	return c, eased, err
}

// coldUntil returns the end of the slow ticks with which a match begins, or 0 if it begins
// with none that came back.
func coldUntil(res *result.Result) (end int) {
	s, evidence, confirmed := res.Settings, budget.EvidenceOf(res, budget.Tick), 0
	gap := max(s.Rollback+1, int(s.Rate*coldGapSeconds))
	for tick := 0; tick < min(len(res.Series), confirmed+gap, int(s.Rate*longestColdSeconds)); tick++ {
		if res.Series[tick].Total > s.Budget {
			end = tick + 1
		}
		if evidence.Best(tick) > s.Budget {
			confirmed = tick + 1
		}
	}
	if confirmed == 0 {
		return 0
	}
	return end
}

// playWarm times the ticks before end in a process that has played them before.
func playWarm(ctx context.Context, m job.Measured, end int) (*analysis.Steps, error) {
	dir, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer dir.Remove()
	o := m.Process
	o.Game.WarmUp, o.Log = end, filepath.Join(dir.Path, "warm.bin")
	if err := o.With(ctx, func(p *process.Session) error {
		_, err := p.Play(ctx, job.Timed(m.Figures.Settings, end))
		return err
	}); err != nil {
		return nil, err
	}
	run, err := analysis.Digest(o.Log, m.Layout)
	return &run.Steps, err
}

// coldTimes is what a profile of the first ticks shows.
type coldTimes struct {
	compiling, cold, collecting int64
	// jit is the JIT's time in all passes of each frame, which are as many as a tick has.
	jit map[int]int64
	// other is the time of each frame's first pass that is not the JIT's.
	other map[int]int64
}

func readColdTimes(c superpause.Capture, origin int) (coldTimes, error) {
	t := coldTimes{jit: map[int]int64{}, other: map[int]int64{}}
	p, err := profile.ParseData(c.Profile)
	if err != nil {
		return t, err
	}
	for _, s := range p.Sample {
		var byFrame map[int]int64
		switch {
		case s.HasLabel(runtimeLabel, compiling):
			t.compiling, byFrame = t.compiling+s.Value[1], t.jit
		case s.HasLabel(runtimeLabel, runningCold):
			t.cold, byFrame = t.cold+s.Value[1], t.jit
		case s.HasLabel("phase", string(result.PhaseRender)):
			byFrame = t.other
		}
		if s.HasLabel(runtimeLabel, collecting) {
			t.collecting += s.Value[1]
		}
		if frames := s.Label["frame"]; byFrame != nil && len(frames) > 0 {
			frame, _ := strconv.Atoi(frames[0]) // the sampler wrote it
			byFrame[frame-origin] += s.Value[1]
		}
	}
	return t, nil
}

// coldCase makes a case of the slow ticks that fit once they are warm.
func coldCase(m job.Measured, warm *analysis.Steps, spent coldTimes) (*analysis.Case, job.Measured) {
	limit, floor, warmFloor := m.Figures.Settings.Budget, m.Steps.Floor(), m.Steps.Folded(warm).Floor()
	evidence := budget.EvidenceOf(m.Figures, budget.Tick)
	// Where a runtime's code has no names, the warm run is all there is to go by.
	named := spent.compiling+spent.cold > 0
	c := &analysis.Case{Ordinary: -1}
	var eased []int
	var excess int64
	for tick := range warm.Floor() {
		saved := floor[tick] - warmFloor[tick]
		if named && (spent.hasOwnCost(warm, tick, saved, limit) || m.Figures.Series[tick].GC && spent.isCollection(warm, tick, saved, limit)) {
			continue
		}
		eased = append(eased, tick)
		// One that was over only once, and is hardly quicker when warm, is the machine's.
		wasCold := evidence.Best(tick) > limit || float64(saved) > ComesBack*float64(floor[tick])
		if measured := m.Figures.Series[tick].Total; measured > limit && warmFloor[tick] <= limit && wasCold {
			c.Ticks, c.Worst, excess = append(c.Ticks, tick), max(c.Worst, measured), excess+saved
			if floor[tick] > c.Weight {
				c.Tick, c.Weight, c.Rest = tick, floor[tick], warmFloor[tick]
			}
		}
	}
	c.Excess = c.Weight - c.Rest
	if float64(c.Excess) <= strayShare*float64(c.Weight) || named && float64(spent.compiling+spent.cold) < freshShare*float64(excess) {
		return nil, m
	}
	c.Cause = result.CauseFirstTime
	c.Evidence = fmt.Sprintf("the JIT's cold start: tick %d takes %s once its code is compiled", c.Tick, wording.Duration(c.Rest))
	if named {
		c.Evidence += "; " + jitShares(float64(spent.compiling), float64(spent.cold))
	}
	c.Evidence += "; play some ticks behind the loading screen, as `rbbench gate` does before it measures"
	m.Steps = m.Steps.FoldedAt(warm, eased)
	m.Figures = withTicksOf(m.Figures, m.Steps.Floor(), c.Ticks)
	return c, m
}

// hasOwnCost reports whether much of a tick's excess is a first-time cost of the game's
// own, such as a table that it builds. That is gone from the warm run too.
func (t coldTimes) hasOwnCost(warm *analysis.Steps, tick int, excess, limit int64) bool {
	return slices.ContainsFunc(slices.Collect(warm.All(tick)), func(s analysis.Step) bool {
		return s.Phase.Name() == result.PhaseRender && float64(t.other[s.Frame]-s.Time) > majority*float64(max(excess, limit))
	})
}

// isCollection reports whether the excess of a tick with a collection is the collector's.
// The warm run cannot tell, as it collects in other ticks. The profiled run may do that
// too, so its collecting counts wherever it fell.
func (t coldTimes) isCollection(warm *analysis.Steps, tick int, excess, limit int64) bool {
	var jit int64
	for s := range warm.All(tick) {
		jit = max(jit, t.jit[s.Frame])
	}
	return float64(jit) < freshShare*float64(excess) && float64(t.collecting) > freshShare*float64(max(excess, limit))
}

// withTicksOf returns the figures with other times for some ticks, in every run.
func withTicksOf(res *result.Result, times []int64, ticks []int) *result.Result {
	with := func(series []result.Tick) []result.Tick {
		series = slices.Clone(series)
		for _, tick := range ticks {
			if tick < len(series) {
				t := &series[tick]
				t.Total, t.RunQueue, t.Throttled, t.GC = min(times[tick], res.Settings.Budget), 0, 0, false
			}
		}
		return series
	}
	changed := *res
	changed.Series, changed.Replays, changed.TicksOverBudget = with(res.Series), slices.Clone(res.Replays), res.TicksOverBudget-len(ticks)
	for i, r := range changed.Replays {
		changed.Replays[i].Series = with(r.Series)
	}
	return &changed
}

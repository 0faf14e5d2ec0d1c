package budget

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// maxRuns is where replaying stops, the measured run included.
	maxRuns = 6
	// A game with mostTicksPercent of its ticks over budget is replayed at first
	// only through sampleTicks of them, which spares replaying a whole slow run.
	mostTicksPercent, sampleTicks = 95, 60
	// They go on, though, through any tick of outlierFactor times the usual there. That
	// is more than a machine's speed drifts by within a run, on most days.
	outlierFactor = 2
	// spikeTicks slow ticks in a row look like a heavy frame being resimulated.
	spikeTicks = 3
)

// Judgement is the verdict on a result's budgets.
type Judgement struct {
	Verdict result.Verdict
	Reason  string
	Checks  []result.Check

	// ReplayTicks, if above zero, asks for one more replay of that many ticks,
	// and CountAllocations for the allocs and alloc_bytes columns. Until they
	// are supplied, the checks that wait for them are inconclusive.
	ReplayTicks      int
	CountAllocations bool
}

// Judge applies budgets to the timings in res. It leaves aside crashes and
// desyncs. It is an error to budget for something that the game does not have,
// or to give it a verification or the result of [result.LoadSummary].
//
// What was not measured does not pass. A budget on something that never happened
// is inconclusive, and so is a run that ended early or never reached its depth.
// So is a time that lies too near its limit for a coarse clock to tell.
func Judge(res *result.Result, budgets []Budget) (Judgement, error) {
	if err := checkTimed(res); err != nil {
		return Judgement{}, err
	}
	j := Judgement{Verdict: result.Pass, Reason: "within " + wording.Count(len(budgets), "budget")}
	for _, b := range budgets {
		if err := b.check(res); err != nil {
			return Judgement{}, err
		}
		c := result.Check{Name: b.Name(), Unit: b.unit(), Limit: b.Limit, Verdict: result.Pass}
		e := EvidenceOf(res, b.Quantity)
		for i := range e.runs {
			// Delays could meet a small piece in a tick or two of each run, but not in many.
			e.runs[i].sparesSmall = b.stat() != "max" && b.stat() != "p99"
		}
		if len(e.runs) > 0 {
			c.Measured = b.of(res, e.runs[0].values)
			f := b.allowForClock(res, e, c.Measured, b.judge(res, e, c.Measured))
			c.Verdict, c.Reason, c.Estimate = f.verdict, f.reason, f.estimate
			j.ReplayTicks = max(j.ReplayTicks, f.replayTicks)
		} else if len(res.Series) > 0 && inGo(res) {
			c.Verdict, c.Reason, j.CountAllocations = result.Inconclusive, "allocations were not counted", true
		}
		// A breach stands, however little was measured.
		if why := b.unmeasured(res, e); why != "" && c.Verdict == result.Pass {
			c.Verdict, c.Reason = result.Inconclusive, "was not measured: "+why
		}
		j.Checks = append(j.Checks, c)
		if len(budgets) == 1 || c.Verdict == result.Fail && j.Verdict != result.Fail || c.Verdict == result.Inconclusive && j.Verdict == result.Pass {
			j.Verdict, j.Reason = c.Verdict, c.Name+" "+c.Reason
		}
	}
	if len(budgets) == 0 {
		j.Reason = "no budget is set"
	}
	if why := incomplete(res); why != "" && j.Verdict == result.Pass {
		j.Verdict, j.Reason = result.Inconclusive, why
	}
	return j, nil
}

// finding is the verdict on one budget.
type finding struct {
	verdict     result.Verdict
	reason      string
	estimate    int64 // if the verdict rests on one
	replayTicks int   // the length of a replay that could change the verdict
}

// judge goes by the measured times, and by estimates where a busy machine leaves those in doubt.
func (b Budget) judge(res *result.Result, e Evidence, measured int64) finding {
	var f finding
	f.verdict, f.reason, f.replayTicks = b.judgeMeasured(res, e, measured)
	if f.verdict != result.Inconclusive {
		return f
	}
	return b.judgeEstimates(res, e, measured, f)
}

// judgeMeasured returns a verdict, its reason, and the length of the replay that
// could change it.
func (b Budget) judgeMeasured(res *result.Result, e Evidence, measured int64) (result.Verdict, string, int) {
	if measured <= b.Limit {
		return result.Pass, fmt.Sprintf("is %s, within %s", b.format(measured), b.format(b.Limit)), 0
	}
	breach := fmt.Sprintf("is %s, over %s", b.format(measured), b.format(b.Limit))
	if b.unit() != "ns" {
		if b.format(measured) == b.format(b.Limit) {
			breach = fmt.Sprintf("is %d bytes, over %d", measured, b.Limit)
		}
		return result.Fail, breach, 0
	}
	replays := wording.Count(len(e.runs)-1, "replay")
	if low := b.of(res, e.low()); low > b.Limit {
		if e.contended() {
			replays += ", less what a busy machine can have added"
		}
		return result.Fail, fmt.Sprintf("%s, and came back at %s or more in %s", breach, b.format(low), replays), 0
	}
	for _, ticks := range []int{b.firstReplayTicks(e.runs[0]), e.ticks()} {
		if e.RunsTo(ticks) < Quorum {
			return result.Inconclusive, breach + ", and replays have not confirmed it", ticks
		}
	}
	whole := e.runsTo(e.ticks())
	everyRun := !slices.ContainsFunc(whole, func(r timedRun) bool { return b.of(res, byTick(len(r.values), r.net)) <= b.Limit })
	if everyRun && e.RecurringGC(b.Limit) {
		return result.Fail, fmt.Sprintf("%s, and garbage collection took it over again in %s", breach, replays), 0
	}
	var doubt string
	switch high := b.of(res, e.High()); {
	case e.throttledOver(b.Limit) && (high > b.Limit || e.contended() && e.recurringGC(b.Limit, timedRun.raw)):
		doubt = fmt.Sprintf("%s, so %s could not tell: %s", wording.Throttled(res.Machine.CPUQuota), replays, wording.QuotaCure)
	case e.contended() && (high > b.Limit || e.recurringGC(b.Limit, timedRun.raw)):
		doubt = fmt.Sprintf("the machine was too busy to tell in %s (%s): run it again on a quieter one", replays, e.describeLoad())
	case high > b.Limit:
		doubt = fmt.Sprintf("it came back in only some of %s: the game is on the edge of this budget", replays)
	case everyRun:
		doubt = fmt.Sprintf("each of %s was over too, but in other ticks: look for a timer in the game, or a machine that stalls", replays)
	default:
		return result.Pass, fmt.Sprintf("was %s, which did not come back in %s: within %s", b.format(measured), replays, b.format(b.Limit)), 0
	}
	if len(whole) >= maxRuns {
		return result.Inconclusive, breach + ", but " + doubt, 0
	}
	return result.Inconclusive, breach + ", but " + doubt, e.ticks()
}

// firstReplayTicks is the length of the first replays, which stop as soon as they
// could confirm the breach. Only whole runs can clear one, though, since what a
// timer or the collector causes moves from run to run.
func (b Budget) firstReplayTicks(measured timedRun) int {
	all := len(measured.values)
	var over []int
	spike := false
	for tick, value := range measured.values {
		if value > b.Limit {
			over = append(over, tick)
			spike = spike || len(over) >= spikeTicks && over[len(over)-spikeTicks] == tick-spikeTicks+1
		}
	}
	switch {
	case b.stat() != "max":
		return all
	case len(over) >= max(sampleTicks, all*mostTicksPercent/100):
		return max(over[sampleTicks-1], b.lastOutlier(measured, over[:sampleTicks])) + 1
	case spike && !slices.ContainsFunc(over, measured.collecting):
		return over[len(over)-1] + 1
	}
	return all
}

// lastOutlier is the last tick that is far slower than a sample of slow ones, or 0.
// It has a cause of its own, which only replays can show.
func (b Budget) lastOutlier(measured timedRun, sample []int) int {
	usual := result.Summarize(byTick(len(sample), func(i int) int64 { return measured.values[sample[i]] })).P50
	last := 0
	for tick := range measured.values {
		if float64(measured.net(tick)) >= outlierFactor*float64(usual) {
			last = tick
		}
	}
	return last
}

func (e Evidence) describeLoad() string {
	var worst result.Noise
	for _, r := range e.runs {
		worst.RunQueue, worst.Steal = max(worst.RunQueue, r.noise.RunQueue), max(worst.Steal, r.noise.Steal)
	}
	return fmt.Sprintf("run-queue delay up to %.0f%% of the time, steal up to %.0f%%", 100*worst.RunQueue, 100*worst.Steal)
}

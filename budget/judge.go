package budget

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// maxRuns is where retrying stops, the measured run included.
const maxRuns = 6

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
// desyncs. It is an error to budget for something that the game does not have.
func Judge(res *result.Result, budgets []Budget) (Judgement, error) {
	j := Judgement{Verdict: result.Pass, Reason: "within " + wording.Count(len(budgets), "budget")}
	for _, b := range budgets {
		if err := b.check(res); err != nil {
			return Judgement{}, err
		}
		c := result.Check{Name: b.Name(), Unit: b.unit(), Limit: b.Limit}
		q := EvidenceOf(res, b.Quantity)
		if len(q.runs) == 0 {
			c.Verdict, c.Reason, j.CountAllocations = result.Inconclusive, "allocations were not counted", true
		} else {
			var replay int
			c.Measured = b.of(res, q.runs[0].Values)
			c.Verdict, c.Reason, replay = b.judge(res, q, c.Measured)
			j.ReplayTicks = max(j.ReplayTicks, replay)
		}
		j.Checks = append(j.Checks, c)
		if len(budgets) == 1 || c.Verdict == result.Fail && j.Verdict != result.Fail || c.Verdict == result.Inconclusive && j.Verdict == result.Pass {
			j.Verdict, j.Reason = c.Verdict, c.Name+" "+c.Reason
		}
	}
	if len(budgets) == 0 {
		j.Reason = "no budget is set"
	}
	return j, nil
}

// judge returns the verdict on one budget, and the length of the replay that
// could change it.
func (b Budget) judge(res *result.Result, q Evidence, measured int64) (result.Verdict, string, int) {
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
	replays := wording.Count(len(q.runs)-1, "replay")
	if low := b.of(res, q.low()); low > b.Limit {
		return result.Fail, fmt.Sprintf("%s, and came back at %s or more in %s", breach, b.format(low), replays), 0
	}
	glance, reach := b.glance(q.runs[0]), len(q.runs[0].Values)
	if q.RunsTo(glance) < Quorum {
		return result.Inconclusive, breach + ", and replays have not confirmed it", glance
	}
	if q.RunsTo(reach) < Quorum {
		return result.Inconclusive, breach + ", and replays have not confirmed it", reach
	}
	everyRun := b.inEveryRun(res, q, reach)
	if everyRun && q.RecurringGC(b.Limit) {
		return result.Fail, fmt.Sprintf("%s, and garbage collection took it over again in %s", breach, replays), 0
	}
	contended := slices.ContainsFunc(q.runs, func(r timedRun) bool { return r.Noise.Contended })
	var doubt string
	switch high := b.of(res, q.High()); {
	case contended && (high > b.Limit || q.suspectedGC(b.Limit)):
		doubt = fmt.Sprintf("the machine was too busy to tell in %s (%s): run it again on a quieter one", replays, load(q))
	case high > b.Limit:
		doubt = fmt.Sprintf("it came back in only some of %s: the game is on the edge of this budget", replays)
	case everyRun:
		doubt = fmt.Sprintf("each of %s was over too, but in other ticks: look for a timer in the game, or a machine that stalls", replays)
	default:
		return result.Pass, fmt.Sprintf("was %s, which did not come back in %s: within %s", b.format(measured), replays, b.format(b.Limit)), 0
	}
	if q.RunsTo(reach) >= maxRuns {
		reach = 0
	}
	return result.Inconclusive, breach + ", but " + doubt, reach
}

// glance is the length of the first replays. If nearly every tick is over, the
// first of them may prove it; and a spike, which slows ticks in a row, needs
// no more than the last one. Only whole runs can clear a breach, though, since
// what a timer or the collector causes moves from run to run.
func (b Budget) glance(measured timedRun) int {
	const enough = 60
	all := len(measured.Values)
	var over []int
	spike := false
	for tick, value := range measured.Values {
		if value > b.Limit {
			spike = spike || len(over) > 1 && over[len(over)-2] == tick-2
			over = append(over, tick)
		}
	}
	switch {
	case b.stat() != "max":
		return all
	case len(over) >= max(enough, all*95/100):
		return over[enough-1] + 1
	case spike && !slices.ContainsFunc(over, measured.collecting):
		return over[len(over)-1] + 1
	}
	return all
}

// inEveryRun reports whether each run that reaches so far breaks the
// budget without excuse.
func (b Budget) inEveryRun(res *result.Result, q Evidence, reach int) bool {
	for _, r := range q.runs {
		values := make([]int64, len(r.Values))
		for tick := range values {
			values[tick] = r.unexcused(tick)
		}
		if len(values) >= reach && b.of(res, values) <= b.Limit {
			return false
		}
	}
	return true
}

func load(q Evidence) string {
	var worst result.Noise
	for _, r := range q.runs {
		worst.RunQueue, worst.Steal = max(worst.RunQueue, r.Noise.RunQueue), max(worst.Steal, r.Noise.Steal)
	}
	return fmt.Sprintf("run-queue delay up to %.0f%% of the time, steal up to %.0f%%", 100*worst.RunQueue, 100*worst.Steal)
}

package diagnose

import (
	"slices"
	"strconv"
	"sync"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// Profiles disagree with timings by tens of percent, so each of these shares
// asks for a clear margin.
const (
	// majority is the share of an excess that one kind of cost must hold to be
	// taken for its cause.
	majority = 0.5
	// collectorLead is how many times the game's own work the collector's must
	// be. A heavy frame allocates, and so brings some collecting with it.
	collectorLead = 2
	// collectorWait is the weight of a wait for the collector. The same
	// collection also shows as processor time.
	collectorWait = 0.5
	// wokenShare is the least that the game's own threads must work, as a share
	// of the wait, to be what is waited for. It is low, since on a busy machine
	// they spend most of that wait queueing for a core.
	wokenShare = 0.1
	// A kind of cost that is under strayShare of the excess is a few stray samples.
	strayShare = 0.15
	// A step has handed its work over if goroutines that it started do forkedShare of it.
	forkedShare = 0.8
	// A cause is clear if it holds with every kind of cost off by so many standard errors at once.
	clearErrors = 2
)

// The machine's drift between two loops is read from leastAlike steps or more.
const leastAlike = 3

// profiledCase is an incident with the profiles that have been taken of it.
type profiledCase struct {
	*analysis.Case
	slow, ordinary *looped // the latter is empty if there is no ordinary tick
	heap           superpause.Capture
	origin         int // the frame of tick 0, as profiles label it
	// alike are the places of the steps that took as long in both ticks when they
	// were measured.
	alike     []int
	unnamed   bool // its Function is only an offset
	delegated bool // its Function runs on the game's own threads
}

// reference is the loop that has the usual steps.
func (c *profiledCase) reference() *looped {
	if c.Ordinary == c.Tick {
		return c.slow
	}
	return c.ordinary
}

// drift is how much slower the machine ran in the slow tick's loop than in the
// ordinary tick's. Left in, it would make all the game's work look like excess.
func (c *profiledCase) drift() float64 {
	if len(c.alike) < leastAlike || c.ordinary.steps == nil {
		return 1
	}
	ratios := make([]float64, len(c.alike))
	for i, step := range c.alike {
		ratios[i] = float64(max(1, c.slow.steps[step])) / float64(max(1, c.ordinary.steps[step]))
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

// only is a view of the samples of c that keep accepts.
func only(c superpause.Capture, keep func(superpause.Sample) bool) *superpause.Capture {
	c.Keep = keep
	return &c
}

// blame compares two captures of one kind, which Add has checked. So the only
// error is that no function is to blame, and the totals hold even then.
func blame(slow, ordinary *superpause.Capture) superpause.Culprit {
	culprit, _ := superpause.Blame(slow, ordinary)
	return culprit
}

// loopExcess is how much longer the heavy steps took in the loop than the usual ones.
func (c *profiledCase) loopExcess() (excess float64) {
	for _, step := range c.Heavy {
		excess += float64(c.slow.steps[step.Index])
	}
	for _, step := range c.Usual {
		excess -= float64(c.reference().steps[step.Index]) * c.drift() * float64(len(c.Heavy)) / float64(len(c.Usual))
	}
	return excess
}

// unsampled reports whether the game's processor time is out of sight.
func (c *profiledCase) unsampled() bool { return c.slow.cpu.Unsampled() }

// inStep accepts the samples of the engine's calls into the game, and offStep
// those of the game's own threads and the collector's.
func inStep(s superpause.Sample) bool  { return s.Label("phase") != "" }
func offStep(s superpause.Sample) bool { return !inStep(s) }

func (c *profiledCase) in(steps []analysis.Step) func(superpause.Sample) bool {
	return func(s superpause.Sample) bool {
		return slices.ContainsFunc(steps, func(step analysis.Step) bool {
			return s.Label("phase") == string(step.Phase.Name()) && s.Label("frame") == strconv.Itoa(c.origin+step.Frame)
		})
	}
}

// views returns the heavy steps of a CPU profile alone, and as many usual ones. That
// leaves out the rest of the tick's work, and any other spike in it.
func (c *profiledCase) views(cpu superpause.Capture) (heavy, usual *superpause.Capture) {
	if len(c.Heavy) == 0 {
		return only(cpu, inStep), only(c.ordinary.cpu, inStep)
	}
	usual = only(c.reference().cpu, c.in(c.Usual))
	usual.Iterations *= float64(len(c.Usual)) / float64(len(c.Heavy)) / c.drift()
	return only(cpu, c.in(c.Heavy)), usual
}

func (c *profiledCase) computing(cpu superpause.Capture) superpause.Culprit {
	return blame(c.views(cpu))
}

func (c *profiledCase) waiting(wall superpause.Capture, keep func(superpause.Sample) bool) superpause.Culprit {
	return blame(only(wall, keep), only(c.ordinary.wall, keep))
}

// work is the part of an excess that is the game's own computing.
func work(t superpause.Totals) float64 { return t.Excess - t.Collecting - t.SystemCalls }

// blocked accepts the samples of the tick's own waits, other than for the collector.
func blocked(s superpause.Sample) bool { return s.Blocked() && !s.Beside() && !s.Collecting() }

// finding is what an excess consists of, and who caused it.
type finding struct {
	cause result.Cause
	superpause.Culprit
	// waits is the tick's waiting. It is the Culprit's too, unless the tick waits for
	// the game's own threads to do its work.
	waits superpause.Culprit
	// beside is the work on the game's other threads.
	beside    superpause.Culprit
	delegated bool
	// collecting is the collector's share of the excess, and sampled all of the
	// excess that the profiles show.
	collecting, sampled float64
	// clear says that the cause would be the same however chance had moved the samples.
	clear bool
	// slow and usual are the samples that Culprit was found in.
	slow, usual *superpause.Capture
}

// parts are the kinds of cost in an excess.
type parts [4]float64

// The indexes of parts.
const (
	computingPart = iota // in the tick's own calls
	helpingPart          // on the game's own threads
	waitingPart
	collectingPart
)

// mostOf is the kind of cost that an excess is put down to, as an index into parts.
// onLock and woken are asked only if it depends on them.
func (c *profiledCase) mostOf(p parts, onLock func() bool, woken func() float64) int {
	least, elsewhere := strayShare*float64(c.Excess), max(p[waitingPart], p[helpingPart])
	switch {
	case c.unsampled() && p[waitingPart] < majority*float64(c.Excess):
	// Waiting and collecting are known for the whole tick only, so they may
	// belong to another spike in it.
	case len(c.Heavy) > 0 && p[computingPart] >= majority*max(c.loopExcess(), float64(c.Excess)):
	case p[collectingPart] > collectorLead*p[computingPart] && p[collectingPart] > max(elsewhere, least):
		return collectingPart
	case p[computingPart] >= majority*elsewhere || elsewhere <= least:
	case (p[helpingPart] > majority*p[waitingPart] || woken() > wokenShare*p[waitingPart]) && !onLock():
		return helpingPart
	case p[waitingPart] > least:
		return waitingPart
	}
	return computingPart
}

// agreeWithin reports whether decide gives one answer for p, and with each part off
// by clearErrors times its error, either way.
func (p parts) agreeWithin(errors parts, decide func(parts) int) bool {
	answer := decide(p)
	for signs := range 1 << len(p) {
		moved := p
		for i := range moved {
			moved[i] += clearErrors * errors[i] * float64(signs>>i&1*2-1)
		}
		if decide(moved) != answer {
			return false
		}
	}
	return true
}

// weigh says what the excess in some samples consists of.
func (c *profiledCase) weigh(cpu, wall superpause.Capture) finding {
	heavy, usual := c.views(cpu)
	tasks := blame(heavy, usual)
	ownThreads := blame(only(cpu, offStep), only(c.ordinary.cpu, offStep))
	f := finding{cause: result.CauseCode, Culprit: tasks, waits: c.waiting(wall, blocked), beside: ownThreads, slow: heavy, usual: usual}
	forCollector := c.waiting(wall, superpause.Sample.Collecting).Totals
	p := parts{
		computingPart: work(tasks.Totals), helpingPart: work(ownThreads.Totals), waitingPart: f.waits.Totals.Excess,
		collectingPart: tasks.Totals.Collecting + ownThreads.Totals.Collecting + collectorWait*forCollector.Excess,
	}
	errors := parts{
		computingPart: tasks.Totals.Error, helpingPart: ownThreads.Totals.Error,
		waitingPart:    max(f.waits.Totals.Error, float64(wallPeriod)/max(1, wall.Iterations)/clearErrors), // it may have had no sample yet
		collectingPart: ownThreads.Totals.Error + collectorWait*forCollector.Error,
	}
	f.sampled = max(0, tasks.Totals.Excess) + max(0, p[waitingPart])
	f.collecting = max(0, p[collectingPart]) / max(1, p[collectingPart]+p[computingPart])
	onLock := sync.OnceValue(func() bool { return c.onLock(wall, p[waitingPart]) })
	woken := sync.OnceValue(func() float64 { return c.woken(cpu) })
	decide := func(p parts) int { return c.mostOf(p, onLock, woken) }
	f.clear = p.agreeWithin(errors, decide)
	switch decide(p) {
	case collectingPart:
		f.cause = result.CauseGC
	case helpingPart:
		f.Culprit, f.delegated, f.slow, f.usual = ownThreads, true, only(cpu, offStep), only(c.ordinary.cpu, offStep)
	case waitingPart:
		f.cause, f.Culprit, f.slow, f.usual = result.CauseBlocked, f.waits, only(wall, blocked), only(c.ordinary.wall, blocked)
	}
	// A goroutine that a step starts has its labels, and so is among the tasks' samples.
	if f.cause == result.CauseCode && !f.delegated && p[computingPart] > strayShare*float64(c.Excess) {
		forked := blame(only(*heavy, func(s superpause.Sample) bool { return heavy.Keep(s) && s.Beside() }), nil).Totals.Excess
		f.delegated = forked > 0 && forked > forkedShare*blame(heavy, nil).Totals.Excess
	}
	return f
}

// onLock reports whether most of a wait is for a mutex.
func (c *profiledCase) onLock(wall superpause.Capture, waiting float64) bool {
	return waiting > 0 && c.waiting(wall, func(s superpause.Sample) bool { return blocked(s) && s.OnLock() }).Totals.Excess >= majority*waiting
}

// busier finds a function on the game's other threads that takes more time, second
// for second, in a profile of the slow tick than in one of the ordinary tick.
// length is that of one iteration of the former.
func (c *profiledCase) busier(slow, ordinary superpause.Capture, length int64, keep func(superpause.Sample) bool) superpause.Culprit {
	usual := only(ordinary, keep)
	usual.Iterations *= float64(c.ordinary.median) / float64(max(1, length))
	return blame(only(slow, keep), usual)
}

// woken is the processor time of a function that the slow tick sets going on the
// game's own threads.
func (c *profiledCase) woken(cpu superpause.Capture) float64 {
	if culprit := c.busier(cpu, c.ordinary.cpu, c.slow.median, offStep); culprit.Firm && c.ordinary.median > 0 {
		return float64(culprit.Excess)
	}
	return 0
}

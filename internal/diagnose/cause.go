package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/wording"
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
)

// profiledCase is an incident with the profiles that have been taken of it.
type profiledCase struct {
	*analysis.Case
	slow, ordinary *looped // the latter is empty if there is no ordinary tick
	heap           superpause.Capture
	// usual holds, for each heavy step, the steps of its phase in the ordinary
	// tick.
	usual   [][]analysis.Step
	unnamed bool // its Function is only an offset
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

// loopExcess is how much longer the heavy steps took in the loop than steps
// of their kind in the ordinary tick's.
func (c *profiledCase) loopExcess() (excess float64) {
	for i, step := range c.Heavy {
		excess += float64(c.slow.steps[step.Index])
		if i < len(c.usual) {
			for _, usual := range c.usual[i] {
				excess -= float64(c.ordinary.steps[usual.Index]) / float64(len(c.usual[i]))
			}
		}
	}
	return excess
}

// unsampled reports whether the game's processor time is out of sight.
func (c *profiledCase) unsampled() bool { return c.slow.cpu.Unsampled() }

// inStep accepts the samples of the engine's calls into the game, and offStep
// those of the game's own threads and the collector's.
func inStep(s superpause.Sample) bool  { return s.Label("phase") != "" }
func offStep(s superpause.Sample) bool { return !inStep(s) }

func in(steps []analysis.Step) func(superpause.Sample) bool {
	return func(s superpause.Sample) bool {
		return slices.ContainsFunc(steps, func(step analysis.Step) bool {
			return s.Label("phase") == string(step.Phase.Name()) && s.Label("frame") == strconv.Itoa(step.Frame)
		})
	}
}

// computing compares the heavy steps alone with as many ordinary ones. That
// leaves out the rest of the tick's work, and any other spike in it.
func (c *profiledCase) computing(cpu superpause.Capture) superpause.Culprit {
	if len(c.Heavy) == 0 {
		return blame(only(cpu, inStep), only(c.ordinary.cpu, inStep))
	}
	var usual []analysis.Step
	for _, step := range slices.Concat(c.usual...) {
		if !slices.Contains(usual, step) {
			usual = append(usual, step)
		}
	}
	ordinary := only(c.ordinary.cpu, in(usual))
	ordinary.Iterations *= float64(len(usual)) / float64(len(c.Heavy))
	return blame(only(cpu, in(c.Heavy)), ordinary)
}

func (c *profiledCase) waiting(wall superpause.Capture, keep func(superpause.Sample) bool) superpause.Culprit {
	return blame(only(wall, keep), only(c.ordinary.wall, keep))
}

// work is the part of an excess that is the game's own computing.
func work(t superpause.Totals) float64 { return t.Excess - t.Collecting - t.SystemCalls }

// cause says what the excess in some samples consists of, and who caused it.
func (c *profiledCase) cause(cpu, wall superpause.Capture) (result.Cause, superpause.Culprit) {
	tasks := c.computing(cpu)
	ownThreads := blame(only(cpu, offStep), only(c.ordinary.cpu, offStep))
	waits := c.waiting(wall, func(s superpause.Sample) bool { return s.Blocked() && !s.Beside() && !s.Collecting() })
	collecting := tasks.Totals.Collecting + ownThreads.Totals.Collecting + collectorWait*c.waiting(wall, superpause.Sample.Collecting).Totals.Excess
	computing, helping, blocked := work(tasks.Totals), work(ownThreads.Totals), waits.Totals.Excess
	switch {
	case c.unsampled() && blocked < majority*float64(c.Excess):
		return result.CauseCode, tasks
	// Waiting and collecting are known for the whole tick only, so they may
	// belong to another spike in it.
	case len(c.Heavy) > 0 && computing >= majority*max(c.loopExcess(), float64(c.Excess)):
		return result.CauseCode, tasks
	case collecting > collectorLead*computing && collecting > max(blocked, helping):
		return result.CauseGC, tasks
	case computing >= majority*max(blocked, helping):
		return result.CauseCode, tasks
	case (helping > majority*blocked || c.woken(cpu) > wokenShare*blocked) && c.waiting(wall, superpause.Sample.OnLock).Totals.Excess < majority*blocked:
		// The tick waits for goroutines of the game's own, which are busy.
		return result.CauseCode, ownThreads
	}
	return result.CauseBlocked, waits
}

// woken is the processor time of a function on the game's own threads that is
// busier in the slow tick, second for second, than in the ordinary one.
func (c *profiledCase) woken(cpu superpause.Capture) float64 {
	if c.ordinary.median == 0 {
		return 0
	}
	ordinary := only(c.ordinary.cpu, offStep)
	ordinary.Iterations *= float64(c.ordinary.median) / float64(max(1, c.slow.median))
	if culprit := blame(only(cpu, offStep), ordinary); culprit.Firm {
		return float64(culprit.Excess)
	}
	return 0
}

// conclude gives the incident its cause, culprit and evidence.
func (c *profiledCase) conclude(cause result.Cause, culprit superpause.Culprit) {
	c.name(culprit)
	if len(c.Heavy) == 0 {
		c.concludeWhole(cause)
		return
	}
	c.Cause = cause
	c.Evidence = fmt.Sprintf("in a loop the tick takes %s", wording.Duration(c.slow.median))
	if c.ordinary.steps != nil {
		c.Evidence += fmt.Sprintf(" and ordinary tick %d takes %s", c.Ordinary, wording.Duration(c.ordinary.median))
	}
	switch {
	case cause == result.CauseBlocked:
		c.Evidence += fmt.Sprintf("; it waits for %s of that, in a sleep, a lock or I/O", wording.Duration(int64(culprit.Totals.Excess)))
	case cause == result.CauseGC:
		c.Evidence += "; most of the excess is garbage collection"
	case c.unsampled():
		c.Evidence += "; its processor time could not be sampled"
	default:
		c.Evidence += "; the excess is processor time"
	}
}

// concludeWhole lists the largest costs of a tick in which no step stands out,
// whatever grew.
func (c *profiledCase) concludeWhole(cause result.Cause) {
	whole := &c.slow.cpu
	if cause == result.CauseBlocked {
		whole = &c.slow.wall
		c.Evidence += "; most of it is spent waiting"
	}
	// With nothing to compare with, the function to name is the costliest task's.
	if c.ordinary.steps == nil && cause == result.CauseCode {
		inTask := blame(only(c.slow.cpu, func(s superpause.Sample) bool { return inStep(s) && s.Label("task") == c.Task }), nil)
		if inTask.Function != "" {
			c.name(inTask)
		}
	}
	c.Costs = blame(whole, nil).Costs
}

func (c *profiledCase) name(culprit superpause.Culprit) {
	c.Function, c.File, c.Line, c.Stack, c.Costs = culprit.Function, culprit.File, culprit.Line, culprit.Stack, culprit.Costs
	c.Chain = culprit.Chain
	c.Loop, c.unnamed = &result.Loop{Firm: culprit.Firm}, culprit.Unnamed
}

const (
	// A zone explains an excess only if it grew by at least one part in so many
	// of it. Zones seldom cover all of a game.
	zoneParts = 4
	// Zones around the guilty one grow as much as it does, but take longer. Any
	// that grew by this share of the most is taken for one of that nest.
	nestedShare = 2.0 / 3
)

// grownZone is the evidence of a tick whose function has no name.
func grownZone(figures *result.Result, c *analysis.Case) string {
	type zone struct {
		name       string
		time, grew int64
	}
	var zones []zone
	var most int64
	for _, z := range figures.Zones {
		times := budget.EvidenceOf(figures, "zone."+z.Name)
		if times.RunsTo(0) == 0 {
			continue
		}
		grew := times.Best(c.Tick)
		if c.Ordinary >= 0 {
			grew -= times.Best(c.Ordinary)
		}
		zones, most = append(zones, zone{z.Name, times.Best(c.Tick), grew}), max(most, grew)
	}
	if most <= max(0, c.Excess/zoneParts) {
		return "; no zone holds the excess"
	}
	zones = slices.DeleteFunc(zones, func(z zone) bool { return float64(z.grew) < nestedShare*float64(most) })
	z := slices.MinFunc(zones, func(a, b zone) int { return cmp.Compare(a.time, b.time) })
	if c.Ordinary < 0 {
		return fmt.Sprintf("; zone %s takes %s", z.name, wording.Duration(z.time))
	}
	return fmt.Sprintf("; zone %s grew most, by %s", z.name, wording.Duration(z.grew))
}

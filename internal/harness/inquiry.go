package harness

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/blame"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// inquiry is one incident being looked into.
type inquiry struct {
	*analysis.Case
	slow, ordinary *capture // the latter is empty if there is no ordinary tick
	heap           samples
	// usual holds, for each heavy step, the steps of its phase in the ordinary
	// tick.
	usual [][]analysis.Step
}

// loopExcess is how much longer the heavy steps took in the loop than steps
// of their kind in the ordinary tick's.
func (q *inquiry) loopExcess() (excess float64) {
	for i, step := range q.Heavy {
		excess += float64(q.slow.steps[step.Index])
		if i < len(q.usual) {
			for _, usual := range q.usual[i] {
				excess -= float64(q.ordinary.steps[usual.Index]) / float64(len(q.usual[i]))
			}
		}
	}
	return excess
}

// unsampled reports whether the game's processor time is out of sight.
func (q *inquiry) unsampled() bool { return blame.IsUnsampled(q.slow.cpu.profile) }

func labelled(s *profile.Sample) bool { return len(s.Label["phase"]) > 0 }

func unlabelled(s *profile.Sample) bool { return !labelled(s) }

func in(steps []analysis.Step) func(*profile.Sample) bool {
	return func(s *profile.Sample) bool {
		return slices.ContainsFunc(steps, func(step analysis.Step) bool {
			return s.HasLabel("phase", string(step.Phase.Name())) && s.HasLabel("frame", strconv.Itoa(step.Frame))
		})
	}
}

// computing compares the heavy steps alone with as many ordinary ones. That
// leaves out the rest of the tick's work, and any other spike in it.
func (q *inquiry) computing(cpu samples) blame.Finding {
	if len(q.Heavy) == 0 {
		return blame.Compare(cpu.side(labelled), q.ordinary.cpu.side(labelled))
	}
	var usual []analysis.Step
	for _, steps := range q.usual {
		for _, step := range steps {
			if !slices.Contains(usual, step) {
				usual = append(usual, step)
			}
		}
	}
	ordinary := q.ordinary.cpu.side(in(usual))
	ordinary.Iterations *= float64(len(usual)) / float64(len(q.Heavy))
	return blame.Compare(cpu.side(in(q.Heavy)), ordinary)
}

func (q *inquiry) waiting(wall samples, keep func(*profile.Sample) bool) blame.Finding {
	return blame.Compare(wall.side(keep), q.ordinary.wall.side(keep))
}

// diagnose says what the excess in some samples consists of, and who caused it.
func (q *inquiry) diagnose(cpu, wall samples) (result.Cause, blame.Finding) {
	tasks := q.computing(cpu)
	beside := blame.Compare(cpu.side(unlabelled), q.ordinary.cpu.side(unlabelled))
	blocked := q.waiting(wall, func(s *profile.Sample) bool { return blame.Blocked(s) && !blame.Collecting(s) })
	collecting := tasks.Collecting + beside.Collecting + q.waiting(wall, blame.Collecting).Total/2
	computing := tasks.Total - tasks.Collecting - tasks.SystemCalls
	helping := beside.Total - beside.Collecting - beside.SystemCalls
	switch {
	case q.unsampled() && blocked.Total < float64(q.Excess)/2:
		return result.CauseCode, tasks
	// Waiting and collecting are known for the whole tick only, so they may
	// belong to another spike in it.
	case len(q.Heavy) > 0 && computing >= max(q.loopExcess(), float64(q.Excess))/2:
		return result.CauseCode, tasks
	case collecting > 2*computing && collecting > max(blocked.Total, helping):
		return result.CauseGC, tasks
	case computing >= max(blocked.Total, helping)/2:
		return result.CauseCode, tasks
	case (helping > blocked.Total/2 || q.woken(cpu) > blocked.Total/10) && q.waiting(wall, blame.OnLock).Total < blocked.Total/2:
		// The tick waits for goroutines of the game's own, which are busy.
		return result.CauseCode, beside
	}
	return result.CauseBlocked, blocked
}

// woken is the processor time of a function on the game's own threads that is
// busier in the slow tick, second for second, than in the ordinary one. On a
// busy machine that may be a small part of the wait for it.
func (q *inquiry) woken(cpu samples) float64 {
	if q.ordinary.median == 0 {
		return 0
	}
	ordinary := q.ordinary.cpu.side(unlabelled)
	ordinary.Iterations *= float64(q.ordinary.median) / float64(max(1, q.slow.median))
	if f := blame.Compare(cpu.side(unlabelled), ordinary); f.Firm {
		return f.Excess
	}
	return 0
}

func (q *inquiry) conclude(cause result.Cause, f blame.Finding) {
	q.name(f)
	if len(q.Heavy) == 0 {
		// The largest costs are of the whole tick, whatever grew.
		whole := q.slow.cpu.side(nil)
		if cause == result.CauseBlocked {
			whole = q.slow.wall.side(nil)
			q.Evidence += "; most of it is spent waiting"
		}
		// With nothing to compare with, the function to name is the costliest task's.
		if q.ordinary.steps == nil && cause == result.CauseCode {
			inTask := blame.Compare(q.slow.cpu.side(func(s *profile.Sample) bool { return s.HasLabel("task", q.Task) }), blame.Side{})
			if inTask.Function != "" {
				q.name(inTask)
			}
		}
		q.Costs = blame.Compare(whole, blame.Side{}).Costs
		return
	}
	q.Cause = cause
	q.Evidence = fmt.Sprintf("in a loop the tick takes %s", wording.Duration(q.slow.median))
	if q.ordinary.steps != nil {
		q.Evidence += fmt.Sprintf(" and ordinary tick %d takes %s", q.Ordinary, wording.Duration(q.ordinary.median))
	}
	switch {
	case cause == result.CauseBlocked:
		q.Evidence += fmt.Sprintf("; it waits for %s of that, in a sleep, a lock or I/O", wording.Duration(int64(f.Total)))
	case cause == result.CauseGC:
		q.Evidence += "; most of the excess is garbage collection"
	case q.unsampled():
		q.Evidence += "; its processor time could not be sampled"
	default:
		q.Evidence += "; the excess is processor time"
	}
}

func (q *inquiry) name(f blame.Finding) {
	q.Function, q.File, q.Line, q.Stack, q.Costs = f.Function, f.File, f.Line, f.Stack, f.Costs
	q.Loop = &result.Loop{Firm: f.Firm}
}

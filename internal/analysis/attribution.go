package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
)

// spanTimes holds one tick's best time over all runs, by step and then by task
// or part.
type spanTimes struct {
	phases []timing.Phase
	times  [][]int64
}

// NameTasks gives each of the game's cases the task or part that holds most of
// its excess, from the timings of the run and its replays.
func NameTasks(cases []*Case, l *timing.Layout, paths []string) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool {
		return c.Cause == result.CauseMachine || c.Cause == result.CauseGC || c.Cause == result.CauseUnknown && len(c.Heavy) == 0
	})
	ticks := map[int]*spanTimes{}
	for _, c := range cases {
		ticks[c.Tick], ticks[c.Ordinary] = new(spanTimes), new(spanTimes)
	}
	for _, path := range paths {
		err := readTotals(path, l, func(tick int) bool { return ticks[tick] != nil }, func(tick int, t *timing.Totals) { ticks[tick].fold(t) })
		if err != nil {
			return err
		}
	}
	for _, c := range cases {
		c.nameTask(l, ticks[c.Tick], ticks[c.Ordinary])
	}
	return nil
}

func (s *spanTimes) fold(t *timing.Totals) {
	for i, step := range t.Steps {
		times := make([]int64, len(t.Of(i)))
		for index, sum := range t.Of(i) {
			times[index] = sum.Time
		}
		if i == len(s.times) {
			s.phases, s.times = append(s.phases, step.Phase), append(s.times, times)
		}
		for index, time := range times {
			s.times[i][index] = min(s.times[i][index], time)
		}
	}
}

// usual is the time of a task or part in one of the steps that a case is compared
// with, or else in one step of a phase.
func (s *spanTimes) usual(c *Case, phase timing.Phase, index int) int64 {
	var sum, n int64
	for i, p := range s.phases {
		if len(c.Usual) == 0 && p == phase || hasIndex(c.Usual, i) {
			sum, n = sum+s.times[i][index], n+1
		}
	}
	return sum / max(n, 1)
}

func hasIndex(steps []Step, i int) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Index == i })
}

func (c *Case) nameTask(l *timing.Layout, slow, ordinary *spanTimes) {
	type key struct {
		phase timing.Phase
		index int
	}
	excess := map[key]int64{}
	var keys []key
	for i, phase := range slow.phases {
		if len(c.Heavy) > 0 && !hasIndex(c.Heavy, i) {
			continue
		}
		for index, time := range slow.times[i] {
			k := key{phase, index}
			if phase == timing.Render {
				k.phase = timing.Resimulate
			}
			if _, seen := excess[k]; !seen {
				keys = append(keys, k)
			}
			excess[k] += time - ordinary.usual(c, phase, index)
		}
	}
	var best key
	for _, k := range keys {
		if excess[k] > excess[best] {
			best = k
		}
	}
	if best.phase == timing.Outside {
		return
	}
	c.Task = l.Name(best.phase, best.index)
	if c.Phase == "" && best.phase.OnParts() {
		c.Phase = best.phase.Name()
	}
	// A task that runs only in the rendered pass had no other in which to repeat.
	if c.SeldomHeavy() && c.Phase == result.PhaseRender && l.Tasks[best.index].When != "every" {
		c.Cause, c.passCount = result.CauseCode, passCount{1, 1}
		c.Evidence = "its task runs once a frame, and was slow in every run"
	}
}

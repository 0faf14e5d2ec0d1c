package analysis

import (
	"cmp"
	"errors"
	"runtime"
	"sync"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// totaller sums up the spans of ticks.
type totaller struct {
	graphs [timing.Phases]*graph
	spare  [1]scheduler.Span
	totals timing.Totals
}

// of returns the totals of t, which are valid until the next call.
func (s *totaller) of(t *timing.Tick) *timing.Totals {
	totals := &s.totals
	totals.Steps, totals.Sums, totals.Throttled = totals.Steps[:0], totals.Sums[:0], t.Throttled
	for i, step := range t.Steps {
		g, spans, first := s.graphs[step.Phase], t.SpansOf(i, &s.spare), len(totals.Sums)
		g.gather(spans)
		for index := range g.tasks {
			totals.Sums = append(totals.Sums, timing.Sum{Time: g.tasks[index].time})
		}
		g.gatheredPath(spans, func(span int) { totals.Sums[first+int(spans[span].Task)].OnPath = length(spans[span]) })
		step.SpanEnd = len(totals.Sums)
		totals.Steps = append(totals.Steps, step)
	}
	return totals
}

// readTotals reads a file of timings in either form.
func readTotals(path string, l *timing.Layout, want func(tick int) bool, visit func(tick int, t *timing.Totals)) error {
	s := totaller{graphs: newGraphs(l)}
	err := timing.Read(path, l, want, func(tick int, t *timing.Tick) { visit(tick, s.of(t)) })
	if errors.Is(err, timing.ErrNoSpans) {
		return timing.ReadTotals(path, l, want, visit)
	}
	return err
}

// Compact replaces the log at path with its totals, which are all that is read from a
// stored result. Those of the detailed ticks are exact, and the others' are rounded.
func Compact(path string, l *timing.Layout, details []result.Detail) error {
	exact := map[int]bool{}
	for _, d := range details {
		exact[d.Tick] = true
	}
	stretches, err := timing.Split(path, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	packers := make([]*timing.Packer, len(stretches))
	err = atOnce(len(stretches), func(i int) error {
		s := totaller{graphs: newGraphs(l)}
		packers[i] = timing.NewPacker()
		return stretches[i].Read(l, nil, func(tick int, t *timing.Tick) { packers[i].Add(s.of(t), exact[tick]) })
	})
	if err != nil {
		return err
	}
	return timing.WriteTotals(path, packers...)
}

// StoredSteps reads the steps of a result's ticks, of which it should have so many,
// and says how many the file has.
func StoredSteps(path string, l *timing.Layout, ticks int) (steps *Steps, found int, err error) {
	steps = new(Steps)
	want := func(tick int) bool {
		found = tick + 1
		return tick < ticks
	}
	err = readTotals(path, l, want, func(_ int, t *timing.Totals) { steps.add(t.Steps, t.Throttled, ticks) })
	return steps, found, err
}

// atOnce does n pieces of work side by side, and returns the error of the first that failed.
func atOnce(n int, work func(i int) error) error {
	errs := make([]error, n)
	var working sync.WaitGroup
	for i := range n {
		working.Go(func() { errs[i] = work(i) })
	}
	working.Wait()
	return cmp.Or(errs...)
}

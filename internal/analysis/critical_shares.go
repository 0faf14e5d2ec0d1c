package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
)

// pathShares is one run's critical path in a tick, by task and part.
type pathShares struct {
	shares []result.Share
	places map[result.Share]int
	length int64
}

func (p *pathShares) add(res *result.Result, phase result.Phase, index int, time int64) {
	key := result.Share{Phase: phase, Name: timing.FixUp}
	switch {
	case phase != result.PhaseRestore && phase != result.PhaseSave:
		key = result.Share{Name: res.Tasks[index].Name}
	case index < len(res.Parts):
		key.Name = res.Parts[index].Name
	}
	if _, seen := p.places[key]; !seen {
		p.places[key], p.shares = len(p.shares), append(p.shares, key)
	}
	p.shares[p.places[key]].Value += time
	p.length += time
}

// CriticalShares divides a tick's critical path among tasks and parts, in the run in
// which it was shortest: that of res's details, or of the timings at one of the paths.
// A stored result lacks its replays' spans, so the shares are scaled to best, the
// path's length in any run.
func CriticalShares(res *result.Result, l *timing.Layout, paths []string, tick int, best int64) ([]result.Share, error) {
	var shortest *pathShares
	consider := func(fill func(*pathShares)) {
		p := &pathShares{places: map[result.Share]int{}}
		if fill(p); shortest == nil || p.length < shortest.length {
			shortest = p
		}
	}
	if i := slices.IndexFunc(res.Details, func(d result.Detail) bool { return d.Tick == tick }); i >= 0 {
		consider(func(p *pathShares) { p.addDetail(res, res.Details[i]) })
	}
	for _, path := range paths {
		err := readTotals(path, l, func(n int) bool { return n == tick }, func(_ int, t *timing.Totals) {
			if len(t.Steps) > 0 { // or that run did not time it
				consider(func(p *pathShares) { p.addTotals(res, t) })
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if shortest == nil {
		return nil, nil
	}
	for i, s := range shortest.shares {
		shortest.shares[i].Value = int64(float64(s.Value) * min(1, float64(best)/float64(max(shortest.length, 1))))
	}
	return shortest.shares, nil
}

func (p *pathShares) addDetail(res *result.Result, d result.Detail) {
	for _, step := range d.Steps {
		for _, span := range step.Spans {
			if span.Critical {
				p.add(res, step.Phase, span.Index, span.End-span.Start)
			}
		}
	}
}

func (p *pathShares) addTotals(res *result.Result, t *timing.Totals) {
	for i, step := range t.Steps {
		for index, sum := range t.Of(i) {
			if sum.OnPath > 0 {
				p.add(res, step.Phase.Name(), index, sum.OnPath)
			}
		}
	}
}

package bisect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

const (
	// A step that has mostOfIt of a loss explains it, unless the rest is over the
	// threshold by itself.
	mostOfIt = 0.75
	// A step is listed if it has leastShare of the whole loss, or is over the
	// threshold. Under layoutNoise it may only have moved code, so it is not, unless
	// the threshold is as low.
	leastShare, layoutNoise = 0.1, 0.01
	// maxSearches bounds the time that a widely spread loss takes.
	maxSearches = 8
	// After maxBarren searches that ended between small commits, the loss is creeping,
	// and is left in ranges.
	maxBarren = 2
)

// explainSlowdown finds the steps that a loss is made of. Wherever a step leaves
// much unexplained, it searches before and after it. That also makes up for a wrong
// reading, which leads to a step that explains nothing.
func (s *search) explainSlowdown(ctx context.Context, whole span) error {
	threshold := lossOf(s.scenario.threshold)
	least := min(threshold, max(leastShare*whole.loss, layoutNoise))
	if least == 0 { // as --threshold 0% asks
		least = leastShare * whole.loss
	}
	tolerated := max(least, min(threshold, (1-mostOfIt)*whole.loss))
	open, barren := []span{whole}, 0
	for searches := 0; len(open) > 0 && searches < maxSearches; searches++ {
		if barren >= maxBarren && open[0].loss < mostOfIt*whole.loss {
			break
		}
		sp := open[0]
		explained, rest, err := s.findStep(ctx, sp, least)
		if err != nil {
			return err
		}
		open = open[1:]
		if explained == 0 {
			barren++
		}
		if explained == 0 || sp.loss-explained >= tolerated {
			more, err := s.slowerSpans(ctx, rest, least)
			if err != nil {
				return err
			}
			open, tolerated = append(open, more...), least
		}
		if len(open) == 0 && len(s.Steps) == 0 && searches == 0 {
			open = []span{whole} // it is there, so the confirmation may have erred
		}
		slices.SortStableFunc(open, func(a, b span) int { return cmp.Compare(b.loss, a.loss) })
	}
	for _, sp := range open {
		s.Steps = append(s.Steps, Step{Commits: sp.line[1:], Change: changeOf(sp.loss)})
	}
	s.shareOut(whole.loss)
	return nil
}

// findStep finds where a span has lost half, and records the step there if it is
// confirmed to lose at least so much. It returns the step's loss, or 0.
func (s *search) findStep(ctx context.Context, sp span, least float64) (explained float64, rest [][]Commit, err error) {
	gap, rest, err := s.locate(ctx, sp)
	if err != nil || gap.loss < least {
		return 0, rest, err
	}
	// Only a comparison that fails is profiled, so its threshold is under the step.
	// One far under it would end the comparison before the step's size is known.
	a, err := s.confirm(ctx, gap, changeOf(gap.loss/2))
	if err != nil || a.Skip != nil {
		return 0, rest, err
	}
	fmt.Fprintf(s.log, "  %s\n", a.Comparison.Reason)
	if a.Comparison.Low <= 0 || lossOf(a.Comparison.Change) < least {
		return 0, rest, nil
	}
	s.Steps = append(s.Steps, confirmed(gap, a))
	return lossOf(a.Comparison.Change), rest, nil
}

// slowerSpans measures some lines from end to end, and keeps those that lose at
// least so much.
func (s *search) slowerSpans(ctx context.Context, lines [][]Commit, least float64) (slower []span, err error) {
	for _, line := range lines {
		if len(line) < 2 {
			continue
		}
		sp := span{line: line}
		fmt.Fprintf(s.log, "looking for more of the loss from %s to %s\n", Short(sp.first().Hash), Short(sp.last().Hash))
		r, err := s.read(ctx, sp.first(), sp.last(), 2*least)
		if err != nil {
			return nil, err
		}
		if r.bad && r.slower {
			slower = append(slower, span{line, r.loss})
		}
	}
	return slower, nil
}

// shareOut sorts the steps, and gives each its share of the whole loss. Together
// they may lose more than that, if other commits won some back.
func (s *search) shareOut(whole float64) {
	slices.SortStableFunc(s.Steps, func(a, b Step) int { return cmp.Compare(b.Change, a.Change) })
	sum := 0.0
	for _, step := range s.Steps {
		sum += lossOf(step.Change)
	}
	for i, step := range s.Steps {
		s.Steps[i].Share = lossOf(step.Change) / max(whole, sum)
	}
}

// isSpread reports whether the steps after the first matter too.
func (s *search) isSpread() bool {
	return len(s.Steps) > 1 && (s.Steps[0].Share < mostOfIt || s.Steps[1].Change > s.scenario.threshold)
}

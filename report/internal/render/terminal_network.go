package render

import (
	"fmt"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// sides sets a match beside the forced worst case.
func (s *screen) sides(r *result.Result) {
	m := newMatch(r)
	if m == nil || m.Forced == nil {
		return
	}
	const layout = "%-16s %7s %7s %-2s  "
	unit, budget := unitFor(m.Forced.Tick.P50), r.Settings.Budget
	heading := fmt.Sprintf(layout, "", "mean", "max", "")
	if budget > 0 {
		heading += "ticks over " + wording.Duration(budget)
	}
	s.line(s.paint(faint, strings.TrimRight(heading, " ")))
	for _, side := range m.Sides() {
		color, over := bold, ""
		if budget > 0 {
			over = fmt.Sprintf("%5s (%d of %d)", side.Share(), side.Over, side.Ticks)
		}
		if side.Over > 0 {
			color = red
		}
		s.line(s.paint(plain, fmt.Sprintf(layout, side.Name, unit.figure(side.Tick.Mean), unit.figure(side.Tick.Max), unit.name)), s.paint(color, over))
	}
	s.gap()
}

func (s *screen) network(r *result.Result) {
	for _, f := range briefFacts(r) {
		s.entry(plain, f.Label, f.Text)
	}
}

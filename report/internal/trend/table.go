package trend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Paired reports whether any result was compared with a base.
func (s Series) Paired() bool {
	return slices.ContainsFunc(s.Results, func(p Point) bool { return p.Comparison != nil })
}

// Table has a row for each result.
func (s Series) Table() view.Table {
	var typical int64
	for _, p := range s.Results {
		typical = max(typical, p.Tick.P50)
	}
	unit, paired := format.UnitFor(typical), s.Paired()
	t := view.Table{
		Heading: []string{"result", "date", "verdict", "p50", "p99", "max", "restore", "snapshot", ""}, Labels: 2, Words: 1,
		Legend: "times in " + unit.Name + "; restore is the median, and snapshot the largest",
	}
	if paired {
		t.Heading, t.Words = slices.Insert(t.Heading, len(t.Heading)-1, "against its base"), 2
		t.Legend += "; changes are paired, with a 95% interval"
	}
	for _, p := range s.Results {
		row := []string{p.Label, p.Time().UTC().Format("2006-01-02"), string(p.Verdict)}
		for _, ns := range []int64{p.Tick.P50, p.Tick.P99, p.Tick.Max, p.Restore.P50} {
			row = append(row, format.FigureIf(p.Timed && ns > 0, unit.Figure(ns)))
		}
		row = append(row, format.FigureIf(p.Timed && p.SnapshotBytes.Max > 0, wording.Bytes(p.SnapshotBytes.Max)))
		if paired {
			row = append(row, p.Comparison.text())
		}
		t.Rows = append(t.Rows, append(row, p.note()))
	}
	return t
}

// Measured takes nil for a comparison that was not made.
func (c *PairedChange) Measured() bool { return c != nil && c.pairs > 0 }

func (c *PairedChange) text() string {
	if !c.Measured() {
		return "–"
	}
	return fmt.Sprintf("%s (%s)", format.SignedPercent(c.Change), format.PercentRange(c.Low, c.High))
}

// note gives the guilty function, and what sets the result apart.
func (p *Point) note() string {
	var notes []string
	if p.culprit != "" {
		notes = append(notes, format.Shorten(p.culprit, format.LongestName))
	} else if p.Verdict != result.Pass {
		notes = append(notes, format.Shorten(p.Reason, 60))
	}
	for _, what := range p.Differs {
		notes = append(notes, "new "+what)
	}
	if p.Busy {
		notes = append(notes, "busy machine")
	}
	if p.Comparison.Measured() && !p.Comparison.SameWork {
		notes = append(notes, "other work than its base")
	}
	return strings.Join(notes, "; ")
}

package render

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// What the terminal shows of a trend. The page has the rest.
const (
	terminalSeries  = 8
	terminalResults = 20
)

// TerminalTrend writes a trend's answer, and then a table of each series'
// latest results. o.Dir is the folder that [WriteTrend] was given.
func TerminalTrend(w io.Writer, t *Trend, o TerminalOptions) error {
	v := t.view()
	s := &screen{TerminalOptions: o, labelWidth: len("notice")}
	s.line(s.paint(verdictColor(v.Verdict), strings.ToUpper(string(v.Verdict))), "  ", s.paint(plain, v.Answer))
	for _, series := range v.Series[:min(len(v.Series), terminalSeries)] {
		s.gap()
		s.line(s.paint(bold, series.subject), "  ", s.paint(plain, series.run))
		if len(v.Series) > 1 {
			s.line(s.paint(verdictColor(series.Verdict), strings.ToUpper(string(series.Verdict))), "  ", s.paint(plain, series.Answer))
		}
		table := series.table()
		if n := len(table.Rows); n > terminalResults {
			table.Rows = table.Rows[n-terminalResults:]
			table.Legend += fmt.Sprintf("; the latest %d of %d results", terminalResults, n)
		}
		s.sweepTable(table)
		s.spaced = false
		for _, text := range series.Notices {
			s.entry(yellow, "notice", text)
		}
	}
	s.gap()
	if more := len(v.Series) - terminalSeries; more > 0 {
		s.line(fmt.Sprintf("and %d more series", more))
		s.gap()
	}
	if len(v.Series) > 0 {
		s.entry(plain, "proof", trendCaveat+"; this can:")
		s.entry(plain, "", proofCommand(o.Program, v.Series[0]))
	}
	if o.Dir != "" {
		s.entry(plain, "report", filepath.Join(o.Dir, trendPage))
	}
	_, err := io.WriteString(w, s.text.String())
	return err
}

func (s trendSeries) unit() timeUnit {
	var typical int64
	for _, p := range s.Results {
		typical = max(typical, p.Tick.P50)
	}
	return unitFor(typical)
}

func (s trendSeries) paired() bool {
	return slices.ContainsFunc(s.Results, func(p trendPoint) bool { return p.Comparison != nil })
}

// table has a row for each result.
func (s trendSeries) table() sweepTable {
	unit, paired := s.unit(), s.paired()
	t := sweepTable{
		Heading: []string{"result", "date", "verdict", "p50", "p99", "max", "restore", "snapshot", ""}, labels: 2, words: 1,
		Legend: "times in " + unit.name + "; restore is the median, and snapshot the largest",
	}
	if paired {
		t.Heading, t.words = slices.Insert(t.Heading, len(t.Heading)-1, "against its base"), 2
		t.Legend += "; changes are paired, with a 95% interval"
	}
	for _, p := range s.Results {
		row := []string{p.label, p.time().UTC().Format("2006-01-02"), string(p.Verdict)}
		for _, ns := range []int64{p.Tick.P50, p.Tick.P99, p.Tick.Max, p.Restore.P50} {
			row = append(row, figureIf(p.Timed && ns > 0, unit.figure(ns)))
		}
		row = append(row, figureIf(p.Timed && p.SnapshotBytes.Max > 0, wording.Bytes(p.SnapshotBytes.Max)))
		if paired {
			row = append(row, p.Comparison.text())
		}
		t.Rows = append(t.Rows, append(row, p.note()))
	}
	return t
}

func figureIf(known bool, figure string) string {
	if !known {
		return "–"
	}
	return figure
}

// measured takes nil for a comparison that was not made.
func (c *pairedChange) measured() bool { return c != nil && c.pairs > 0 }

func (c *pairedChange) text() string {
	if !c.measured() {
		return "–"
	}
	return fmt.Sprintf("%s (%s to %s)", signedPercent(c.Change), signedPercent(c.Low), signedPercent(c.High))
}

// note gives the guilty function, and what sets the result apart.
func (p *trendPoint) note() string {
	var notes []string
	if p.culprit != "" {
		notes = append(notes, shorten(p.culprit, longestName))
	} else if p.Verdict != result.Pass {
		notes = append(notes, shorten(p.Reason, 60))
	}
	for _, what := range p.Differs {
		notes = append(notes, "new "+what)
	}
	if p.Busy {
		notes = append(notes, "busy machine")
	}
	if p.Comparison.measured() && !p.Comparison.SameWork {
		notes = append(notes, "other work than its base")
	}
	return strings.Join(notes, "; ")
}

package terminal

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// What the terminal shows of a trend. The page has the rest.
const (
	mostSeries  = 8
	mostResults = 20
)

// Sweep gives a sweep's answer, and then its tables.
func Sweep(w io.Writer, sweep *result.Sweep, o Options) error {
	v, err := view.NewSweep(sweep, true)
	if err != nil {
		return err
	}
	s := &screen{Options: o, labelWidth: len("stopped")}
	s.line(s.paint(verdictColor(v.Tone), v.Answer))
	s.gap()
	s.heading(v.Subject, v.Run)
	for _, t := range v.Tables {
		s.table(t)
		s.gap()
	}
	for _, m := range v.Remarks {
		s.remark(m)
	}
	s.file("report", view.PageFile)
	return s.print(w)
}

// Soak gives a soak's verdict, and each failure with the command that
// shows it again.
func Soak(w io.Writer, soak *result.Soak, o Options) error {
	v, err := view.NewSoak(soak, new(o.shell()), o.Dir)
	if err != nil {
		return err
	}
	s := &screen{Options: o, labelWidth: len("desync")}
	s.heading(v.Subject, v.Run)
	s.verdict(v.Verdict, v.Reason)
	s.gap()
	for _, f := range v.Found {
		color := yellow
		if f.Fails {
			color = red
		}
		s.entry(color, string(f.Kind), f.Summary, f.Extent)
		s.entry(plain, "", f.Played().Brief()...)
		if o.Dir != "" {
			s.entry(plain, "", filepath.Join(o.Dir, f.Dir, view.PageFile))
			s.optional(plain, "", f.Command)
		}
		s.gap()
	}
	if o.Dir != "" {
		s.notes(v.Notes)
		s.optional(plain, "gate", v.Gate)
		s.gap()
	}
	if h := v.Hunt; h != nil {
		s.optional(plain, "worst", h.Worst)
		if o.Dir != "" && h.Worst != "" && len(v.Found) == 0 {
			s.entry(plain, "", filepath.Join(o.Dir, v.Worst.Dir, view.PageFile))
			s.optional(plain, "", h.Command)
		}
		s.optional(plain, "", h.Random)
		s.optional(plain, "search", h.Growth)
		s.entry(plain, "", h.Caveat)
	}
	s.optional(plain, "played", v.Coverage)
	for _, text := range v.Remarks {
		s.entry(yellow, "notice", text)
	}
	s.file("report", view.PageFile)
	return s.print(w)
}

// Trend gives a trend's answer, and then a table of each series' latest results.
func Trend(w io.Writer, v trend.Trend, o Options) error {
	s := &screen{Options: o, labelWidth: len("notice")}
	s.verdict(v.Verdict, v.Answer)
	for _, series := range format.First(v.Series, mostSeries) {
		s.gap()
		s.heading(series.Subject, series.Run)
		if len(v.Series) > 1 {
			s.verdict(series.Verdict, series.Answer)
		}
		table := series.Table()
		if n := len(table.Rows); n > mostResults {
			table.Rows = table.Rows[n-mostResults:]
			table.Legend += fmt.Sprintf("; the latest %d of %d results", mostResults, n)
		}
		s.table(table)
		for _, text := range series.Notices {
			s.entry(yellow, "notice", text)
		}
	}
	s.gap()
	if more := len(v.Series) - mostSeries; more > 0 {
		s.line(fmt.Sprintf("and %d more series", more))
		s.gap()
	}
	if len(v.Series) > 0 {
		s.entry(plain, "proof", trend.Caveat+"; this can, in the game's repository:")
		s.command("", v.Proof(o.shell()))
	}
	s.file("report", store.TrendPage)
	return s.print(w)
}

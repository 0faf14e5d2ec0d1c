package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/internal/units"
	"github.com/rbbench/rbbench/result"
)

// sweepView is a sweep as the terminal, the chart and the page word it.
type sweepView struct {
	*result.Sweep
	Subject, Name, Run string
	Tone               result.Verdict
	Heading            []string
	Rows               [][]string // one for each variant
	Remarks            []remark
	Style              template.CSS
	Chart              template.URL
	unit               timeUnit
}

func newSweepView(s *result.Sweep) (sweepView, error) {
	if len(s.Variants) == 0 {
		return sweepView{}, fmt.Errorf("the sweep of %q has no variants", s.Key)
	}
	v := sweepView{Sweep: s, Subject: cmp.Or(s.Scenario, s.Workload), Name: strings.TrimPrefix(s.Key, "set."), Run: sweepRun(s), Tone: result.Inconclusive}
	var typical int64
	for _, variant := range s.Variants {
		if typical = max(typical, variant.Tick.P50); variant.Verdict == result.Pass && !s.Interrupted {
			v.Tone = result.Pass
		}
	}
	if s.Failed() {
		v.Tone = result.Fail
	}
	v.unit = unitFor(typical)
	v.Heading = []string{v.Name, "p50", "p99", "max", "restore", "save", "over budget", "fits", "checksum"}
	for _, variant := range s.Variants {
		row := []string{variant.Value}
		for _, ns := range []int64{variant.Tick.P50, variant.Tick.P99, variant.Tick.Max, variant.Restore.P50, variant.Save.P50} {
			if variant.Ticks == 0 {
				row = append(row, "–")
			} else {
				row = append(row, v.unit.figure(ns))
			}
		}
		over := "–"
		if variant.Settings.Budget > 0 && variant.Ticks > 0 {
			over = strconv.Itoa(variant.Over)
		}
		v.Rows = append(v.Rows, append(row, over, fitWord(variant), cmp.Or(variant.FinalChecksum, "–")))
		if variant.Crash != nil {
			m := crashRemark(variant.Crash)
			if m.Text = v.Name + " " + variant.Value + ": " + m.Text; len(v.Remarks) > 0 {
				m.Stack = "" // sweep.json has them all
			}
			v.Remarks = append(v.Remarks, m)
		}
	}
	if s.Interrupted {
		first := s.Variants[0]
		v.Remarks = append(v.Remarks, remark{Label: "stopped", Text: fmt.Sprintf("%s %s had %s measured, and %s finished",
			v.Name, first.Value, units.Count(first.Ticks, "tick"), units.Count(first.Rounds, "round"))})
	}
	for _, text := range s.Notices {
		v.Remarks = append(v.Remarks, remark{Label: "notice", Text: text})
	}
	return v, nil
}

func fitWord(v result.Variant) string {
	switch {
	case v.Crash != nil:
		return "crash"
	case v.Verdict == result.Pass:
		return "yes"
	case v.Verdict == result.Fail:
		return "no"
	case v.Verdict == result.Inconclusive:
		return "unsure"
	}
	return "–"
}

// sweepRun lists the main settings that the variants share.
func sweepRun(s *result.Sweep) string {
	var shared []string
	for i, v := range s.Variants {
		o := v.Settings
		facts := []string{units.Count(o.Ticks, "tick"), "rollback " + strconv.Itoa(o.Rollback), units.Count(o.Workers, "worker"), "save " + o.Save}
		if o.Paced {
			facts = append(facts, "paced")
		}
		if i == 0 {
			shared = facts
		}
		shared = slices.DeleteFunc(shared, func(fact string) bool { return !slices.Contains(facts, fact) })
	}
	return strings.Join(shared, ", ")
}

// Legend explains the table.
func (v sweepView) Legend() string {
	return "times in " + v.unit.name + ", from each tick's best round; restore and save are medians"
}

// TerminalSweep writes a sweep's answer, and then its table.
func TerminalSweep(w io.Writer, sweep *result.Sweep, o TerminalOptions) error {
	v, err := newSweepView(sweep)
	if err != nil {
		return err
	}
	s := &screen{TerminalOptions: o, labelWidth: len("stopped")}
	s.line(s.paint(verdictColor(v.Tone), v.Answer))
	s.gap()
	s.line(s.paint(bold, v.Subject), "  ", s.paint(plain, v.Run))
	table := append([][]string{v.Heading}, v.Rows...)
	widths := make([]int, len(v.Heading))
	width := func(cell string) int { return utf8.RuneCountInString(printable(cell)) }
	for _, row := range table {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range table {
		var cells []string
		for i, cell := range row {
			if pad := strings.Repeat(" ", widths[i]-width(cell)); i == 0 || i >= len(row)-2 {
				cells = append(cells, cell+pad)
			} else {
				cells = append(cells, pad+cell)
			}
		}
		s.line(s.paint(plain, strings.Join(cells, "  ")))
	}
	s.line(s.paint(faint, v.Legend()))
	s.gap()
	for _, m := range v.Remarks {
		if m.Grave {
			s.remark(red, m)
		} else {
			s.remark(yellow, m)
		}
	}
	if o.Dir != "" {
		s.entry(plain, "report", filepath.Join(o.Dir, pageFile))
	}
	_, err = io.WriteString(w, s.text.String())
	return err
}

// WriteSweep renders s as sweep.png and report.html in the folder dir, which
// must exist.
func WriteSweep(dir string, s *result.Sweep) error {
	v, err := newSweepView(s)
	if err != nil {
		return err
	}
	var chart, page bytes.Buffer
	if err := writeSweepChart(&chart, v); err != nil {
		return fmt.Errorf("rendering sweep.png: %w", err)
	}
	style, err := concatenate("web/page.css")
	if err != nil {
		return err
	}
	v.Style, v.Chart = template.CSS(style), template.URL("data:image/png;base64,"+base64.StdEncoding.EncodeToString(chart.Bytes()))
	t, err := template.ParseFS(web, "web/sweep.html")
	if err == nil {
		err = t.Execute(&page, v)
	}
	if err != nil {
		return fmt.Errorf("rendering %s: %w", pageFile, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "sweep.png"), chart.Bytes(), 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, pageFile), page.Bytes(), 0o666)
}

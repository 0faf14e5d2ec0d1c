package render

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

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// sweepView is a sweep as the terminal, the chart and the page word it.
type sweepView struct {
	*result.Sweep
	Subject, Name, Run string
	Tone               result.Verdict
	Tables             []sweepTable
	Remarks            []remark
	Style              template.CSS
	Chart              template.URL
	unit               timeUnit
}

// sweepTable has a row for each variant.
type sweepTable struct {
	Heading []string
	Rows    [][]string
	Legend  string
	words   int // how many of the last columns are not figures
	labels  int // and how many after the first
}

func newSweepView(s *result.Sweep) (sweepView, error) {
	if len(s.Variants) == 0 {
		return sweepView{}, fmt.Errorf("the sweep of %q has no variants", s.Key)
	}
	v := sweepView{Sweep: s, Subject: cmp.Or(s.Scenario, s.Workload), Name: s.Key, Run: sweepRun(s), Tone: result.Inconclusive}
	if _, member, found := strings.Cut(s.Key, "."); found {
		v.Name = member
	}
	var typical int64
	for _, variant := range s.Variants {
		if typical = max(typical, variant.Tick.P50, variant.Tick.Mean); variant.Verdict == result.Pass && !s.Interrupted {
			v.Tone = result.Pass
		}
	}
	if s.Failed() {
		v.Tone = result.Fail
	}
	v.unit = unitFor(typical)
	v.Tables = []sweepTable{timesTable(v)}
	v.add(differenceTable(v))
	if networked(s) {
		v.Tables = append(v.Tables, networkTable(v))
	}
	for _, variant := range s.Variants {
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
			v.Name, first.Value, wording.Count(first.Ticks, "tick"), wording.Count(first.Rounds, "round"))})
	}
	v.Remarks = append(v.Remarks, disconnections(v)...)
	for _, text := range s.Notices {
		v.Remarks = append(v.Remarks, remark{Label: "notice", Text: text})
	}
	return v, nil
}

// add takes in a table that has rows.
func (v *sweepView) add(t sweepTable) {
	if len(t.Rows) > 0 {
		v.Tables = append(v.Tables, t)
	}
}

// timesTable has the mean and the share over budget only for a network, where
// ticks differ too much for a median to tell.
func timesTable(v sweepView) sweepTable {
	t := sweepTable{
		Heading: []string{v.Name, "p50", "p99", "max", "restore", "save", "over budget", "fits", "checksum"}, words: 2,
		Legend: "times in " + v.unit.name + ", from each tick's best round; restore and save are medians",
	}
	net := networked(v.Sweep)
	if net {
		t.Heading = slices.Insert(t.Heading, 1, "mean")
	}
	for _, variant := range v.Variants {
		times := []int64{variant.Tick.P50, variant.Tick.P99, variant.Tick.Max, variant.Restore.P50, variant.Save.P50}
		if net {
			times = slices.Insert(times, 0, variant.Tick.Mean)
		}
		row := []string{variant.Value}
		for _, ns := range times {
			if variant.Ticks == 0 || ns == 0 {
				row = append(row, "–")
			} else {
				row = append(row, v.unit.figure(ns))
			}
		}
		over := "–"
		if variant.Settings.Budget > 0 && variant.Ticks > 0 {
			if over = strconv.Itoa(variant.Over); net && variant.Over > 0 {
				over += " (" + shareOf(variant.Over, variant.Ticks) + ")"
			}
		}
		t.Rows = append(t.Rows, append(row, over, fitWord(variant), cmp.Or(variant.FinalChecksum, "–")))
	}
	return t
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
	var shared, sharedNet []string
	for i, v := range s.Variants {
		o := v.Settings
		facts := []string{wording.Count(o.Ticks, "tick"), rollbackText(o), wording.Count(o.Workers, "worker"), "save " + o.Save}
		if o.Paced {
			facts = append(facts, "paced")
		}
		net := strings.Split(cmp.Or(o.NetPreset, o.Net), ",")
		if i == 0 {
			shared, sharedNet = facts, slices.Clone(net)
		}
		sharedNet = slices.DeleteFunc(sharedNet, func(key string) bool { return key == "" || !slices.Contains(net, key) })
		shared = slices.DeleteFunc(shared, func(fact string) bool { return !slices.Contains(facts, fact) })
	}
	if len(sharedNet) > 0 && s.Key != "net" {
		shared = append(shared, "net "+strings.Join(sharedNet, ","))
	}
	return strings.Join(shared, ", ")
}

// TerminalSweep writes a sweep's answer, and then its table.
func TerminalSweep(w io.Writer, sweep *result.Sweep, o TerminalOptions) error {
	v, err := newSweepView(sweep)
	if err != nil {
		return err
	}
	v.add(observedTable(v, true))
	s := &screen{TerminalOptions: o, labelWidth: len("stopped")}
	s.line(s.paint(verdictColor(v.Tone), v.Answer))
	s.gap()
	s.line(s.paint(bold, v.Subject), "  ", s.paint(plain, v.Run))
	for _, t := range v.Tables {
		s.sweepTable(t)
	}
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

func (s *screen) sweepTable(t sweepTable) {
	table := append([][]string{t.Heading}, t.Rows...)
	widths := make([]int, len(t.Heading))
	width := func(cell string) int { return utf8.RuneCountInString(printable(cell)) }
	for _, row := range table {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range table {
		var cells []string
		for i, cell := range row {
			if pad := strings.Repeat(" ", widths[i]-width(cell)); i <= t.labels || i >= len(row)-t.words {
				cells = append(cells, cell+pad)
			} else {
				cells = append(cells, pad+cell)
			}
		}
		s.line(s.paint(plain, strings.Join(cells, "  ")))
	}
	s.line(s.paint(faint, t.Legend))
	s.gap()
}

// WriteSweep renders s as sweep.png and report.html in the folder dir, which
// must exist.
func WriteSweep(dir string, s *result.Sweep) error {
	v, err := newSweepView(s)
	if err != nil {
		return err
	}
	v.add(observedTable(v, false))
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

package trend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// seriesKey leaves out what cannot change a tick's work, and folders, which
// differ from one checkout to the next.
func seriesKey(r *result.Result) string {
	s := r.Settings
	s.Source, s.Content, s.Budget, s.Pause, s.NoVerify, s.Ignore = "", wording.Place(s.Content, 0), 0, "", false, nil
	s.InputsPath, s.State, s.StatePath, s.Timeout, s.CommandDir = "", "", "", 0, ""
	s.ControlsGiven = false // the same description gives the same play, wherever it stands
	s.Command = programArguments(s)
	s.Params, s.Resolved = nil, nil // splitByParams sees to them
	key, _ := json.Marshal(struct { // settings that were loaded can be written
		Workload, Scenario string
		Verified           bool
		Settings           result.Settings
	}{r.Workload, r.Scenario, r.Verification != nil, s})
	return string(key)
}

// programArguments may change a program's work, unlike its executable's name and any folders.
func programArguments(s result.Settings) (args []string) {
	for _, word := range s.Command[min(1, len(s.Command)):] {
		args = append(args, wording.Place(word, 0))
	}
	return args
}

// Time is that of the commit, or else of the run.
func (p Point) Time() time.Time {
	if p.Committed.IsZero() {
		return p.Started
	}
	return p.Committed
}

// splitByParams parts results that give a parameter different values. A result
// lists every parameter, so a game that gains or loses one keeps its series.
func splitByParams(points []Point) (series [][]Point) {
	for _, p := range points {
		best, fewest := len(series), math.MaxInt
		for i, s := range series {
			if clash, unshared := compareParams(&s[len(s)-1], &p); !clash && unshared < fewest {
				best, fewest = i, unshared
			}
		}
		if best == len(series) {
			series = append(series, nil)
		}
		series[best] = append(series[best], p)
	}
	return series
}

func compareParams(a, b *Point) (clash bool, unshared int) {
	ours, theirs := a.run.Settings.Params, b.run.Settings.Params
	if slices.Equal(ours, theirs) {
		return false, 0
	}
	values := map[string]string{}
	for _, p := range ours {
		values[p.Name] = p.Value
	}
	unshared = len(ours) + len(theirs)
	for _, p := range theirs {
		if value, shared := values[p.Name]; shared {
			clash, unshared = clash || value != p.Value, unshared-2
		}
	}
	return clash, unshared
}

func newSeries(points []Point) Series {
	labelPoints(points)
	markDifferences(points)
	latest := points[len(points)-1]
	return Series{
		Workload: latest.run.Workload, Scenario: latest.run.Scenario, Settings: latest.run.Settings, Results: points,
		Verdict: latest.Verdict, Answer: seriesAnswer(points), Notices: seriesNotices(points), Subject: view.Subject(latest.run),
	}
}

// labelPoints names a result by its commit, unless that tells none apart, and
// otherwise by the part of its path that the others do not share.
func labelPoints(points []Point) {
	const shortCommit = 7
	paths, oneCommit := make([][]string, len(points)), len(points) > 1
	for i, p := range points {
		paths[i] = strings.Split(filepath.ToSlash(filepath.Clean(p.Dir)), "/")
		oneCommit = oneCommit && p.Commit == points[0].Commit
	}
	shared := func(at func([]string) string) bool {
		return !slices.ContainsFunc(paths, func(p []string) bool { return len(p) == 1 || at(p) != at(paths[0]) })
	}
	for shared(func(p []string) string { return p[0] }) {
		for i := range paths {
			paths[i] = paths[i][1:]
		}
	}
	for shared(func(p []string) string { return p[len(p)-1] }) {
		for i := range paths {
			paths[i] = paths[i][:len(paths[i])-1]
		}
	}
	for i := range points {
		p := &points[i]
		p.Label = shortenMiddle(strings.Join(paths[i], "/"), 24)
		if p.Commit != "" && !oneCommit {
			p.Label = p.Commit[:min(len(p.Commit), shortCommit)]
			if p.Modified {
				p.Label += "+"
			}
		}
	}
}

// shortenMiddle keeps both ends of a folder's name, as either may tell it apart.
func shortenMiddle(name string, n int) string {
	if runes := []rune(name); len(runes) > n {
		return string(runes[:n/2]) + "…" + string(runes[len(runes)-(n-1)/2:])
	}
	return name
}

func markDifferences(points []Point) {
	checksum := points[0].FinalChecksum // the latest, as a run that crashed has none
	for i := 1; i < len(points); i++ {
		p, before := &points[i], &points[i-1]
		mark := func(what string, differs bool) {
			if differs {
				p.Differs = append(p.Differs, what)
			}
		}
		mark(OtherMachine, p.Machine != before.Machine)
		mark(OtherToolchain, !slices.EqualFunc(p.toolchain, before.toolchain, sameSetting))
		mark(OtherChecksum, checksum != "" && p.FinalChecksum != "" && p.FinalChecksum != checksum)
		mark(OtherBudget, p.Budget != before.Budget)
		_, unshared := compareParams(before, p)
		mark(OtherParams, unshared > 0)
		checksum = cmp.Or(p.FinalChecksum, checksum)
	}
}

// sameSetting forgives the linker's flags, which often stamp in the commit.
func sameSetting(a, b result.Setting) bool {
	return a == b || a.Name == b.Name && a.Name == "-ldflags"
}

// DiffersIn reports whether something changed since the result before.
func (p *Point) DiffersIn(what string) bool { return slices.Contains(p.Differs, what) }

// Changes reports whether something changes anywhere in the series.
func (s Series) Changes(what string) bool {
	return slices.ContainsFunc(s.Results, func(p Point) bool { return p.DiffersIn(what) })
}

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

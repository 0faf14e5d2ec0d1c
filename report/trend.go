package report

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/result"
)

const trendFormat = 1

// Trend sets results in the order of their commits, in one series for each
// workload, scenario and set of settings. The zero value is empty and usable.
type Trend struct {
	series map[string][]trendPoint
}

// trendPoint is what a trend keeps of one result.
type trendPoint struct {
	Dir           string         `json:"dir"`
	Commit        string         `json:"commit,omitempty"`
	Committed     time.Time      `json:"committed,omitzero"`
	Modified      bool           `json:"modified,omitempty"`
	Started       time.Time      `json:"started"`
	Verdict       result.Verdict `json:"verdict"`
	Reason        string         `json:"reason"`
	Function      string         `json:"function,omitempty"`
	Timed         bool           `json:"timed"` // every tick was measured
	Tick          result.Stats   `json:"tick_ns"`
	Restore       result.Stats   `json:"restore_ns"`
	SnapshotBytes result.Stats   `json:"snapshot_bytes"`
	Budget        int64          `json:"budget_ns"`
	FinalChecksum string         `json:"final_checksum"`
	Machine       result.Machine `json:"machine"`
	Busy          bool           `json:"busy,omitempty"`
	Comparison    *pairedChange  `json:"comparison,omitempty"`
	// Differs lists what, beside the commit, changed since the result before.
	Differs []string `json:"differs,omitempty"`

	label     string // the commit, or else the folder
	program   string
	culprit   string // Function and its place
	toolchain []result.Setting
	run       *result.Result // with nothing but what the series shares
}

// pairedChange is the only evidence in a trend that a time has changed.
type pairedChange struct {
	Verdict  result.Verdict `json:"verdict"`
	Reason   string         `json:"reason"`
	Base     string         `json:"base"`
	Change   float64        `json:"change"`
	Low      float64        `json:"low"`
	High     float64        `json:"high"`
	SameWork bool           `json:"same_work"`

	pairs int
}

// What a result may differ in from the one before.
const (
	otherMachine   = "machine"
	otherToolchain = "toolchain"
	otherChecksum  = "checksum"
	otherBudget    = "budget"
)

// trendSeries is the results that did the same job, oldest first.
type trendSeries struct {
	Workload string          `json:"workload"`
	Scenario string          `json:"scenario,omitempty"`
	Verdict  result.Verdict  `json:"verdict"` // the latest result's
	Answer   string          `json:"answer"`
	Notices  []string        `json:"notices,omitempty"`
	Settings result.Settings `json:"settings"` // the latest result's
	Results  []trendPoint    `json:"results"`

	subject, run string
}

// trendView is a trend as every output words it.
type trendView struct {
	Format  int            `json:"format"`
	Verdict result.Verdict `json:"verdict"`
	Answer  string         `json:"answer"`
	Series  []trendSeries  `json:"series"`
}

// Add takes in the result that is stored in the folder dir. It needs only what
// [result.LoadSummary] reads, and does not keep r.
func (t *Trend) Add(dir string, r *result.Result) {
	p := trendPoint{
		Dir: dir, Started: r.Started, Verdict: r.Verdict, Reason: r.Reason, Timed: finished(r) && r.Verification == nil && r.Tick.Max > 0,
		Tick: r.Tick, Restore: r.Restore, SnapshotBytes: r.SnapshotBytes, Budget: r.Settings.Budget,
		FinalChecksum: r.FinalChecksum, Machine: r.Machine, Busy: r.Noise.Contended, program: r.Build.Program,
		toolchain: append([]result.Setting{{Name: "go", Value: r.Build.Go}}, r.Build.Settings...),
		run:       &result.Result{Workload: r.Workload, Scenario: r.Scenario, Settings: r.Settings, Ticks: r.Settings.Ticks},
	}
	if r.Verification != nil {
		p.run.Verification = &result.Verification{}
	}
	// The commit is the program's, which says nothing of a library or a model.
	if r.Build.LibraryHash == "" && !strings.EqualFold(path.Ext(r.Settings.Source), ".toml") {
		p.Commit, p.Committed, p.Modified = r.Build.Commit, r.Build.Committed, r.Build.Modified
	}
	p.Function, p.culprit = guilty(r)
	if c := r.Comparison; c != nil {
		p.Comparison = &pairedChange{c.Verdict, c.Reason, c.Base, c.Change, c.Low, c.High, c.SameWork, len(c.Pairs)}
	}
	if t.series == nil {
		t.series = map[string][]trendPoint{}
	}
	key := seriesKey(p.run)
	t.series[key] = append(t.series[key], p)
}

// MarshalJSON writes the object that report --json prints.
func (t *Trend) MarshalJSON() ([]byte, error) { return json.Marshal(t.view()) }

// seriesKey leaves out what cannot change a tick's work, and folders, which
// differ from one checkout to the next.
func seriesKey(r *result.Result) string {
	s := r.Settings
	s.Source, s.Content, s.Budget, s.Pause, s.NoVerify, s.Ignore = "", place(s.Content, 0), 0, "", false, nil
	s.Params = slices.SortedStableFunc(slices.Values(s.Params), func(a, b result.Setting) int { return cmp.Compare(a.Name, b.Name) })
	key, _ := json.Marshal(struct { // settings that were loaded can be written
		Workload, Scenario string
		Verified           bool
		Settings           result.Settings
	}{r.Workload, r.Scenario, r.Verification != nil, s})
	return string(key)
}

func (p *trendPoint) time() time.Time {
	if p.Committed.IsZero() {
		return p.Started
	}
	return p.Committed
}

// view puts the series that fail first.
func (t *Trend) view() trendView {
	v := trendView{Format: trendFormat, Verdict: result.Inconclusive, Series: []trendSeries{}}
	for _, points := range t.series {
		v.Series = append(v.Series, newTrendSeries(slices.Clone(points)))
	}
	slices.SortFunc(v.Series, func(a, b trendSeries) int {
		return cmp.Or(cmp.Compare(severity(b.Verdict), severity(a.Verdict)), cmp.Compare(len(b.Results), len(a.Results)),
			cmp.Compare(a.subject, b.subject), cmp.Compare(a.Results[0].Dir, b.Results[0].Dir))
	})
	if len(v.Series) > 0 {
		v.Verdict = v.Series[0].Verdict
	}
	describeSeries(v.Series)
	v.Answer = trendAnswer(v.Series)
	return v
}

func newTrendSeries(points []trendPoint) trendSeries {
	slices.SortFunc(points, func(a, b trendPoint) int {
		return cmp.Or(a.time().Compare(b.time()), a.Started.Compare(b.Started), cmp.Compare(a.Dir, b.Dir))
	})
	labelPoints(points)
	markDifferences(points)
	latest := points[len(points)-1]
	return trendSeries{
		Workload: latest.run.Workload, Scenario: latest.run.Scenario, Settings: latest.run.Settings, Results: points,
		Verdict: latest.Verdict, Answer: seriesAnswer(points), Notices: seriesNotices(points), subject: subject(latest.run),
	}
}

// labelPoints names a result by its commit, unless that tells none apart, and
// otherwise by the part of its path that the others do not share.
func labelPoints(points []trendPoint) {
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
		if p.label = shortenMiddle(strings.Join(paths[i], "/"), 24); p.Commit != "" && !oneCommit {
			if p.label = p.Commit[:min(len(p.Commit), shortCommit)]; p.Modified {
				p.label += "+"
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

func markDifferences(points []trendPoint) {
	checksum := points[0].FinalChecksum // the latest, as a run that crashed has none
	for i := 1; i < len(points); i++ {
		p, before := &points[i], &points[i-1]
		mark := func(what string, differs bool) {
			if differs {
				p.Differs = append(p.Differs, what)
			}
		}
		mark(otherMachine, p.Machine != before.Machine)
		mark(otherToolchain, !slices.EqualFunc(p.toolchain, before.toolchain, sameSetting))
		mark(otherChecksum, checksum != "" && p.FinalChecksum != "" && p.FinalChecksum != checksum)
		mark(otherBudget, p.Budget != before.Budget)
		checksum = cmp.Or(p.FinalChecksum, checksum)
	}
}

// sameSetting forgives the linker's flags, which often stamp in the commit.
func sameSetting(a, b result.Setting) bool {
	return a == b || a.Name == b.Name && a.Name == "-ldflags"
}

func (p *trendPoint) differs(what string) bool { return slices.Contains(p.Differs, what) }

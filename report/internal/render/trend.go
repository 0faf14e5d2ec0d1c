package render

import (
	"cmp"
	"encoding/json"
	"path"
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
	otherParams    = "parameters"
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

// view puts the series that fail first.
func (t *Trend) view() trendView {
	v := trendView{Format: trendFormat, Verdict: result.Inconclusive, Series: []trendSeries{}}
	for _, points := range t.series {
		points = slices.SortedFunc(slices.Values(points), func(a, b trendPoint) int {
			return cmp.Or(a.time().Compare(b.time()), a.Started.Compare(b.Started), cmp.Compare(a.Dir, b.Dir))
		})
		for _, alike := range splitByParams(points) {
			v.Series = append(v.Series, newTrendSeries(alike))
		}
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

// Package trend sorts the results of many commits into series, and answers for each.
//
// An answer holds only what one result established by itself: its verdict, its
// paired comparison and its sizes. The same work can take half as long again in
// another run, so no time is ever set against another result's.
package trend

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const jsonFormat = 1

// History gathers results by workload, scenario and settings. The zero value is
// empty and usable.
type History struct {
	series map[string][]Point
}

// Point is what a trend keeps of one result.
type Point struct {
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
	Comparison    *PairedChange  `json:"comparison,omitempty"`
	// Differs lists what, beside the commit, changed since the result before.
	Differs []string `json:"differs,omitempty"`

	Label string `json:"-"` // the commit, or else the folder

	culprit   string // Function and its place
	toolchain []result.Setting
	run       *result.Result // with nothing but how it was measured
}

// PairedChange is the only evidence in a trend that a time has changed.
type PairedChange struct {
	Verdict  result.Verdict `json:"verdict"`
	Reason   string         `json:"reason"`
	Base     string         `json:"base"`
	Change   float64        `json:"change"`
	Low      float64        `json:"low"`
	High     float64        `json:"high"`
	SameWork bool           `json:"same_work"`

	pairs     int
	threshold float64
}

// What a result may differ in from the one before.
const (
	OtherMachine   = "machine"
	OtherToolchain = "toolchain"
	OtherChecksum  = "checksum"
	OtherBudget    = "budget"
	OtherParams    = "parameters"
)

// Series is the results that did the same job, oldest first.
type Series struct {
	Workload string          `json:"workload"`
	Scenario string          `json:"scenario,omitempty"`
	Verdict  result.Verdict  `json:"verdict"` // the latest result's
	Answer   string          `json:"answer"`
	Notices  []string        `json:"notices,omitempty"`
	Settings result.Settings `json:"settings"` // the latest result's
	Results  []Point         `json:"results"`

	Subject string `json:"-"`
	Run     string `json:"-"`
}

// Trend is a trend as every output words it.
type Trend struct {
	Format  int            `json:"format"`
	Verdict result.Verdict `json:"verdict"`
	Answer  string         `json:"answer"`
	Series  []Series       `json:"series"`
}

// Add takes in the result that is stored in the folder dir.
func (t *History) Add(dir string, r *result.Result) {
	p := Point{
		Dir: dir, Started: r.Started, Verdict: r.Verdict, Reason: r.Reason, Timed: view.Finished(r) && r.Verification == nil && r.Tick.Max > 0,
		Tick: r.Tick, Restore: r.Restore, SnapshotBytes: r.SnapshotBytes, Budget: r.Settings.Budget,
		FinalChecksum: r.FinalChecksum, Machine: r.Machine, Busy: r.Noise.Contended,
		toolchain: append([]result.Setting{{Name: "go", Value: r.Build.Go}}, r.Build.Settings...),
		run:       &result.Result{Workload: r.Workload, Scenario: r.Scenario, Settings: r.Settings, Ticks: r.Settings.Ticks, Build: r.Build, Checks: r.Checks},
	}
	if view.IsProgram(r.Settings) {
		p.toolchain = nil // Go built only rbbench
	}
	if r.Verification != nil {
		p.run.Verification = &result.Verification{}
	}
	// Earlier releases gave a library or a model the program's commit.
	if r.Build.FromCheckout || r.Build.LibraryHash == "" && !strings.EqualFold(path.Ext(r.Settings.Source), ".toml") {
		p.Commit, p.Committed, p.Modified = r.Build.Commit, r.Build.Committed, r.Build.Modified
	}
	p.Function, p.culprit = view.Guilty(r)
	if c := r.Comparison; c != nil {
		p.Comparison = &PairedChange{c.Verdict, c.Reason, c.Base, c.Change, c.Low, c.High, c.SameWork, len(c.Pairs), c.Threshold}
	}
	if t.series == nil {
		t.series = map[string][]Point{}
	}
	key := seriesKey(p.run)
	t.series[key] = append(t.series[key], p)
}

// Trend sorts the results into series, and puts those that fail first.
func (t *History) Trend() Trend {
	v := Trend{Format: jsonFormat, Verdict: result.Inconclusive, Series: []Series{}}
	for _, points := range t.series {
		points = slices.SortedFunc(slices.Values(points), func(a, b Point) int {
			return cmp.Or(a.Time().Compare(b.Time()), a.Started.Compare(b.Started), cmp.Compare(a.Dir, b.Dir))
		})
		for _, alike := range splitByParams(points) {
			v.Series = append(v.Series, newSeries(alike))
		}
	}
	slices.SortFunc(v.Series, func(a, b Series) int {
		return cmp.Or(cmp.Compare(view.Severity(b.Verdict), view.Severity(a.Verdict)), cmp.Compare(len(b.Results), len(a.Results)),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Results[0].Dir, b.Results[0].Dir))
	})
	if len(v.Series) > 0 {
		v.Verdict = v.Series[0].Verdict
	}
	describeSeries(v.Series)
	v.Answer = overallAnswer(v.Series)
	return v
}

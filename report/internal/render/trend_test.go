package render

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

// history makes up a passing result for each of n commits, measured in the
// opposite order, and lets edit change them.
func history(n int, edit func(i int, r *result.Result)) *Trend {
	var trend Trend
	base := fixture.Run(20, 7)
	for i := range n {
		r := *base
		r.Build.Commit, r.Build.Committed = fmt.Sprintf("c%06d-and-the-rest", i), base.Started.AddDate(0, 0, i-n)
		r.Started = base.Started.Add(-time.Duration(i) * time.Minute)
		edit(i, &r)
		trend.Add(fmt.Sprintf("history/%d/out", n-i), &r)
	}
	return &trend
}

func trendTerminal(t *testing.T, trend *Trend) string {
	t.Helper()
	var b strings.Builder
	if err := TerminalTrend(&b, trend, TerminalOptions{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func labels(s trendSeries) (all []string) {
	for _, p := range s.Results {
		all = append(all, p.label)
	}
	return all
}

func TestTrendOrder(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(int, *result.Result)
		want []string
	}{
		"by commit":           {func(int, *result.Result) {}, []string{"c000000", "c000001", "c000002"}},
		"else by start":       {func(_ int, r *result.Result) { r.Build.Committed = time.Time{} }, []string{"c000002", "c000001", "c000000"}},
		"a library has none":  {func(_ int, r *result.Result) { r.Build.LibraryHash = "1" }, []string{"1", "2", "3"}},
		"and nor has a model": {func(_ int, r *result.Result) { r.Settings.Source = "a.TOML" }, []string{"1", "2", "3"}},
	} {
		if got := labels(history(3, c.edit).view().Series[0]); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTrendKeepsUnlikeSettingsApart(t *testing.T) {
	for want, edit := range map[string]func(*result.Result){
		"rollback 3": func(r *result.Result) { r.Settings.Rollback = 3 },
		"seed 9":     func(r *result.Result) { r.Settings.Seed = 9 },
		"sparks=1":   func(r *result.Result) { r.Settings.Params = []result.Setting{{Name: "sparks", Value: "1"}} },
		"ranked":     func(r *result.Result) { r.Scenario = "ranked" },
		"verify":     func(r *result.Result) { r.Verification = &result.Verification{} },
		"": func(r *result.Result) {
			r.Settings.Source, r.Settings.Pause, r.Settings.Budget = "/elsewhere/duel", "off", ms
		},
	} {
		series := history(3, func(i int, r *result.Result) {
			if i == 1 {
				edit(r)
			}
		}).view().Series
		if last := series[len(series)-1]; (len(series) == 1) != (want == "") || !strings.Contains(last.subject+last.run, want) {
			t.Errorf("%q: %d series, the last of them %s %s", want, len(series), last.subject, last.run)
		}
	}
}

func TestTrendOutlivesANewParameter(t *testing.T) {
	series := history(4, func(i int, r *result.Result) {
		if i > 0 {
			r.Settings.Params = append([]result.Setting{{Name: "wind", Value: fmt.Sprint(i == 2)}}, r.Settings.Params...)
		}
	}).view().Series
	if len(series) != 2 || !slices.Equal(labels(series[0]), []string{"c000000", "c000001", "c000003"}) || !series[0].Results[1].differs(otherParams) ||
		!strings.HasSuffix(series[1].run, "workers, wind=true") {
		t.Errorf("got %+v", series)
	}
}

func TestTrendNeverCriesWolf(t *testing.T) {
	text := trendTerminal(t, history(6, func(i int, r *result.Result) { r.Tick = fixture.Flat(int64(1+i) * 2 * ms) }))
	if !strings.HasPrefix(text, "PASS  all 6 results pass\n") || strings.Contains(text, "%") || strings.Contains(text, "notice") ||
		!strings.Contains(text, "cannot prove a change") || !strings.Contains(text, "rbbench gate duel --base-ref c000000") {
		t.Errorf("times that rose sixfold in separate runs gave\n%s", text)
	}
}

// eventful has a little of everything that a trend marks.
func eventful(i int, r *result.Result) {
	r.Tick = result.Stats{P50: 7*ms + int64(i*i%7)*200*µs, P99: 9*ms + int64(i*i%5)*400*µs, Max: 11*ms + int64(i%3)*ms}
	r.Comparison = &result.Comparison{Verdict: result.Pass, Change: 0.002, Low: -0.01, High: 0.012, SameWork: true, Pairs: make([]result.Pair, 6)}
	if i == 2 {
		r.Verdict, r.Reason, r.Comparison = result.Fail, fixture.Compared().Reason, fixture.Compared().Comparison
	}
	if i == 3 {
		r.Verdict, r.Reason, r.Interrupted, r.FinalChecksum, r.Noise.Contended = result.Inconclusive, "interrupted", true, "", true
	}
	if i >= 4 {
		r.FinalChecksum, r.SnapshotBytes = "0000000000000001", fixture.Flat(3<<20)
	}
	if i >= 6 {
		r.Verdict, r.Reason, r.Tick.Max, r.Machine.CPU = result.Fail, "9 ticks over 16.6 ms", 22*ms, "Other CPU"
		r.Incidents = []result.Incident{{Function: "a/duel.spawn", File: "emitter.go", Line: 88}}
	}
}

func TestTrendSaysWhatIsKnown(t *testing.T) {
	trend := history(8, eventful)
	text := trendTerminal(t, trend)
	for _, want := range []string{
		"FAIL  fails since c000006 (c000005 passed on another machine): 9 ticks over 16.6 ms, in duel.spawn (emitter.go:88); a paired comparison failed at c000002\n",
		"+5.2% (+4.1% to +6.3%)", "other work than its base", "the machine changes at c000006:", "the checksum changes at c000004:",
		"busy at c000003", "did not finish at c000003", "from 1 MiB at c000000 to 3 MiB at c000007",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	var read trendView
	data, err := json.Marshal(trend)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if p := read.Series[0].Results; err != nil || p[2].Comparison.Change != 0.052 || p[3].Timed || p[6].Function != "a/duel.spawn" || !slices.Equal(p[6].Differs, []string{"machine"}) {
		t.Errorf("%s, %v", data, err)
	}
}

func TestWriteTrendCopesWithEveryShape(t *testing.T) {
	t.Parallel()
	trend, dir := history(8, eventful), t.ArtifactDir()
	for name, example := range fixture.Examples {
		trend.Add(fixture.Hostile+name, example())
	}
	if err := WriteTrend(dir, trend); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, trendPage))
	if text := string(page); strings.Contains(text, "<img src=x") || strings.Contains(text, "ZgotmplZ") || !strings.Contains(text, "波動拳 удар") {
		t.Error("a name became markup, or was lost")
	}
	picture, err := os.Open(filepath.Join(dir, trendPicture))
	if err != nil {
		t.Fatal(err)
	}
	defer picture.Close()
	if size, err := png.DecodeConfig(picture); err != nil || size.Height != 800*pictureSeries {
		t.Errorf("%+v, %v", size, err)
	}
	if strings.ContainsAny(trendTerminal(t, trend), "\x1b\u202e") {
		t.Error("a control character reached the terminal")
	}
}

func TestTrendChartKeepsASpikeOfOneCommit(t *testing.T) {
	chart := trendChart(history(2000, func(i int, r *result.Result) {
		if r.Tick, r.Restore, r.SnapshotBytes, r.Settings.Budget = fixture.Flat(ms), fixture.Flat(0), fixture.Flat(0), 0; i == 1234 {
			r.Tick = fixture.Flat(10 * ms)
		}
	}).view().Series[0])
	if !rowHasBlue(chart, chart.Bounds().Dy()/2) {
		t.Error("the spike does not show")
	}
}

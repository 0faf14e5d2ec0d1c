package trend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

const ms = int64(time.Millisecond)

func seriesOf(n int, edit func(i int, r *result.Result)) []Series {
	var h History
	fixture.History(n, edit, h.Add)
	return h.Trend().Series
}

func labels(s Series) (all []string) {
	for _, p := range s.Results {
		all = append(all, p.Label)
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
		if got := labels(seriesOf(3, c.edit)[0]); !slices.Equal(got, c.want) {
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
		series := seriesOf(3, func(i int, r *result.Result) {
			if i == 1 {
				edit(r)
			}
		})
		if last := series[len(series)-1]; (len(series) == 1) != (want == "") || !strings.Contains(last.Subject+last.Run, want) {
			t.Errorf("%q: %d series, the last of them %s %s", want, len(series), last.Subject, last.Run)
		}
	}
}

func TestTrendOutlivesANewParameter(t *testing.T) {
	series := seriesOf(4, func(i int, r *result.Result) {
		if i > 0 {
			r.Settings.Params = append([]result.Setting{{Name: "wind", Value: fmt.Sprint(i == 2)}}, r.Settings.Params...)
		}
	})
	if len(series) != 2 || !slices.Equal(labels(series[0]), []string{"c000000", "c000001", "c000003"}) || !series[0].Results[1].DiffersIn(OtherParams) ||
		!strings.HasSuffix(series[1].Run, "workers, wind=true") {
		t.Errorf("got %+v", series)
	}
}

func TestTrendGoesByAProgramsArguments(t *testing.T) {
	commands := [][]string{{"node", "game.js"}, {"/opt/node", "/ci/game.js"}, {"node", "game.js", "--hard"}}
	series := seriesOf(3, func(i int, r *result.Result) {
		r.Settings.Command, r.Settings.CommandDir = commands[i], fmt.Sprint("/job-", i)
	})
	if len(series) != 2 || !strings.Contains(series[0].Run+series[1].Run, "game.js --hard") || strings.Contains(series[0].Run, "worker") {
		t.Errorf("got %+v", series)
	}
}

package report

import (
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/result"
)

func history(n int, edit func(i int, r *result.Result)) *Trend {
	var t Trend
	fixture.History(n, edit, t.Add)
	return &t
}

func trendTerminal(t *testing.T, all *Trend) string {
	t.Helper()
	var b strings.Builder
	if err := (Printer{}).Trend(&b, all); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTrendNeverCriesWolf(t *testing.T) {
	text := trendTerminal(t, history(6, func(i int, r *result.Result) { r.Tick = fixture.Flat(int64(1+i) * 2 * ms) }))
	if !strings.HasPrefix(text, "PASS  all 6 results pass\n") || strings.Contains(text, "%") || strings.Contains(text, "notice") ||
		!strings.Contains(text, "cannot prove a change") || !strings.Contains(text, "rbbench gate duel --base-ref c000000") {
		t.Errorf("times that rose sixfold in separate runs gave\n%s", text)
	}
}

func TestTrendSaysWhatIsKnown(t *testing.T) {
	all := history(8, fixture.Eventful)
	text := trendTerminal(t, all)
	for _, want := range []string{
		"FAIL  fails since c000006 (c000005 passed on another machine): 9 ticks over 16.6 ms, in duel.spawn (emitter.go:88); a paired comparison failed at c000002\n",
		"+5.2% (+4.1% to +6.3%)", "other work than its base", "the machine changes at c000006:", "the checksum changes at c000004:",
		"busy at c000003", "did not finish at c000003", "from 1 MiB at c000000 to 3 MiB at c000007",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	var read struct {
		Series []struct{ Results []trend.Point }
	}
	data, err := json.Marshal(all)
	if err == nil {
		err = json.Unmarshal(data, &read)
	}
	if p := read.Series[0].Results; err != nil || p[2].Comparison.Change != 0.052 || p[3].Timed || p[6].Function != "a/duel.spawn" || !slices.Equal(p[6].Differs, []string{"machine"}) {
		t.Errorf("%s, %v", data, err)
	}
}

func TestWriteTrendCopesWithEveryShape(t *testing.T) {
	t.Parallel()
	all, dir := history(8, fixture.Eventful), t.ArtifactDir()
	for name, example := range fixture.Examples {
		all.Add(fixture.Hostile+name, example())
	}
	if err := WriteTrend(dir, all); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, "trend.html"))
	if text := string(page); strings.Contains(text, "<img src=x") || strings.Contains(text, "ZgotmplZ") || !strings.Contains(text, "波動拳 удар") {
		t.Error("a name became markup, or was lost")
	}
	picture, err := os.Open(filepath.Join(dir, "trend.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer picture.Close()
	if size, err := png.DecodeConfig(picture); err != nil || size.Height != 800*pictureSeries {
		t.Errorf("%+v, %v", size, err)
	}
	if strings.ContainsAny(trendTerminal(t, all), "\x1b\u202e") {
		t.Error("a control character reached the terminal")
	}
}

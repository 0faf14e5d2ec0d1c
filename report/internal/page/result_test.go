package page

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func pageText(t *testing.T, r *result.Result) string {
	t.Helper()
	var b bytes.Buffer
	if err := Result(&b, r, fstest.MapFS{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestFirstScreenNamesTheFunction(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Examples["fail"]()), "</header>")
	for _, want := range []string{">fail<", "9 ticks over 16.6 ms", ">duel.(*emitter).spawn<", "emitter.go:88", "9f2c41d07be35a68"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestFirstScreenDoubtsASlowestTickThatLoopsQuickly(t *testing.T) {
	r := fixture.Examples["depth-0"]()
	for median, want := range map[int64]bool{r.Slowest.Worst / 10: true, r.Slowest.Worst * 9 / 10: false} {
		r.Slowest.Loop = &result.Loop{Median: median}
		if header, _, _ := strings.Cut(pageText(t, r), "</header>"); strings.Contains(header, "does not explain the rest") != want {
			t.Errorf("looped in %d ns of %d: want a note: %t", median, r.Slowest.Worst, want)
		}
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	for _, name := range []string{"hostile", "hostile-compared", "hostile-desynced", "hostile-client", "hostile-shapes", "hostile-snapshots"} {
		page := pageText(t, fixture.Examples[name]())
		if strings.Contains(page, "<img") || strings.Count(page, "</script>") != 2 {
			t.Errorf("%s: a name became markup", name)
		}
		if !strings.Contains(page, "波動拳 удар") {
			t.Errorf("%s: non-Latin text was lost", name)
		}
	}
}

func TestFirstScreenShowsTheComparison(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Compared()), "</header>")
	for _, want := range []string{"ranked (duel)", "5.2% (", ">duel.(*emitter).spawn<", "emitter.go:88", "different work"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestFirstScreenSetsTheNetworkBesideTheWorstCase(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Peers()), "</header>")
	for _, want := range []string{"net rtt=300ms,loss=2%", "<strong>0%</strong>", "forced depth 7", "<strong>25%</strong>", "9 net pauses"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func unpack(p packed) (values []int64) {
	for len(p) > 0 {
		v, n := binary.Varint(p)
		values, p = append(values, v), p[n:]
	}
	return values
}

func TestThinnedPageKeepsSpikes(t *testing.T) {
	r := fixture.Spiky(3*pageTicks, 123_457)
	r.Series[123_458].Restore = 5 * µs
	s := packSeries(r.Series, nil)
	gaps, at := unpack(s.Gap), slices.Index(unpack(s.Resimulation), 10*ms)
	var tick int64
	for _, gap := range gaps[:at+1] {
		tick += gap
	}
	if len(gaps) > pageTicks || tick != 123_457 || !slices.Contains(unpack(s.Restore), 5*µs) {
		t.Errorf("%d rows, with the spike at tick %d; want it and the slow restore beside it", len(gaps), tick)
	}
}

func TestPageKeepsTheIncidentsSpansFirst(t *testing.T) {
	r := fixture.Run(600, 7)
	r.Details[len(r.Details)-1].Tick = 99_999
	r.Incidents[1].Tick = 99_999
	for tick := range 5000 {
		r.Incidents = append(r.Incidents, r.Incidents[0])
		r.Details = append(r.Details, result.Detail{Tick: 1000 + tick, Steps: r.Details[1].Steps})
	}
	if kept := newPageData(r).Details; len(kept) == len(r.Details) || kept[len(kept)-1].Tick != 99_999 {
		t.Errorf("kept %d of %d ticks' spans; want fewer, with the last incident's among them", len(kept), len(r.Details))
	}
}

func TestThinnedTraceKeepsPeaksAndDips(t *testing.T) {
	r := fixture.Spiky(5*pageTracePlaces, 0)
	r.Network, r.Columns = new(result.Network), []result.Column{fixture.Column(result.ColumnAdvantage, r.Ticks, 1, 1)}
	r.Columns[0].Values[51], r.Columns[0].Values[52] = -7, 9
	n := newPageNetwork(r)
	low, high := unpack(n.Traces["advantage_ns"].Low), unpack(n.Traces["advantage_ns"].High)
	if len(high) != pageTracePlaces || low[51/n.Step] != -7 || high[52/n.Step] != 9 {
		t.Errorf("%d places, and the eleventh runs from %d to %d", len(high), low[10], high[10])
	}
}

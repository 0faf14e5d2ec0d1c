package page

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const (
	µs = int64(time.Microsecond)
	ms = int64(time.Millisecond)
)

func TestCauseChoosesTheFirstFlameGraph(t *testing.T) {
	r := fixture.Profiled()
	folder, in := fixture.Profiles(t, r), r.Incidents[0]
	in.HeapProfile = in.CPUProfile
	for cause, want := range map[result.Cause]string{result.CauseCode: "CPU", result.CauseBlocked: "Wall clock", result.CauseGC: "Allocations"} {
		in.Cause = cause
		if set := (&flameDrawer{folder: folder}).finding(view.Finding{Incident: in}); len(set.Graphs) != 4 || set.Graphs[0].Name != want {
			t.Errorf("%s has the graphs %+v; want 4, with %s first", cause, set.Graphs, want)
		}
	}
}

func TestFlameGraphsSayTheirTotals(t *testing.T) {
	r := fixture.Profiled()
	folder := fixture.Profiles(t, r) // 18 ms in a tick, and 10 ms more than in an ordinary one
	for _, c := range []struct {
		cause        result.Cause
		excess, rest int64
		first        string
	}{
		{result.CauseCode, 14 * ms, 6 * ms, "What tick 312 adds to ordinary tick 300, scaled to the excess of 14 ms"},
		{result.CauseCode, 14 * ms, 0, "summed over threads: 18 ms in all, as sampled"},
		{result.CauseCode, 90 * ms, 6 * ms, "summed over threads: 18 ms in all, as sampled"},
		{result.CauseSustained, 14 * ms, 6 * ms, "summed over threads, scaled to the tick's time of 20 ms"},
	} {
		in := r.Incidents[0]
		in.Cause, in.Excess, in.Rest = c.cause, c.excess, c.rest
		fixture.WantWords(t, (&flameDrawer{folder: folder}).finding(view.Finding{Incident: in}).Graphs[0].Caption, c.first)
	}
}

func TestEmptyProfileHasNoDifference(t *testing.T) {
	r := fixture.Profiled()
	folder, in := fixture.Profiles(t, r), r.Incidents[0]
	folder[in.CPUProfile] = fixture.EncodeProfile(t, "")
	if set := (&flameDrawer{folder: folder}).finding(view.Finding{Incident: in}); len(set.Graphs) != 1 || set.Graphs[0].Difference || len(set.Problems) != 1 {
		t.Errorf("got %+v; want the wall clock alone, and one note", set)
	}
}

// The longest run that a page holds whole, with all else at its limit too.
func TestFullestPageFitsInTenMegabytes(t *testing.T) {
	t.Parallel()
	r := fixture.Run(pageTicks, 7)
	net := fixture.Peers()
	r.Network, r.Settings.Net = net.Network, net.Settings.Net
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range net.Columns {
		values := make([]int64, pageTicks)
		for i := range values {
			values[i] = c.Values[random.IntN(len(c.Values))]
		}
		r.Columns = append(r.Columns, result.Column{Name: c.Name, Values: values})
	}
	r.Incidents[0].Chain = slices.Repeat([]result.Link{{Source: slices.Repeat([]result.SourceLine{{Text: strings.Repeat("<", 300), Share: 0.01}}, 100)}}, 8)
	for tick := range 5000 {
		r.Incidents = append(r.Incidents, r.Incidents[0])
		r.Details = append(r.Details, result.Detail{Tick: 1000 + tick, Steps: r.Details[1].Steps})
	}
	var samples []fixture.Sample
	for range 3000 {
		samples = append(samples, fixture.Sample{Task: "step", Stack: []string{fmt.Sprintf("f%x", random.Uint64()), fmt.Sprintf("g%x", random.Uint64())}, Value: random.Int64N(ms)})
	}
	wide := fixture.EncodeProfile(t, "a.go", samples...)

	var page bytes.Buffer
	if err := Result(&page, r, fstest.MapFS{r.Incidents[0].CPUProfile: wide, r.Incidents[0].WallProfile: wide}); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d bytes", page.Len())
	if page.Len() >= 10_000_000 {
		t.Errorf("the page has %d bytes", page.Len())
	}
	fixture.WantWords(t, page.String(), "smallest and deepest calls merged", "profile does not fit on this page", "source does not fit")
	if n := strings.Count(page.String(), "function stackViewer("); n != 1 {
		t.Errorf("the page holds pprof's viewer %d times", n)
	}
}

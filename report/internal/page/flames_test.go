package page

import (
	"bytes"
	"fmt"
	"math/rand/v2"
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
	fixture.WantWords(t, page.String(), "smallest and deepest calls merged", "does not fit on this page")
	if n := strings.Count(page.String(), "function stackViewer("); n != 1 {
		t.Errorf("the page holds pprof's viewer %d times", n)
	}
}

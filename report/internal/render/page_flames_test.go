package render

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// profiled is a failed run whose first incident has every profile of a loop.
func profiled() *result.Result {
	r := synthetic(600, 7)
	r.Incidents[0].DiffProfile = "profiles/tick-312.diff.pprof"
	return r
}

type sample struct {
	task  string
	stack []string // outermost first
	value int64
}

func encodeProfile(t *testing.T, file string, samples ...sample) *fstest.MapFile {
	t.Helper()
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	for _, s := range samples {
		var stack []*profile.Location
		for _, name := range slices.Backward(s.stack) {
			id := uint64(len(p.Function) + 1)
			f := &profile.Function{ID: id, Name: name, Filename: file}
			l := &profile.Location{ID: id, Line: []profile.Line{{Function: f}}}
			p.Function, p.Location, stack = append(p.Function, f), append(p.Location, l), append(stack, l)
		}
		p.Sample = append(p.Sample, &profile.Sample{Location: stack, Value: []int64{s.value}, Label: map[string][]string{"task": {s.task}}})
	}
	var b bytes.Buffer
	if err := p.Write(&b); err != nil {
		t.Fatal(err)
	}
	return &fstest.MapFile{Data: b.Bytes()}
}

// profilesOf makes up the profiles that r names. In a tick, the guilty function
// takes 11 ms itself and 2 ms in a callee.
func profilesOf(t *testing.T, r *result.Result) fstest.MapFS {
	folder := fstest.MapFS{}
	add := func(path, task, function, file string, iterations, others int64) {
		folder[cmp.Or(path, "unused")] = encodeProfile(t, file,
			sample{task, []string{"duel.step", function}, 11 * ms * iterations},
			sample{task, []string{"duel.step", function, "duel.sin"}, 2 * ms * iterations},
			sample{"animation", []string{"duel.animate"}, others * iterations})
	}
	for _, in := range r.Incidents {
		if in.Loop != nil {
			add(in.CPUProfile, in.Task, in.Function, in.File, int64(in.Loop.Iterations), 5*ms)
			add(in.WallProfile, in.Task, in.Function, in.File, 1, 5*ms)
			add(in.DiffProfile, in.Task, in.Function, in.File, 1, -3*ms)
		}
	}
	if c := r.Comparison; c != nil {
		add(c.DiffProfile, c.Task, c.Function, c.File, 1, -3*ms)
	}
	return folder
}

func TestCauseChoosesTheFirstFlameGraph(t *testing.T) {
	r := profiled()
	folder, in := profilesOf(t, r), r.Incidents[0]
	in.HeapProfile = in.CPUProfile
	for cause, want := range map[result.Cause]string{result.CauseCode: "CPU", result.CauseBlocked: "Wall clock", result.CauseGC: "Allocations"} {
		in.Cause = cause
		if set := (&flameDrawer{folder: folder}).finding(finding{Incident: in}); len(set.Graphs) != 4 || set.Graphs[0].Name != want {
			t.Errorf("%s has the graphs %+v; want 4, with %s first", cause, set.Graphs, want)
		}
	}
}

func TestEmptyProfileHasNoDifference(t *testing.T) {
	r := profiled()
	folder, in := profilesOf(t, r), r.Incidents[0]
	folder[in.CPUProfile] = encodeProfile(t, "")
	if set := (&flameDrawer{folder: folder}).finding(finding{Incident: in}); len(set.Graphs) != 1 || set.Graphs[0].Difference || len(set.Problems) != 1 {
		t.Errorf("got %+v; want the wall clock alone, and one note", set)
	}
}

func TestUnreadableProfilesLeaveNotes(t *testing.T) {
	r, outside := profiled(), t.TempDir()
	in, dir := &r.Incidents[0], filepath.Join(outside, "result")
	good := profilesOf(t, r)[in.CPUProfile].Data
	in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile = "cut", "absent", "../good", "link"
	for _, err := range []error{
		os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(outside, "good"), good, 0o666), os.WriteFile(filepath.Join(dir, "cut"), good[:len(good)/2], 0o666),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(outside, "good"), filepath.Join(dir, "link")); err != nil {
		t.Skipf("this system makes no links: %v", err)
	}
	if err := Write(dir, r); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, pageFile))
	wantWords(t, string(page), "cut: the profile is damaged", "absent: the profile is missing",
		"../good: the profile is not a file inside the result folder", "link: the profile is not a file inside the result folder")
	if bytes.Contains(page, []byte("data-graph=")) {
		t.Error("a graph was drawn")
	}
}

// The longest run that a page holds whole, with all else at its limit too.
func TestFullestPageFitsInTenMegabytes(t *testing.T) {
	t.Parallel()
	r := synthetic(pageTicks, 7)
	net := peers()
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
	var samples []sample
	for range 3000 {
		samples = append(samples, sample{"step", []string{fmt.Sprintf("f%x", random.Uint64()), fmt.Sprintf("g%x", random.Uint64())}, random.Int64N(ms)})
	}
	wide := encodeProfile(t, "a.go", samples...)

	var page strings.Builder
	if err := writePage(&page, r, fstest.MapFS{r.Incidents[0].CPUProfile: wide, r.Incidents[0].WallProfile: wide}); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d bytes", page.Len())
	if page.Len() >= 10_000_000 {
		t.Errorf("the page has %d bytes", page.Len())
	}
	wantWords(t, page.String(), "smallest and deepest calls merged", "does not fit on this page")
	if n := strings.Count(page.String(), "function stackViewer("); n != 1 {
		t.Errorf("the page holds pprof's viewer %d times", n)
	}
}

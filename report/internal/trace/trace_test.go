package trace

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

const µs = int64(time.Microsecond)

// event is an event of Chrome's Trace Event Format, in microseconds.
type event struct {
	Name     string  `json:"name"`
	Category string  `json:"cat"`
	Type     string  `json:"ph"`
	Time     float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Track    int     `json:"tid"`
	Args     struct {
		Name  string `json:"name"`
		Frame *int   `json:"frame"`
	} `json:"args"`
}

// readTrace returns each track's slices by the track's name. It fails unless
// they nest when start and duration are added as a viewer adds them.
func readTrace(t rapid.TB, r *result.Result) (tracks map[string][]event, size int) {
	t.Helper()
	var b bytes.Buffer
	if err := Write(&b, r); err != nil {
		t.Fatal(err)
	}
	var file struct{ TraceEvents []event }
	if err := json.Unmarshal(b.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	tracks = map[string][]event{}
	names, open := map[int]string{}, map[int][]float64{}
	for _, e := range file.TraceEvents {
		if e.Type == "M" {
			names[e.Track] = e.Args.Name
			continue
		}
		ends, name := open[e.Track], names[e.Track]
		for len(ends) > 0 && ends[len(ends)-1] < e.Time {
			ends = ends[:len(ends)-1]
		}
		if n := len(tracks[name]); e.Type != "X" || e.Duration <= 0 || name == "" || n > 0 && tracks[name][n-1].Time > e.Time ||
			len(ends) > 0 && e.Time+e.Duration >= ends[len(ends)-1] {
			t.Fatalf("on track %q, %+v does not nest in slices that end at %v", name, e, ends)
		}
		open[e.Track], tracks[name] = append(ends, e.Time+e.Duration), append(tracks[name], e)
	}
	return tracks, b.Len()
}

func TestTraceHasATrackForEachWorker(t *testing.T) {
	r := fixture.Run(600, 7)
	tracks, _ := readTrace(t, r)
	for track, wants := range map[string][]string{
		"ticks":     {"tick 0", "tick 312", "restore", "resimulate", "save", "render"},
		"incidents": {"frame 312: +13.4 ms in task particles: duel.(*emitter).spawn (emitter.go:88), cause code"},
		"worker 0":  {"animation", "skinning", "restore world", "save world", "fix-up"},
		"worker 1":  {"particles", "restore sparks"},
	} {
		for _, want := range wants {
			if !slices.ContainsFunc(tracks[track], func(e event) bool { return e.Name == want }) {
				t.Errorf("track %q has no %q", track, want)
			}
		}
	}
	spans := 0
	for _, d := range r.Details {
		spans += len(d.Zones)
		for _, step := range d.Steps {
			spans += len(step.Spans)
		}
	}
	if got := len(tracks["worker 0"]) + len(tracks["worker 1"]); got != spans || len(tracks) != 4 || len(tracks["incidents"]) != 9 {
		t.Errorf("%d of %d spans on %d tracks, and %d ticks marked", got, spans, len(tracks), len(tracks["incidents"]))
	}
	if got, want := tracks["ticks"][0].Duration, float64(r.Series[0].Total)/1e3; got > want || got < want-0.01 {
		t.Errorf("tick 0 lasts %v µs, want %v", got, want)
	}
}

func TestTraceNestsWhateverTheZonesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := fixture.Run(1, 0)
		for range rapid.IntRange(0, 30).Draw(t, "zones") {
			start := rapid.Int64Range(-10, 60).Draw(t, "start")
			r.Details[0].Zones = append(r.Details[0].Zones, result.Span{Start: 20*µs + start, End: 20*µs + start + rapid.Int64Range(0, 40).Draw(t, "length")})
		}
		readTrace(t, r)
	})
}

func TestTraceIsBoundedAndKeepsIncidents(t *testing.T) {
	r := fixture.Run(600, 7)
	r.Tasks[1].Name = strings.Repeat("<", 5000)
	for tick := range 1000 {
		r.Details = slices.Insert(r.Details, 0, result.Detail{Tick: tick % 300, Steps: r.Details[len(r.Details)-1].Steps})
	}
	tracks, size := readTrace(t, r)
	if size > mostBytes || size < mostBytes/2 || len(tracks["incidents"]) != 9 {
		t.Errorf("%d bytes, with %d of the incidents' 9 ticks", size, len(tracks["incidents"]))
	}
}

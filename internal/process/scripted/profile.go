package scripted

import (
	"bytes"
	"reflect"
	"strconv"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/superpause"
)

// period is the time that one sample stands for.
const period = time.Millisecond

// caller is the engine's frame below every call of the game.
var caller = reflect.TypeFor[engine.Engine]().PkgPath() + ".(*Engine).execute"

// recorder makes up the profile of scripted work.
type recorder struct {
	kind      superpause.Kind
	profile   profile.Profile
	locations map[string]*profile.Location // by function
}

func newRecorder(kind superpause.Kind) *recorder {
	r := &recorder{kind: kind, locations: map[string]*profile.Location{}}
	r.profile.PeriodType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	if kind == superpause.Wall {
		r.profile.PeriodType.Type = "wallclock"
	}
	r.profile.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, r.profile.PeriodType}
	return r
}

// add records what such a profiler would see of w. r may be nil.
func (r *recorder) add(phase timing.Phase, frame int, w Work) {
	if r == nil || w.Blocked && r.kind != superpause.Wall {
		return
	}
	s := &profile.Sample{Value: []int64{max(1, int64(w.Time/period)), int64(w.Time)}}
	switch r.kind {
	case superpause.Heap:
		s.Value = []int64{w.Allocs, w.Allocs << 10}
	case superpause.CPU, superpause.FineCPU:
		s.Label = map[string][]string{"phase": {string(phase.Name())}, "frame": {strconv.Itoa(frame)}, "task": {"step"}}
	}
	if w.Blocked {
		s.Location = append(s.Location, r.location("runtime.gopark"))
	}
	s.Location = append(s.Location, r.location(w.Function), r.location("main.Step"), r.location(caller))
	r.profile.Sample = append(r.profile.Sample, s)
}

func (r *recorder) location(function string) *profile.Location {
	if r.locations[function] == nil {
		id := uint64(len(r.locations) + 1)
		f := &profile.Function{ID: id, Name: function, Filename: "game.go"}
		r.locations[function] = &profile.Location{ID: id, Line: []profile.Line{{Function: f, Line: 1}}}
		r.profile.Function, r.profile.Location = append(r.profile.Function, f), append(r.profile.Location, r.locations[function])
	}
	return r.locations[function]
}

func (r *recorder) encode() ([]byte, error) {
	var out bytes.Buffer
	err := r.profile.Compact().Write(&out)
	return out.Bytes(), err
}

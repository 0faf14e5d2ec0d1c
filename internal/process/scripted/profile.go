package scripted

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/superpause"
)

// exactPeriod is the time that one sample of an exact profile stands for.
const exactPeriod = time.Millisecond

// periods are those of the real profilers on Linux: of Go's or the native one, whichever is slower.
var periods = map[superpause.Kind]time.Duration{
	superpause.CPU: time.Second / 1000, superpause.FineCPU: time.Second / 2250, superpause.DenseCPU: time.Second / 8250,
	superpause.Wall: time.Second / 396,
}

// caller is the engine's frame below every call of the game.
var caller = reflect.TypeFor[engine.Engine]().PkgPath() + ".(*Engine).execute"

// recorder makes up the profile of scripted work.
type recorder struct {
	kind      superpause.Kind
	chance    rand.Source
	profile   profile.Profile
	locations map[string]*profile.Location // by function
	samples   map[place]*profile.Sample
	kernel    protocol.KernelUse
}

// place is what tells samples apart.
type place struct {
	phase timing.Phase // Outside for another goroutine
	frame int
	// function is the game's, and below is the runtime's function that it calls.
	function, below string
	runtime         string
	labelled        bool
}

func newRecorder(kind superpause.Kind, chance rand.Source) *recorder {
	r := &recorder{kind: kind, chance: chance, locations: map[string]*profile.Location{}, samples: map[place]*profile.Sample{}}
	r.profile.PeriodType = &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	if kind == superpause.Wall {
		r.profile.PeriodType.Type = "wallclock"
	}
	r.profile.SampleType = []*profile.ValueType{{Type: "samples", Unit: "count"}, r.profile.PeriodType}
	return r
}

// add records what such a profiler would see of w. r may be nil.
func (r *recorder) add(phase timing.Phase, frame int, w Work) {
	if r == nil {
		return
	}
	at, amount := place{phase: phase, frame: frame, function: w.Function, runtime: w.Runtime, labelled: w.Labelled}, int64(w.Time)
	switch {
	case r.kind == superpause.Heap || r.kind == protocol.EveryAllocation:
		amount = w.Allocs << 10
	case w.Hidden:
		r.kernel.Add(protocol.KernelUse{PageFaults: w.PageFaults, Time: w.Time, Hidden: true})
		return
	case w.Holder != "":
		r.sample(place{function: w.Holder}).Value[1] += amount
		at.below = "sync.(*Mutex).Lock"
	case w.Blocked:
		at.below = "time.Sleep"
	case w.Collecting:
		at.below = "runtime.gcAssistAlloc"
	}
	if !w.Blocked || r.kind == superpause.Wall {
		r.sample(at).Value[1] += amount
	}
}

func (r *recorder) sample(at place) *profile.Sample {
	if r.samples[at] != nil {
		return r.samples[at]
	}
	s, stack := &profile.Sample{Value: make([]int64, 2)}, []string{at.function, "main.Step", caller}
	switch {
	case at.phase == timing.Outside:
		stack = []string{at.function, "main.loader"}
	case at.labelled || r.kind == superpause.CPU || r.kind == superpause.FineCPU || r.kind == superpause.DenseCPU:
		s.Label = map[string][]string{"phase": {string(at.phase.Name())}, "frame": {strconv.Itoa(at.frame)}, "task": {"step"}}
		if at.runtime != "" {
			s.Label["runtime"] = []string{at.runtime}
		}
		if at.phase.OnParts() {
			s.Label["task"] = []string{"state"}
		}
	}
	if at.below != "" {
		stack = slices.Insert(stack, 0, at.below)
	}
	if at.below != "" && r.kind == superpause.Wall && !strings.HasPrefix(at.below, "runtime.") {
		stack = slices.Insert(stack, 0, "runtime.gopark")
	}
	for _, function := range stack {
		s.Location = append(s.Location, r.location(function))
	}
	r.samples[at], r.profile.Sample = s, append(r.profile.Sample, s)
	return s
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
	for _, s := range r.profile.Sample {
		s.Value[0] = max(min(s.Value[1], 1), s.Value[1]/int64(exactPeriod))
		if r.kind == protocol.EveryAllocation {
			s.Value[0] = s.Value[1] >> 10
		}
		if period := periods[r.kind]; r.chance != nil && period > 0 && s.Value[1] > 0 {
			s.Value[0] = int64(distuv.Poisson{Lambda: float64(s.Value[1]) / float64(period), Src: r.chance}.Rand())
			s.Value[1] = s.Value[0] * int64(period)
		}
	}
	var out bytes.Buffer
	err := r.profile.Compact().Write(&out)
	return out.Bytes(), err
}

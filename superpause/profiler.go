package superpause

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/sampler"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// Profiler samples the stacks of a game, and names their functions.
type Profiler interface {
	// Start begins a profile. stop ends it, and returns it in pprof's format.
	Start() (stop func() ([]byte, error), err error)
}

// Kind is what a profile measures. It is also the [Profiler] that measures
// that in Go code.
type Kind string

// The kinds of profile.
const (
	// CPU is processor time, at 250 samples a second on Linux and 100 elsewhere.
	CPU Kind = "cpu"
	// FineCPU samples several times as fast where Linux allows, to show a change
	// of a few percent.
	FineCPU Kind = "fine-cpu"
	// DenseCPU samples Go code four times as fast again, and slows it by a tenth or so.
	// Compare it only with another of its kind.
	DenseCPU Kind = "dense-cpu"
	// Wall is wall-clock time, which shows sleeps, locks and I/O.
	Wall Kind = "wall"
	// Heap is allocated bytes.
	Heap Kind = "heap"
)

// linuxRate is the most samples a second that the usual kernel tick allows.
// Elsewhere a rate above Go's own is not to be trusted.
const linuxRate = 250

// Start begins a profile of Go code.
func (k Kind) Start() (stop func() ([]byte, error), err error) {
	rate := 0
	if runtime.GOOS == "linux" {
		rate = linuxRate
	}
	switch k {
	case CPU:
		return encoded(sampler.CPU(rate))
	case FineCPU:
		return encoded(sampler.FineCPU(rate))
	case DenseCPU:
		return encoded(sampler.DenseCPU(rate))
	case Wall:
		return encoded(sampler.Wall(), nil)
	case Heap:
		return encoded(sampler.Heap())
	}
	return nil, fmt.Errorf("no profiler %q", k)
}

type cpuAtRate int

func (rate cpuAtRate) Start() (func() ([]byte, error), error) { return encoded(sampler.CPU(int(rate))) }

func encoded(stop sampler.Stop, err error) (func() ([]byte, error), error) {
	return func() ([]byte, error) {
		p, err := stop()
		if err != nil {
			return nil, err
		}
		return encode(p)
	}, err
}

func encode(p *profile.Profile) ([]byte, error) {
	var out bytes.Buffer
	err := errors.Join(p.CheckValid(), p.Write(&out))
	return out.Bytes(), err
}

// Native is the [Profiler] of a game in a shared library, which Go's profilers
// see as one opaque call. It takes one profile, of what runs between each
// BeginTick and EndTick. Between a worker's Begin and End, on that worker's
// thread, samples get the labels phase, frame and task.
type Native struct {
	*timeline
	kind Kind
}

type timeline = sampler.Timeline

// NewNative returns a profiler of so many workers, for any kind but Heap.
func NewNative(kind Kind, workers int) *Native { return &Native{sampler.NewTimeline(workers), kind} }

// Start begins the profile. Where the system allows no sampling, the profile's
// [Capture.Hints] say why.
func (n *Native) Start() (stop func() ([]byte, error), err error) {
	kinds := map[Kind]sampler.NativeKind{FineCPU: sampler.NativeFineCPU, DenseCPU: sampler.NativeFineCPU, Wall: sampler.NativeWall}
	return encoded(sampler.Native(n.timeline, kinds[n.kind]), nil)
}

// NativeStack names the instruction at an offset in a library: its function,
// file and line, and those that it was inlined into.
func NativeStack(library string, offset uint64) string {
	var lines []string
	if file, err := symbols.Open(library); err == nil {
		defer file.Close()
		for _, frame := range file.Lookup(offset) {
			lines = append(lines, frame.Function)
			if frame.File != "" {
				lines = append(lines, fmt.Sprintf("\t%s:%d", frame.File, frame.Line))
			}
		}
	}
	return strings.Join(append(lines, fmt.Sprintf("in %s, at offset %#x", filepath.Base(library), offset)), "\n")
}

package superpause

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/superpause/internal/sampler"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// Native is the [Profiler] of a game in a shared library, which Go's profilers
// see as one opaque call. It takes one profile, of what runs between each
// BeginTick and EndTick. Between a worker's Begin and End, on that worker's
// thread, samples get the labels phase, frame and task.
type Native struct {
	*timeline
	kind Kind
}

type timeline = sampler.Timeline

// NewNative returns a profiler of so many workers, for CPU, FineCPU or Wall.
func NewNative(kind Kind, workers int) *Native { return &Native{sampler.NewTimeline(workers), kind} }

// Start begins the profile. Where the system allows no sampling, the profile's
// [Capture.Hints] say why.
func (n *Native) Start() (stop func() ([]byte, error), err error) {
	kinds := map[Kind]sampler.NativeKind{FineCPU: sampler.NativeFineCPU, Wall: sampler.NativeWall}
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

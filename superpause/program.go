package superpause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause/internal/blame"
	"github.com/rbbench/rbbench/superpause/internal/sampler"
)

// Program is the [Profiler] of a game in a process that this one has started. It takes
// one profile, of the ticks that it is told of. Code that a JIT made is named from the
// perf map that the process has open, and its samples may have the label "runtime":
// "collecting", "compiling", or "cold" in a tier that is not optimized.
type Program struct{ native Native }

// NewProgram returns a profiler, for any kind but Heap, of a process that plays its
// ticks on one thread. Both are the system's ids.
func NewProgram(kind Kind, pid, thread int) *Program {
	return &Program{Native{sampler.NewProgramTimeline(sampler.Program{PID: pid, Thread: thread}), kind}}
}

// Start is as [Native.Start].
func (p *Program) Start() (stop func() ([]byte, error), err error) { return p.native.Start() }

// BeginTick comes before the program is asked for a tick.
func (p *Program) BeginTick() { p.native.BeginTick() }

// Add gives the labels phase, frame and task to a thread's samples between two times of
// [scheduler.Now], in the tick that has begun.
func (p *Program) Add(thread int, start, end int64, phase string, frame int, task string) {
	p.native.Add(thread, start, end, phase, frame, task)
}

// EndTick says when the tick ran, and whether the program's garbage collector did.
func (p *Program) EndTick(start, end int64, collected bool) {
	sampler.EndProgramTick(p.native.timeline, start, end, collected)
}

// ProgramStack returns the calls that a program's thread is in, innermost first, or ""
// if it cannot be sampled. No other profile of it may be running.
func ProgramStack(pid, thread int) string {
	const watch = 200 * time.Millisecond // long enough for a sample on a busy machine
	p, start := NewProgram(Wall, pid, thread), scheduler.Now()
	stop := sampler.Native(p.native.timeline, sampler.NativeWall)
	p.BeginTick()
	time.Sleep(watch)
	p.Add(thread, start, scheduler.Now(), "hang", 0, "")
	p.EndTick(start, scheduler.Now(), false)
	taken, _ := stop() // a profile of native code has no error
	samples := slices.DeleteFunc(taken.Sample, blame.Beside)
	if len(samples) == 0 {
		return ""
	}
	var lines []string
	for _, location := range slices.MaxFunc(samples, func(a, b *profile.Sample) int { return cmp.Compare(a.Value[1], b.Value[1]) }).Location {
		for _, line := range location.Line {
			lines = append(lines, line.Function.Name)
			if file := line.Function.Filename; file != "" {
				lines = append(lines, fmt.Sprintf("\t%s:%d", file, cmp.Or(line.Line, line.Function.StartLine)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

package superpause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine/outside"
	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause/internal/blame"
	"github.com/rbbench/rbbench/superpause/internal/sampler"
)

func init() {
	outside.NewProfiler = func(kind string, pid, thread int) outside.Profiler { return newProgram(Kind(kind), pid, thread) }
	outside.Stack, outside.ExpectPasses = programStack, sampler.ExpectPasses
}

// program is the [Profiler] of a game in a process that this one has started. Code that
// a JIT made is named from the perf map that the process has open, and its samples may
// have the label "runtime": "collecting", "compiling", or "cold" in a tier that is not optimized.
type program struct{ *Native }

func newProgram(kind Kind, pid, thread int) program {
	return program{&Native{sampler.NewProgramTimeline(sampler.Program{PID: pid, Thread: thread}), kind}}
}

func (p program) EndTick(start, end int64, collected bool) {
	sampler.EndProgramTick(p.timeline, start, end, collected)
}

func programStack(pid, thread int) string {
	const watch = 200 * time.Millisecond // long enough for a sample on a busy machine
	p, start := newProgram(Wall, pid, thread), scheduler.Now()
	stop := sampler.Native(p.timeline, sampler.NativeWall)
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

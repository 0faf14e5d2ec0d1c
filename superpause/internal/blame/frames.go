package blame

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/replay"
)

// LoopLabel marks the CPU samples that a loop spends between iterations.
const LoopLabel = "superpause"

// The public packages that get special treatment.
var (
	// loopPackage is superpause, in which this package lies.
	loopPackage = path.Dir(path.Dir(reflect.TypeFor[Side]().PkgPath())) + "."
	// recorderPackage is called by games, so its time goes to the caller, as the
	// standard library's does.
	recorderPackage = reflect.TypeFor[replay.Writer]().PkgPath() + "."
)

// standard lists the first path elements of the standard library. A missing
// dot is no test, since a game's module may be called "mygame".
var standard = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique unsafe
	vendor weak`)

// isHarness reports whether a function is part of what runs and profiles a game.
func isHarness(function string) bool {
	return machine.IsHarness(function) && !strings.HasPrefix(function, recorderPackage) || strings.HasPrefix(function, "github.com/felixge/fgprof.")
}

func isStandard(f *profile.Function) bool {
	// The compiler writes a type's hash and equality, and purego stands in for cgo.
	if hasPrefix(f.Name, "type:", "github.com/ebitengine/purego", recorderPackage) {
		return true
	}
	end := strings.IndexAny(f.Name, "./")
	if end < 0 {
		return strings.HasSuffix(f.Filename, ".s") // such as aeshashbody
	}
	// "go.example.com/x" starts like the package go/ast.
	first, _, nested := strings.Cut(f.Name, "/")
	if nested && strings.Contains(first, ".") && !strings.Contains(first, "[") {
		return false
	}
	return slices.Contains(standard, f.Name[:end])
}

// frames lists a sample's calls, innermost first, inlined ones included.
func frames(s *profile.Sample) []profile.Line {
	var lines []profile.Line
	for _, location := range s.Location {
		for _, line := range location.Line {
			if line.Function != nil {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// gameFrames lists the game's calls in a sample, outermost first: those that
// the harness made, without the standard library's.
func gameFrames(s *profile.Sample) []profile.Line {
	var lines []profile.Line
	for _, line := range frames(s) {
		if isHarness(line.Function.Name) {
			break
		}
		if !isStandard(line.Function) && !strings.HasSuffix(line.Function.Name, "-fm") {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines
}

func hasPrefix(function string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// onStack reports whether any function on a sample's stack matches.
func onStack(s *profile.Sample, match func(function string) bool) bool {
	for _, location := range s.Location {
		for _, line := range location.Line {
			if line.Function != nil && match(line.Function.Name) {
				return true
			}
		}
	}
	return false
}

func calls(s *profile.Sample, prefixes ...string) bool {
	return onStack(s, func(function string) bool { return hasPrefix(function, prefixes...) })
}

// Calls reports whether a function is on a sample's stack.
func Calls(s *profile.Sample, function string) bool {
	return onStack(s, func(name string) bool { return name == function })
}

// Collecting reports whether a sample is the garbage collector's work, or a
// wait for it.
func Collecting(s *profile.Sample) bool {
	return s.HasLabel(RuntimeLabel, Collects) || calls(s, "runtime.gcAssistAlloc", "runtime.gcBgMarkWorker", "runtime.GC", "runtime.gcStart",
		"runtime.gcMark", "runtime.gcDrain", "runtime.bgsweep", "runtime.sweepone", "runtime.wbBufFlush",
		"runtime.gcParkAssist", "runtime.deductSweepCredit")
}

// InSystemCall reports whether a sample is inside the kernel on the game's
// behalf. I/O shows this way in a CPU profile.
func InSystemCall(s *profile.Sample) bool {
	return calls(s, "syscall.Syscall", "syscall.RawSyscall", "syscall.syscall", "internal/runtime/syscall",
		"golang.org/x/sys/unix.Syscall")
}

// keptFrames is how many of the innermost frames fgprof keeps.
const keptFrames = 32

// InTick reports whether a sample is on the stack of a tick: below the loop's
// call of its target, or below the engine's call of the game.
func InTick(s *profile.Sample) bool {
	if onStack(s, func(f string) bool { return machine.IsEngine(f) && strings.Contains(f, ").untimed") }) {
		return false
	}
	// Idle stacks are shallow.
	return calls(s, loopPackage+"runTarget") || onStack(s, machine.IsEngine) || len(s.Location) >= keptFrames
}

// IsWall tells a wall-clock profile from a CPU profile.
func IsWall(p *profile.Profile) bool { return p.PeriodType != nil && p.PeriodType.Type == "wallclock" }

// Filter returns p with only the samples that keep accepts. It uses p up.
func Filter(p *profile.Profile, keep func(*profile.Sample) bool) *profile.Profile {
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool { return !keep(s) })
	return p.Compact()
}

// WithoutLoop drops what a loop did between iterations, and the profiler.
func WithoutLoop(p *profile.Profile) *profile.Profile {
	markBeside(p)
	return Filter(p, func(s *profile.Sample) bool {
		return len(s.Label[LoopLabel]) == 0 && !calls(s, "runtime/pprof.profileWriter", "github.com/felixge/fgprof.") &&
			(InTick(s) || !calls(s, loopPackage))
	})
}

// GameOnly keeps what the game did in its ticks, on any goroutine, and the
// collector's work. It drops idle workers and the harness, and starts each
// stack at the harness's call of the game.
func GameOnly(p *profile.Profile) *profile.Profile {
	wall := IsWall(p)
	markBeside(p)
	for _, s := range p.Sample {
		if isNative(s) {
			continue
		}
		own := len(gameFrames(s)) > 0
		var keep bool
		switch {
		case onStack(s, isHarness):
			keep = own && InTick(s) || len(s.Label["phase"]) > 0
		case wall:
			keep = own && (InTick(s) || !idle(s))
		default:
			keep = own || Collecting(s)
		}
		if !keep {
			s.Location = nil
		} else if own {
			s.Location = aboveHarness(s.Location)
		}
	}
	return Filter(p, func(s *profile.Sample) bool { return len(s.Location) > 0 })
}

func aboveHarness(stack []*profile.Location) []*profile.Location {
	for i, location := range stack {
		if len(location.Line) > 0 && location.Line[0].Function != nil && isHarness(location.Line[0].Function.Name) {
			return stack[:i]
		}
	}
	return stack
}

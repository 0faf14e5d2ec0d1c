package blame

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// call is one frame of a stack.
type call struct {
	*code
	line    int
	inlined bool
	// via is the code that lay between this call and the one before it, in a stack
	// that has been cut down to the game's calls.
	via []call
}

// code is a function, as one profile describes it.
type code struct {
	name, file string
	start      int    // its first line, or 0
	object     string // the shared library; empty for Go
	owner      string // the function that a closure is written in; otherwise name
	native     bool
	standard   bool
	sdk        bool // and so standard
	// dependency names the third party's module, library or folder that it is
	// from. It is empty for the game's code and the standard library's.
	dependency string
}

func (c *code) ofGame() bool { return !c.standard && c.dependency == "" }

// stack is one sample.
type stack struct {
	*profile.Sample
	calls       []call // outermost first, from the harness's call of the game
	side        int
	time, count float64 // time is for one iteration
	kept        bool
}

// excess is what the sample adds to the difference between the sides.
func (s stack) excess() float64 {
	if !s.kept {
		return 0
	}
	return s.time * sign[s.side]
}

// readStacks lists the samples of both sides.
func readStacks(slow, ordinary Side) (stacks []stack) {
	known := [2]map[*profile.Function]*code{{}, {}}
	for side, s := range []Side{slowSide: slow, ordinarySide: ordinary} {
		if s.Profile == nil || s.Iterations <= 0 {
			continue
		}
		for _, sample := range s.Profile.Sample {
			// CPU, wall and heap profiles all start with a count and an amount.
			if len(sample.Value) < 2 || sample.Value[0] <= 0 {
				continue
			}
			stacks = append(stacks, stack{
				Sample: sample, calls: callsOf(sample, known[side]), side: side, kept: s.Keep == nil || s.Keep(sample),
				count: float64(sample.Value[0]), time: float64(sample.Value[1]) / s.Iterations,
			})
		}
	}
	tellNamesakesApart(known)
	return stacks
}

func callsOf(s *profile.Sample, known map[*profile.Function]*code) (calls []call) {
	defer func() { slices.Reverse(calls) }()
	native := isNative(s)
	for _, location := range s.Location {
		for i, line := range location.Line {
			f := line.Function
			if f == nil || strings.HasSuffix(f.Name, "-fm") { // the wrapper of a method value
				continue
			}
			if !native && isHarness(f.Name) {
				return calls
			}
			if known[f] == nil {
				known[f] = describe(f, location.Mapping, native, isProgram(s))
			}
			calls = append(calls, call{code: known[f], line: int(line.Line), inlined: i < len(location.Line)-1})
		}
	}
	if isProgram(s) {
		return belowServe(calls)
	}
	return calls
}

func describe(f *profile.Function, m *profile.Mapping, native, inProgram bool) *code {
	c := &code{name: f.Name, file: f.Filename, start: int(f.StartLine), native: native}
	c.owner = closureSuffix.ReplaceAllString(c.name, "")
	if !native {
		c.standard = isStandard(f)
		return c
	}
	if m != nil {
		c.object = m.File
	}
	c.sdk = isSDK(f, inProgram)
	c.standard = c.sdk || isNativeStandard(f, c.object) || inProgram && startUp.MatchString(f.Name)
	return c
}

// project returns the stacks, each with the calls that pick makes of it.
func project(stacks []stack, pick func(stack) []call) []stack {
	stacks = slices.Clone(stacks)
	for i, s := range stacks {
		stacks[i].calls = pick(s)
	}
	return stacks
}

// only keeps the calls that pass a test, and notes in each what was left out
// before it.
func only(calls []call, keep func(*code) bool) (kept []call) {
	from := 0
	for i, c := range calls {
		if keep(c.code) {
			c.via, from = calls[from:i], i+1
			kept = append(kept, c)
		}
	}
	return kept
}

func withoutStandard(s stack) []call {
	return only(s.calls, func(c *code) bool { return !c.standard })
}

// closureSuffix matches what Go, Rust, C++ and package jit add to a function's name to name a
// closure in it.
var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)\d+|-range\d+)[-.\w]*$|::\{(\{closure|closure|lambda|unnamed).*$|::\$_\d+::.*$|^operator\(\)$|[.:]\(anonymous\)$`)

func (c *code) isClosure() bool { return c.owner != c.name }

// foldClosures charges a closure to the function that it is written in, at the
// closure's line, if that function is on the stack. Whatever ran the closure for
// it drops out, except for a sort, which is a cost in its own right.
func foldClosures(stacks []stack) []stack {
	return project(stacks, func(s stack) (calls []call) {
		for n, c := range s.calls {
			at := -1
			if c.isClosure() && c.ofGame() {
				at = lastIndex(calls, func(outer call) bool { return outer.file == c.file && encloses(outer.name, c.owner) })
			}
			if at < 0 {
				calls = append(calls, c)
				continue
			}
			calls[at].line = c.line
			if !isSorting(calls[at+1:]) || slices.ContainsFunc(s.calls[n+1:], func(c call) bool { return c.dependency != "" }) {
				calls = calls[:at+1]
			}
		}
		return calls
	})
}

// encloses reports whether outer is the function that a closure's name begins
// with. Go puts before that the names of those it was inlined into.
func encloses(outer, owner string) bool {
	_, short, _ := strings.Cut(outer[strings.LastIndexByte(outer, '/')+1:], ".")
	return outer == owner || short != "" && strings.HasSuffix(owner, "."+short)
}

var sortFunction = regexp.MustCompile(`(?i)sort|heap|search`)

// isSorting reports whether calls include one of the standard library's functions
// that call a comparison again and again.
func isSorting(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.standard && sortFunction.MatchString(c.name) })
}

func lastIndex(calls []call, match func(call) bool) int {
	for i, c := range slices.Backward(calls) {
		if match(c) {
			return i
		}
	}
	return -1
}

func named(name string) func(call) bool { return func(c call) bool { return c.name == name } }

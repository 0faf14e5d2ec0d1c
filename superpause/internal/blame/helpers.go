package blame

import (
	"slices"
	"strings"
)

const (
	// A function without a loop is a one-liner up to oneLiner statements, and short
	// up to shortBody, which has room for a vector operation or a hash.
	oneLiner, shortBody = 2, 6
	// shortLoop is the statements of a loop over its arguments: a start, the loop, a
	// body and a return.
	shortLoop = 4
	// A caller is devoted to a callee that takes this share of its time.
	devotedShare = 2.0 / 3
)

// usage is what all the stacks, kept or not, show of one function of the game's.
type usage struct {
	sample       call // any call of it
	time         [2]float64
	callers      map[string][2]float64
	callees      map[int]map[string]bool // by line, those that are not inlined
	lastLine     int
	works        bool // it has samples of its own
	calls        bool // it calls other functions of the game's
	forwards     bool // it calls a dependency
	root         bool // rbbench calls it, or a thread starts in it
	startsThread bool

	shape  *shape // nil until it is needed
	source bool   // shape is from the source, and not guessed from the samples
}

// helpers knows which calls are of one-line helpers and thin wrappers.
type helpers struct {
	sources *sources
	usages  map[string]*usage
	sites   map[edge]site
}

type edge struct {
	caller, callee *code
	line           int
	callback       bool // a dependency is between them
}

func gameCalls(s stack) []call { return only(s.calls, (*code).ofGame) }

func findHelpers(stacks []stack, sources *sources) *helpers {
	h := &helpers{sources, map[string]*usage{}, map[edge]site{}}
	for _, s := range stacks {
		calls := gameCalls(s)
		for i, c := range calls {
			u := h.usages[c.name]
			if u == nil {
				u = &usage{sample: c, callers: map[string][2]float64{}, callees: map[int]map[string]bool{}}
				h.usages[c.name] = u
			}
			u.lastLine, u.root = max(u.lastLine, c.line), u.root || i == 0 && !isCut(s.Sample)
			u.startsThread = u.startsThread || i == 0 && Beside(s.Sample)
			if slices.ContainsFunc(calls[:i], named(c.name)) { // recursion
				continue
			}
			u.time[s.side] += s.time
			if i > 0 {
				h.noteCall(calls[i-1], c, s)
			}
		}
		if last := lastIndex(s.calls, func(c call) bool { return c.ofGame() }); last >= 0 {
			u := h.usages[s.calls[last].name]
			u.works, u.forwards = u.works || last == len(s.calls)-1, u.forwards || hasDependency(s.calls[last:])
		}
	}
	return h
}

func (h *helpers) noteCall(caller, callee call, s stack) {
	h.usages[caller.name].calls = true
	times := h.usages[callee.name].callers[caller.name]
	times[s.side] += s.time
	h.usages[callee.name].callers[caller.name] = times
	if callees := h.usages[caller.name].callees; !callee.inlined {
		if callees[caller.line] == nil {
			callees[caller.line] = map[string]bool{}
		}
		callees[caller.line][callee.name] = true
	}
}

func hasDependency(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.dependency != "" })
}

// shapeOf reads a function's source or, without it, goes by how far into the
// function its samples reach.
func (h *helpers) shapeOf(c call) shape {
	u := h.usages[c.name]
	if u.shape == nil {
		u.shape = new(shape)
		if *u.shape, u.source = h.sources.shapeOf(u.sample); !u.source {
			*u.shape = shape{statements: longestBody}
			if reach := u.lastLine - u.sample.start; u.sample.start > 0 && reach <= oneLiner {
				*u.shape = shape{statements: max(1, reach)}
			} else if u.sample.start > 0 && reach <= shortLoop && u.sample.inlined && !u.forwards {
				*u.shape = shape{statements: reach, loops: 1, parameters: true}
			}
		}
	}
	return *u.shape
}

func (sh shape) isOneLiner() bool { return sh.loops == 0 && sh.statements <= oneLiner }

// isList reports whether a function does little but call others in turn.
func (sh shape) isList() bool { return sh.loops == 0 && sh.calls > 1 && 2*sh.calls > sh.statements }

// isShort reports whether a function is small enough to be a helper. One with a
// loop is so only if it works on nothing but its arguments, as a hash does.
func (h *helpers) isShort(c call) bool {
	sh := h.shapeOf(c)
	if sh.loops == 0 {
		return sh.statements <= shortBody
	}
	return sh.loops == 1 && sh.statements <= shortLoop && sh.parameters && !sh.method && !h.usages[c.name].forwards
}

func (h *helpers) siteOf(caller, callee call) site {
	callback := hasDependency(callee.via)
	if !callback && isSorting(callee.via) {
		return repeatedly
	}
	key := edge{caller.code, callee.code, caller.line, callback}
	found, known := h.sites[key]
	if !known {
		found = h.findSite(caller, callee, callback)
		h.sites[key] = found
	}
	return found
}

// findSite reads the caller's source or, without it, goes by the samples.
func (h *helpers) findSite(caller, callee call, callback bool) site {
	u := h.usages[caller.name]
	if callback {
		if !u.root && h.sources.handsOver(caller, callee) {
			return repeatedly // it is the body of a loop that the caller asked for
		}
		return dispatching
	}
	switch found, known := h.sources.siteOf(caller, callee); {
	case known:
		return found
	case caller.start > 0 && len(u.callees[caller.line]) > 1:
		return dispatching
	case u.works && (callee.inlined || !u.root): // its samples are taken for a loop's
		return repeatedly
	}
	return always
}

// serves reports whether a short function says less about a cost than its caller.
func (h *helpers) serves(caller, callee call) bool {
	from, to := h.usages[caller.name], h.usages[callee.name]
	outer, inner := h.shapeOf(caller), h.shapeOf(callee)
	// A step function is a poor answer, and a closure has no name.
	telling := !from.root && !caller.isClosure()
	switch site := h.siteOf(caller, callee); {
	case site == repeatedly && telling:
		return true
	case site == repeatedly: // the loop of a thread's first function takes jobs, one at a time
		return inner.loops == 0 && (callee.inlined && !to.calls && (inner.isOneLiner() || !from.startsThread) || !from.startsThread && (inner.parameters || inner.method))
	case len(to.callers) > 1:
		return inner.isOneLiner() || telling && !outer.isList()
	case callee.inlined && inner.loops == 0 && inner.parameters && !to.forwards && !to.calls:
		return true // with no loop in it or below it, it is costly only if it is called often
	case site == someOfMany:
		return inner.isOneLiner() && (telling || inner.parameters)
	case site == sometimes || !telling || outer.isList() || inner.loops == 0 && !inner.isOneLiner():
		return false
	case !inner.parameters && outer.statements <= oneLiner, outer.calls > 1 && h.isBehindAdapters(from):
		return false
	}
	// The caller decides how much work there is, or the callee only passes it on.
	spent := to.callers[caller.name]
	devoted := spent[slowSide] >= devotedShare*from.time[slowSide] && spent[ordinarySide] >= devotedShare*from.time[ordinarySide]
	return to.forwards || devoted && (inner.parameters || !to.works)
}

// isBehindAdapters reports whether only functions of one statement lead from rbbench
// to a function, as they do to the step function of a Rust trait or a C++ class.
func (h *helpers) isBehindAdapters(u *usage) bool {
	for range h.usages { // stacks that were cut can make a cycle
		if u.root || len(u.callers) != 1 {
			return u.root && !u.startsThread
		}
		for name := range u.callers {
			u = h.usages[name]
		}
		if h.shapeOf(u.sample).statements != 1 {
			break
		}
	}
	return false
}

// strip returns the game's calls in a stack, without the helpers at its inner end.
func (h *helpers) strip(s stack) []call {
	calls := gameCalls(s)
	if n := len(calls); n > 1 && h.runsJob(s, calls[n-1]) {
		calls = calls[:n-1]
	}
	end := len(calls)
	for i := len(calls) - 1; i > 0 && h.isShort(calls[i]) && h.siteOf(calls[i-1], calls[i]) != dispatching; i-- {
		if h.serves(calls[i-1], calls[i]) {
			end = i
		}
	}
	return calls[:end]
}

// runsJob reports whether the game's innermost call in a stack only runs a job that
// a dependency has handed it, as the task callbacks of a physics engine do.
func (h *helpers) runsJob(s stack, last call) bool {
	at := lastIndex(s.calls, named(last.name))
	if !hasDependency(last.via) || at == len(s.calls)-1 || s.calls[at+1].dependency == "" {
		return false
	}
	job, line := s.calls[at+1], h.sources.line(last.file, last.line)
	return line != "" && !job.inlined && !strings.Contains(line, shortName(job.name)) && !h.usages[last.name].works
}

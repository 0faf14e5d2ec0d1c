package blame

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

const (
	// maxLinks is as many as fit a line or two of a terminal.
	maxLinks = 5
	// The chain goes on into a callee that has this share of the first link's excess.
	// Below that, the time is spread over many.
	calleeShare = 0.2
	// A link that gets this share of its caller's excess, and gives as much of its own
	// to the next, adds nothing.
	passedOn = 0.85
	// A link lists maxLines lines at most, each with lineShare of its excess.
	maxLines, lineShare = 5, 0.05
)

// link is one function on the heaviest path.
type link struct {
	*code
	excess float64
	lines  map[int]float64
}

// chainFrom follows the heaviest calls from a function to where the time goes.
func chainFrom(function string, stacks []stack, total float64, files *sources) []result.Link {
	stacks = project(stacks, func(s stack) []call {
		at := slices.IndexFunc(s.calls, named(function))
		if at < 0 || !s.kept {
			return nil
		}
		return worthShowing(s.calls[at:])
	})
	var path []link
	for {
		l, rest := follow(function, stacks)
		path, stacks = append(path, l), rest
		callees := map[string]float64{}
		for _, s := range stacks {
			callees[s.calls[0].name] += s.excess()
		}
		function = largest(callees)
		if callees[function] <= max(0, calleeShare*path[0].excess) {
			break
		}
	}
	var chain []result.Link
	total, most := max(total, path[0].excess), 1.0
	for _, l := range shorten(path) {
		out := l.finish(total, most)
		if files.hasMoved(l.code) {
			out.Source = nil
		}
		chain, most = append(chain, out), out.Share
	}
	return chain
}

// worthShowing leaves out code without a name, a dependency's closures too, and
// of the standard library all but
// the call in which a stack leaves the rest for good.
func worthShowing(calls []call) []call {
	shown := []call{calls[0]}
	last := lastIndex(calls, func(c call) bool { return !c.standard })
	for i, c := range calls[1:] {
		if c.name == symbols.Stub || c.isGlue() || IsOffset(c.name) || c.dependency != "" && c.isClosure() || c.standard && i+1 < last {
			continue
		}
		if shown = append(shown, c); c.standard {
			break
		}
	}
	return shown
}

// follow sums up the stacks that begin with a function, and returns what is left of
// them after its innermost call.
func follow(function string, stacks []stack) (l link, rest []stack) {
	// Code that is included into a function has lines in another file.
	files, lines := map[string]float64{}, map[string]map[int]float64{}
	codes := map[string]*code{}
	for _, s := range stacks {
		if len(s.calls) == 0 || s.calls[0].name != function {
			continue
		}
		at := lastIndex(s.calls, named(function))
		c := s.calls[at]
		if lines[c.file] == nil {
			lines[c.file], codes[c.file] = map[int]float64{}, c.code
		}
		l.excess += s.excess()
		files[c.file] += s.excess()
		lines[c.file][c.line] += s.excess()
		if s.calls = s.calls[at+1:]; len(s.calls) > 0 {
			rest = append(rest, s)
		}
	}
	file := largest(files)
	l.code, l.lines = codes[file], lines[file]
	return l, rest
}

// shorten drops the links that tell least. It keeps the ends, and the call into a
// dependency, which is the one that the programmer knows.
func shorten(path []link) []link {
	entry := slices.IndexFunc(path, func(l link) bool { return l.dependency != "" })
	var kept *code
	if entry >= 0 {
		kept = path[entry].code
	}
	for {
		least, most := 0, 0.0
		for i := 1; i < len(path)-1; i++ {
			gets, gives := path[i].excess/path[i-1].excess, path[i+1].excess/path[i].excess
			// The caller of the standard library is where that call can be changed.
			if passes := min(gets, gives); path[i].code != kept && !path[i+1].standard && passes > most {
				least, most = i, passes
			}
		}
		if least == 0 || most < passedOn && len(path) <= maxLinks {
			return path
		}
		path = slices.Delete(path, least, least+1)
	}
}

// finish turns excesses into shares of the total. Noise can make a part larger than
// its whole, so none is over most.
func (l link) finish(total, most float64) result.Link {
	out := result.Link{Function: l.name, File: l.file, Line: cmp.Or(largest(l.lines), l.start)}
	if l.excess <= 0 {
		return out
	}
	out.Share = min(l.excess/total, most)
	if l.standard { // its lines are not the programmer's to change
		return out
	}
	var gained float64
	for _, excess := range l.lines {
		gained += max(0, excess)
	}
	numbers := slices.SortedFunc(maps.Keys(l.lines), func(a, b int) int { return cmp.Or(cmp.Compare(l.lines[b], l.lines[a]), a-b) })
	for i, n := range numbers[:min(len(numbers), maxLines)] {
		if part := l.lines[n] / gained; n > 0 && (i == 0 || part >= lineShare) {
			out.Source = append(out.Source, result.SourceLine{Line: n, Share: out.Share * part})
		}
	}
	slices.SortFunc(out.Source, func(a, b result.SourceLine) int { return a.Line - b.Line })
	return out
}

package jit

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// v8Log is what V8's log adds to its perf map: the line of each instruction of optimized
// code, and the calls that were inlined there. V8's src/logging/log.cc writes it.
type v8Log struct {
	*tail
	shared    map[string]*scriptFunction // by the address of V8's own record of it
	lineEnds  map[string][]int           // by script, in UTF-16 units
	positions map[stretch]*positions
	// The code that was last created, which the next source information is of.
	created  stretch
	function *scriptFunction
}

type stretch struct{ start, end uint64 }

// scriptFunction is a function of the source, whatever its tier.
type scriptFunction struct {
	Function
	scriptID string
}

// position is a place in the source. The first number is an offset in the code or, of an
// inlined call, an index into the callees.
type position struct {
	number, offset int
	inlining       int // the index of the inlined call that it is in, or -1
}

// positions are those of one stretch of code.
type positions struct {
	outer        *scriptFunction
	instructions []position
	inlinings    []position
	callees      []*scriptFunction
}

func newV8Log(t *tail) *v8Log {
	return &v8Log{tail: t, shared: map[string]*scriptFunction{}, lineEnds: map[string][]int{}, positions: map[stretch]*positions{}}
}

// add takes in a line. A comma within a field is escaped.
func (l *v8Log) add(line string, code *Code) {
	switch f := strings.Split(line, ","); {
	case f[0] == "code-creation" && len(f) == 9: // tag, kind, time, start, size, name, shared, tier
		start, _ := strconv.ParseUint(f[4], 0, 64)
		size, _ := strconv.ParseUint(f[5], 10, 64)
		l.created, l.function = stretch{start, start + size}, &scriptFunction{Function: parseName("JS:" + unescape(f[6]))}
		l.function.code, l.shared[f[7]] = code, l.function
		delete(l.positions, l.created)
	case f[0] == "sfi-move" && len(f) == 3:
		l.shared[f[2]] = l.shared[f[1]]
	case f[0] == "script-source" && len(f) == 4:
		l.lineEnds[f[1]] = lineEnds(f[3])
	case f[0] == "code-source-info" && len(f) == 8 && l.function != nil: // start, script, from, to, and three tables
		l.function.scriptID = f[2]
		p := &positions{outer: l.function, instructions: parsePositions(f[5]), inlinings: parsePositions(f[6])}
		for address := range strings.FieldsFuncSeq(f[7], func(r rune) bool { return r == 'S' }) {
			p.callees = append(p.callees, l.shared[address])
		}
		l.positions[l.created], l.function = p, nil
	}
}

var positionText = regexp.MustCompile(`[CF](\d*)O(-?\d+)(?:I(\d+))?`)

func parsePositions(table string) (list []position) {
	number := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return -1
	}
	for _, m := range positionText.FindAllStringSubmatch(table, -1) {
		list = append(list, position{number(m[1]), number(m[2]), number(m[3])})
	}
	return list
}

// unescape undoes \x2C, \u20ac and the like.
func unescape(field string) string {
	var text strings.Builder
	for field != "" {
		r, _, rest, err := strconv.UnquoteChar(field, 0)
		if err != nil {
			r, rest = rune(field[0]), field[1:]
		}
		text.WriteRune(r)
		field = rest
	}
	return text.String()
}

// lineEnds reads a script in which each UTF-16 unit is a byte or an escape.
func lineEnds(escaped string) (ends []int) {
	for i, unit := 0, 0; i < len(escaped); i, unit = i+1, unit+1 {
		if escaped[i] != '\\' || i+1 == len(escaped) {
			continue
		}
		switch i++; escaped[i] {
		case 'n':
			ends = append(ends, unit)
		case 'x':
			i += 2
		case 'u':
			i += 4
		}
	}
	return ends
}

// frames returns the calls at an offset in a function, innermost first, or nil if the log
// does not have them. l may be nil.
func (l *v8Log) frames(f *Function, offset uint64) (frames []symbols.Frame) {
	if l == nil {
		return nil
	}
	p := l.positions[stretch{f.Start, f.End}]
	if p == nil || p.outer.named() != f.named() { // its place has gone to other code
		return nil
	}
	i := sort.Search(len(p.instructions), func(i int) bool { return p.instructions[i].number > int(offset) })
	if i == 0 {
		return nil
	}
	at := p.instructions[i-1]
	for len(frames) < len(p.inlinings) && 0 <= at.inlining && at.inlining < len(p.inlinings) {
		call := p.inlinings[at.inlining]
		// Node's own functions were compiled before the log began.
		if 0 <= call.number && call.number < len(p.callees) && p.callees[call.number] != nil {
			frames = append(frames, l.frameAt(p.callees[call.number], at.offset))
		}
		at = call
	}
	return append(frames, l.frameAt(p.outer, at.offset))
}

func (l *v8Log) frameAt(f *scriptFunction, offset int) symbols.Frame {
	frame := f.named()
	if ends, known := l.lineEnds[f.scriptID]; known && offset >= 0 {
		frame.Line = 1 + sort.SearchInts(ends, offset)
	}
	return frame
}

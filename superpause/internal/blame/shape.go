package blame

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile/sourcefile"
)

// A profile does not say how long a function is, or whether a call is in a loop.
// This file reads that from the source. It goes by braces, indentation and the
// keywords that Go, C, C++ and Rust share, which is enough to pick between
// neighbours on a stack.

var (
	notCode       = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*|/\*.*?(\*/|$)|^\s*(\*( .*|/)?$|#.*)|\b(interface|struct)\{\}`)
	word          = regexp.MustCompile(`\w+`)
	loopKeyword   = regexp.MustCompile(`\b(for|while|loop|do)\b|(?i:for_?each)|\.(map|fold)\(`)
	switchKeyword = regexp.MustCompile(`\b(switch|case|default|match)\b[^(]|\bswitch\(|=>`)
	ifKeyword     = regexp.MustCompile(`\b(if|else)\b`)
	bareCall      = regexp.MustCompile(`^[\w.:>-]+\(.*\)$`)
	noParameters  = regexp.MustCompile(`^\s*(void|&?(mut )?self)?\s*\)`)
	typeArguments = regexp.MustCompile(`\[.*\]$`)
)

// sources holds the files that have been read, and what was made of them.
type sources struct {
	files  map[string][]string
	code   map[string]string // by the text of a line
	shapes map[*code]shape
	sites  map[sitePlace]site
}

// sitePlace is all that siteOf goes by.
type sitePlace struct {
	caller, callee *code
	line           int
	inlined        bool
}

func newSources() *sources {
	return &sources{map[string][]string{}, map[string]string{}, map[*code]shape{}, map[sitePlace]site{}}
}

func (s *sources) text(file string, number int) string {
	lines, known := s.files[file]
	if !known {
		lines = sourcefile.Lines(file)
		s.files[file] = lines
	}
	if number < 1 || number > len(lines) {
		return ""
	}
	return lines[number-1]
}

// line is text without comments and strings.
func (s *sources) line(file string, number int) string {
	text := s.text(file, number)
	code, known := s.code[text]
	if !known {
		code = strings.TrimRight(notCode.ReplaceAllString(text, ""), " \t")
		s.code[text] = code
	}
	return code
}

// isDerived reports whether one of Rust's derive macros wrote a function, which
// leaves nothing to open.
func (s *sources) isDerived(c *code) bool {
	return strings.HasSuffix(c.file, ".rs") && strings.Contains(s.text(c.file, c.start), "derive(")
}

// hasMoved reports whether a function is no longer where the profile says, as when
// its file was edited after the build. Its lines would then be of other code.
func (s *sources) hasMoved(c *code) bool {
	name := shortName(c.name)
	if c.start == 0 || c.isClosure() || word.FindString(name) != name || s.text(c.file, 1) == "" && s.text(c.file, c.start) == "" {
		return false
	}
	return !strings.Contains(s.text(c.file, c.start), name)
}

// shape is what a function's source looks like.
type shape struct {
	statements, loops int
	calls             int  // statements that are a call and nothing else
	parameters        bool // besides a receiver
	method            bool
}

// shortName is a function's name as a call of it spells it.
func shortName(function string) string {
	function = typeArguments.ReplaceAllString(function, "")
	return function[strings.LastIndexAny(function, ".:")+1:]
}

// longestBody bounds the lines read of one function. A longer one is no helper.
const longestBody = 200

// shapeOf reads the function that a call is in, if its source is at hand.
func (s *sources) shapeOf(c call) (sh shape, ok bool) {
	if sh, ok = s.shapes[c.code]; ok {
		return sh, true
	}
	start := c.start
	if start == 0 && !c.native { // fgprof does not record it
		for start = c.line; start > 1 && !strings.HasPrefix(s.line(c.file, start), "func "); {
			start--
		}
	}
	before, after, ok := strings.Cut(s.line(c.file, start), shortName(c.name))
	if !ok || c.isClosure() {
		return sh, false
	}
	text, depth := after, strings.Count(after, "{")-strings.Count(after, "}")
	for n := start + 1; n < start+longestBody && (depth > 0 || !strings.Contains(text, "{")); n++ {
		line := s.line(c.file, n)
		text, depth = text+"\n"+line, depth+strings.Count(line, "{")-strings.Count(line, "}")
	}
	header, body, _ := strings.Cut(text, "{")
	_, parameters, _ := strings.Cut(header, "(")
	sh.parameters = !noParameters.MatchString(parameters)
	sh.method = strings.HasPrefix(before, "func (") || strings.HasSuffix(before, "::") || strings.Contains(header, "self")
	for line := range strings.Lines(body) {
		sh.count(strings.Trim(line, " \t\n{}"))
	}
	s.shapes[c.code] = sh
	return sh, true
}

func (sh *shape) count(line string) {
	if loops := len(loopKeyword.FindAllString(line, -1)); loops > 0 {
		sh.loops, sh.statements = sh.loops+loops, sh.statements+1
		return
	}
	for statement := range strings.SplitSeq(line, ";") {
		statement = strings.TrimSpace(statement)
		// A statement that goes on in the next line is counted there.
		if word.MatchString(statement) && !strings.HasSuffix(statement, ",") {
			sh.statements++
		}
		if bareCall.MatchString(statement) {
			sh.calls++
		}
	}
}

// site is how one function comes to call another.
type site int

const (
	always      site = iota // once, whenever the caller runs
	repeatedly              // in a loop
	sometimes               // under a condition
	someOfMany              // under a condition in a loop
	dispatching             // through a pointer, an interface or a switch
)

// siteOf reads how caller calls callee, if its source is at hand.
func (s *sources) siteOf(caller, callee call) (found site, ok bool) {
	place := sitePlace{caller.code, callee.code, caller.line, callee.inlined}
	if found, ok = s.sites[place]; !ok {
		if found, ok = s.readSite(caller, callee); ok {
			s.sites[place] = found
		}
	}
	return found, ok
}

func (s *sources) readSite(caller, callee call) (_ site, ok bool) {
	text := s.line(caller.file, caller.line)
	if text == "" {
		return always, false
	}
	receiver, _, direct := strings.Cut(text, shortName(callee.name))
	if !direct && !callee.inlined && !strings.Contains(callee.name, "operator") {
		return dispatching, true
	}
	found, indent := always, indentOf(text)+1
	for n := caller.line; n >= max(1, caller.start) && indent > 0; n-- {
		line := s.line(caller.file, n)
		if !word.MatchString(line) || indentOf(line) >= indent {
			continue
		}
		if indent = indentOf(line); n == caller.line {
			if isCondition(receiver) {
				continue
			}
			line = withoutBrackets(receiver)
		}
		switch {
		case caller.start == 0 && caller.isClosure() && n < caller.line && strings.Contains(line, "func("):
			return found, true // fgprof does not say where it begins, and what is around it does not run with it
		case switchKeyword.MatchString(line):
			return dispatching, true
		case !loopKeyword.MatchString(line):
			if ifKeyword.MatchString(line) {
				found = sometimes
			}
		case !callee.inlined && isElement(receiver, line):
			return dispatching, true
		case found == sometimes:
			return someOfMany, true
		default:
			return repeatedly, true
		}
	}
	return found, true
}

// longestCall bounds the lines read of one call's arguments.
const longestCall = 8

// handsOver reports whether the call that caller is at has callee as an argument.
func (s *sources) handsOver(caller, callee call) bool {
	open := 0
	for n := caller.line; n < caller.line+longestCall && (n == caller.line || open > 0); n++ {
		line := s.line(caller.file, n)
		if slices.Contains(word.FindAllString(line, -1), shortName(callee.name)) {
			return true
		}
		open += strings.Count(line, "(") - strings.Count(line, ")")
	}
	return false
}

var conditionStart = regexp.MustCompile(`^\s*if\b\s*(\(?)`)

// isCondition reports whether what follows some text is part of an if's test, which
// always runs, and not of its body or of an operand that may be skipped.
func isCondition(before string) bool {
	start := conditionStart.FindStringSubmatch(before)
	if start == nil || strings.Contains(before, "{") || strings.Contains(before, "&&") || strings.Contains(before, "||") {
		return false
	}
	return start[1] == "" || strings.Count(before, "(") > strings.Count(before, ")")
}

var brackets = regexp.MustCompile(`\.\w+\([^()]*\)|\([^():;]*\)`)

// withoutBrackets drops the calls that have ended, such as an iterator's. It keeps
// the head of a loop.
func withoutBrackets(text string) string {
	for brackets.MatchString(text) {
		text = brackets.ReplaceAllString(text, " ")
	}
	return text
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

var receiverAtEnd = regexp.MustCompile(`(\w+|\])(\.|->)$`)

// isElement reports whether a method's receiver is what a loop goes over, as in a
// loop over systems. Had the method been known to the compiler, it would have
// inlined a short one.
func isElement(beforeMethod, loop string) bool {
	receiver := receiverAtEnd.FindStringSubmatch(beforeMethod)
	if receiver == nil {
		return false
	}
	variables, _, _ := strings.Cut(strings.Replace(loop, " in ", ":", 1), ":")
	return receiver[1] == "]" || slices.Contains(word.FindAllString(variables, -1), receiver[1])
}

package jit

import (
	"path"
	"regexp"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile/sourcefile"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// scripts holds the lines of the JavaScript files that have been read.
type scripts map[string][]string

var (
	classHead    = regexp.MustCompile(`\bclass\s+([\w$]+)[^{]*\{?\s*$|([\w$]+)\s*=\s*class\b`)
	functionHead = regexp.MustCompile(`\bfunction\b[\s*]*([\w$]+)|([\w$]+)\s*[=:]\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|[\w$]+)\s*=>)|` +
		`^\s*(?:(?:static|async|get|set)\s+)*\*?(#?[\w$]+)\s*\([^()]*\)\s*\{`)
	// noHead matches a line that begins nothing: a blank, a brace, a comment, or the end of
	// a head that takes several lines.
	noHead       = regexp.MustCompile(`^\s*(\{?\s*$|//|/\*|\*(\s|/|$)|\))`)
	blockKeyword = regexp.MustCompile(`^(if|for|while|switch|catch|with|function)$`)
)

// qualify names a script's function. V8 gives a method without its class, so that every
// update would be one function, and gives a closure no name at all. What they are
// written in is found by indentation.
func (s *scripts) qualify(f symbols.Frame, column int) string {
	if *s == nil {
		*s = scripts{}
	}
	lines, known := (*s)[f.File]
	if !known && symbols.IsAbs(f.File) {
		lines = sourcefile.Lines(f.File)
		(*s)[f.File] = lines
	}
	if f.Function != "" {
		return withClass(lines, f.Start, f.Function)
	}
	if name := functionIn(textBefore(lines, f.Start, column)); name != "" {
		return withClass(lines, f.Start, name) + "." + anonymous
	}
	for at := enclosing(lines, f.Start); at > 0; at = enclosing(lines, at) {
		if name := functionIn(head(lines, at)); name != "" {
			return withClass(lines, at, name) + "." + anonymous
		}
	}
	return path.Base(f.File) + ":" + anonymous
}

// functionIn returns the name of the function that some text begins, or "".
func functionIn(text string) string {
	if name := nameIn(functionHead, text); !blockKeyword.MatchString(name) {
		return name
	}
	return ""
}

// lastColumn is as far as a line written by hand goes. A minified one has many functions.
const lastColumn = 160

// textBefore returns the start of a line, up to a column.
func textBefore(lines []string, line, column int) string {
	if line < 1 || line > len(lines) || column < 1 || column > min(lastColumn, len(lines[line-1])) {
		return ""
	}
	return lines[line-1][:column-1]
}

// head is a line, and the end of its parameters if they are on lines of their own.
func head(lines []string, line int) string {
	text := strings.TrimRight(lines[line-1], " \t\r")
	if !strings.HasSuffix(text, "(") {
		return text
	}
	for _, later := range lines[line:] {
		if indent(later) <= indent(text) && strings.TrimSpace(later) != "" {
			return text + strings.TrimSpace(later)
		}
	}
	return text
}

func withClass(lines []string, line int, name string) string {
	if at := enclosing(lines, line); at > 0 && !strings.Contains(name, ".") {
		if class := nameIn(classHead, lines[at-1]); class != "" && class != name && class != "extends" {
			return class + "." + name
		}
	}
	return name
}

// nameIn returns the one group of a pattern that a line has, or "".
func nameIn(head *regexp.Regexp, line string) string {
	if groups := head.FindStringSubmatch(line); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}

// enclosing returns the number of the nearest head above a line that is indented less, or 0.
func enclosing(lines []string, line int) int {
	if line < 1 || line > len(lines) {
		return 0
	}
	for at := line - 1; at > 0 && indent(lines[line-1]) > 0; at-- {
		if text := lines[at-1]; indent(text) < indent(lines[line-1]) && !noHead.MatchString(text) {
			return at
		}
	}
	return 0
}

func indent(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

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
	blockKeyword = regexp.MustCompile(`^(if|for|while|switch|catch|with|function)$`)
)

// qualify names a script's function. V8 gives a method without its class, so that every
// update would be one function, and gives a closure no name at all. What they are
// written in is found by indentation.
func (s *scripts) qualify(f symbols.Frame) string {
	if *s == nil {
		*s = scripts{}
	}
	lines, known := (*s)[f.File]
	if !known && symbols.IsAbs(f.File) {
		lines = sourcefile.Lines(f.File)
		(*s)[f.File] = lines
	}
	if name := f.Function[strings.LastIndexByte(f.Function, ' ')+1:]; name != "" { // without get or set
		return withClass(lines, f.Start, name)
	}
	for at := enclosing(lines, f.Start); at > 0; at = enclosing(lines, at) {
		if name := nameIn(functionHead, lines[at-1]); name != "" && !blockKeyword.MatchString(name) {
			return withClass(lines, at, name) + "." + anonymous
		}
	}
	return path.Base(f.File) + ":" + anonymous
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

// enclosing returns the number of the nearest line above another that is indented less, or 0.
func enclosing(lines []string, line int) int {
	if line < 1 || line > len(lines) {
		return 0
	}
	indent := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	for at := line - 1; at > 0 && indent(lines[line-1]) > 0; at-- {
		if text := lines[at-1]; indent(text) < indent(lines[line-1]) && strings.Trim(text, " \t{") != "" {
			return at
		}
	}
	return 0
}

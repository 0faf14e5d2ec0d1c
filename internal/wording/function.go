package wording

import (
	"strconv"
	"strings"
)

// Function writes Go's type arguments as its tracebacks do. In a profile their
// shapes run to hundreds of characters.
func Function(name string) string {
	if from, to := strings.Index(name, "[go.shape."), strings.LastIndexByte(name, ']'); from >= 0 && to > from {
		return name[:from] + "[...]" + name[to+1:]
	}
	return name
}

// ShortFunction drops the import path before a function's package name, and
// writes Go's type arguments as its tracebacks do. Those of other languages may
// hold slashes of their own.
func ShortFunction(name string) string {
	name = Function(name)
	end := strings.IndexAny(name, "([<")
	if end < 0 {
		end = len(name)
	}
	return name[strings.LastIndexByte(name[:end], '/')+1:]
}

// Place writes file:line without the folders, whichever system named them.
func Place(file string, line int) string {
	file = file[strings.LastIndexAny(file, `/\`)+1:]
	if file == "" || line <= 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// FunctionAt names a function and its place, or is empty.
func FunctionAt(function, file string, line int) string {
	if at := Place(file, line); at != "" && function != "" {
		return ShortFunction(function) + " (" + at + ")"
	}
	return ShortFunction(function)
}

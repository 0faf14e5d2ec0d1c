package wording

import "strings"

// Function writes Go's type arguments as its tracebacks do. In a profile their
// shapes run to hundreds of characters.
func Function(name string) string {
	if from, to := strings.Index(name, "[go.shape."), strings.LastIndexByte(name, ']'); from >= 0 && to > from {
		return name[:from] + "[...]" + name[to+1:]
	}
	return name
}

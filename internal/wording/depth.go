package wording

import "fmt"

// NeverReaches says that something, such as "a run of 5 ticks", is too short for
// a depth of rollback, and that leastTicks would do. recorded says that its
// inputs are a recording's.
func NeverReaches(what string, depth, leastTicks int, recorded bool) string {
	text := fmt.Sprintf("%s never reaches rollback %d; use --ticks %d or more", what, depth, leastTicks)
	if recorded {
		text += " and a recording that long"
	}
	return text
}

package tomlfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
)

// Reader takes typed values from nodes. It keeps the first mistake and goes on,
// so that a file's rules read as a plain list. A Missing node is no mistake: it
// gives a zero.
type Reader struct{ Err error }

// Failf records a mistake at the node's line.
func (r *Reader) Failf(n Node, format string, args ...any) {
	if r.Err == nil {
		r.Err = n.Errorf(format, args...)
	}
}

// Table returns a node for each of keys, whose letter case is forgiven. One that
// is Missing has the table's place. Any other key is a mistake.
func (r *Reader) Table(table Node, keys ...string) map[string]Node {
	r.expect(table, table.Kind == Table, "a table, headed ["+table.name+"]")
	nodes := map[string]Node{}
	for _, key := range keys {
		nodes[key] = Node{Key: key, Kind: Missing, Place: table.Place}
	}
	for _, n := range table.Children {
		key := strings.ToLower(n.Key)
		earlier, known := nodes[key]
		switch {
		case r.Err != nil:
			return nodes
		case !known && table.name == "":
			r.Failf(n, "unknown key %.60q: %s", n.Key, wording.Hint(n.Key, keys))
		case !known:
			r.Failf(n, "unknown key %.60q in %s: %s", n.Key, table.name, wording.Hint(n.Key, keys))
		case earlier.headed && n.headed: // [[Task]] and [[task]] are one list
			earlier.Children = slices.Concat(earlier.Children, n.Children)
			slices.SortFunc(earlier.Children, func(a, b Node) int { return a.line - b.line })
			n = earlier
		case earlier.Kind != Missing:
			r.Failf(n, "key %s is already defined: give it only once", key)
		}
		n.Key = key
		nodes[key] = n
	}
	return nodes
}

// Tables returns the elements of a list, each to be read with [Reader.Table].
func (r *Reader) Tables(list Node) []Node {
	r.expect(list, list.Kind == List, "tables, each headed [["+list.name+"]]")
	return list.Children
}

// Text reads a string.
func (r *Reader) Text(n Node) string {
	r.expect(n, n.Quoted, "text in quotes")
	return n.Text
}

// Bool reads true or false.
func (r *Reader) Bool(n Node) bool {
	r.expect(n, !n.Quoted && (n.Text == "true" || n.Text == "false"), "true or false, without quotes")
	return n.Text == "true"
}

// Int reads a whole number within bounds, or gives fallback if n is Missing.
func (r *Reader) Int(n Node, fallback, least, most int) int {
	if n.Kind == Missing {
		return fallback
	}
	whole, err := strconv.Atoi(n.Text)
	r.expect(n, !n.Quoted && err == nil, "a whole number, without quotes")
	if whole < least || whole > most {
		r.Failf(n, "%s is %d: want %d to %d", n.Key, whole, least, most)
	}
	return whole
}

// Number reads a number within bounds, which may have a fraction.
func (r *Reader) Number(n Node, least, most float64) float64 {
	number, err := strconv.ParseFloat(n.Text, 64)
	r.expect(n, !n.Quoted && err == nil, "a number, without quotes or a unit")
	if inBounds := number >= least && number <= most; !inBounds && n.Kind != Missing {
		r.Failf(n, "%s is %g: want %g to %g", n.Key, number, least, most)
	}
	return number
}

// Duration reads what [ParseDuration] does.
func (r *Reader) Duration(n Node) time.Duration {
	return readQuantity(r, n, ParseDuration, `a duration such as "16.6ms"`)
}

// Size reads what [ParseSize] does.
func (r *Reader) Size(n Node) int64 {
	return readQuantity(r, n, ParseSize, `a size such as "1MiB"`)
}

func readQuantity[T ~int64](r *Reader, n Node, parse func(string) (T, error), want string) T {
	r.expect(n, n.Kind == Value, want)
	amount, err := parse(n.Text)
	if err != nil && n.Kind == Value {
		r.Failf(n, "%s: %w", n.name, err)
	}
	return amount
}

// expect fails unless the node is Missing or has the wanted shape.
func (r *Reader) expect(n Node, hasShape bool, want string) {
	switch {
	case hasShape || n.Kind == Missing:
	case n.Kind == Table:
		r.Failf(n, "%s is a single table: want %s", n.name, want)
	case n.headed:
		r.Failf(n, "%s is a list of tables: want %s", n.name, want)
	case n.Kind == List:
		r.Failf(n, "%s is a list: want %s", n.name, want)
	case n.Quoted:
		r.Failf(n, "%s is %.40q: want %s", n.name, n.Text, want)
	default:
		r.Failf(n, "%s is %.40s: want %s", n.name, n.Text, want)
	}
}

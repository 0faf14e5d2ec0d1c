package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

const (
	// leastFolded is the fewest differences of one kind that share a row. Fewer are
	// easier to read one by one.
	leastFolded = 6
	// bulk is a count of differences that only an output reaches, such as a picture or a
	// sound buffer. It goes last even if it differed first.
	bulk = 1000
)

// withoutIndexes writes * for whatever a name has in square brackets.
func withoutIndexes(name string) string {
	var b strings.Builder
	for {
		before, rest, opens := strings.Cut(name, "[")
		_, after, closes := strings.Cut(rest, "]")
		if !opens || !closes {
			return b.String() + name
		}
		b.WriteString(before)
		b.WriteString("[*]")
		name = after
	}
}

// patternOf also writes * for any other number, since a dump may have pixel_7 or row.3.
func patternOf(name string) string {
	name = withoutIndexes(name)
	pattern := make([]byte, 0, len(name))
	isDigit := func(i int) bool { return i >= 0 && '0' <= name[i] && name[i] <= '9' }
	for i := range len(name) {
		if !isDigit(i) {
			pattern = append(pattern, name[i])
		} else if !isDigit(i - 1) {
			pattern = append(pattern, '*')
		}
	}
	return string(pattern)
}

// rankFields gives the elements of an array one row, and puts the likeliest causes first:
// what differed before the frame, and then what has the fewest of its kind.
func rankFields(all []result.FieldDiff) (rows []result.FieldDiff, more int) {
	type kind struct {
		pattern string
		before  bool
	}
	var kinds []kind
	members := map[kind][]int{}
	for i, f := range all {
		k := kind{patternOf(f.Name), f.Before}
		if members[k] == nil {
			kinds = append(kinds, k)
		}
		members[k] = append(members[k], i)
	}
	slices.SortStableFunc(kinds, func(a, b kind) int {
		m, n := len(members[a]), len(members[b])
		return cmp.Or(trueLast(m >= bulk, n >= bulk), trueLast(!a.before, !b.before), cmp.Compare(m, n))
	})
	for _, k := range kinds[:min(len(kinds), maxFields)] {
		list := members[k]
		for _, i := range list {
			f := all[i]
			f.Name, f.Expected, f.Actual = cut(f.Name), cut(f.Expected), cut(f.Actual)
			if rows = append(rows, f); len(list) >= leastFolded {
				rows[len(rows)-1].Count, rows[len(rows)-1].Pattern = len(list), cut(narrowest(k.pattern, all, list))
				break
			}
		}
	}
	rows = rows[:min(len(rows), maxFields)]
	return rows, len(all) - len(rows)
}

// narrowest keeps the numbers that are part of a name, as in vec3[*], if all the fields share them.
func narrowest(pattern string, all []result.FieldDiff, members []int) string {
	narrow := withoutIndexes(all[members[0]].Name)
	if narrow == pattern || slices.ContainsFunc(members, func(i int) bool { return withoutIndexes(all[i].Name) != narrow }) {
		return pattern
	}
	return narrow
}

// trueLast compares two conditions for a sort.
func trueLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

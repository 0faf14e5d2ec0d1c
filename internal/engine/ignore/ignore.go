// Package ignore holds the fields and byte ranges that a user leaves out of
// the comparison of states.
package ignore

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

const maxRules = 256

// Rules says what to leave out. The zero value leaves out nothing.
type Rules struct {
	fields []field
	ranges []Range
}

type field struct {
	prefix  []byte         // up to the first wildcard
	pattern *regexp.Regexp // nil without one
}

// Parse reads rules of the forms FIELD, with * for any text, and PART[FROM:TO], which may
// go on with a stride and a width, or with "unordered".
func Parse(rules []string) (r Rules, err error) {
	if len(rules) > maxRules {
		return r, fmt.Errorf("%d rules: want at most %d", len(rules), maxRules)
	}
	for _, rule := range rules {
		m := rangeRule.FindStringSubmatch(rule)
		switch {
		case strings.Trim(rule, "*") == "":
			return r, fmt.Errorf("%q names nothing in particular: want a field such as stats.fps, or bytes such as state[16:24]", rule)
		case m == nil:
			r.fields = append(r.fields, parseField(rule))
		default:
			b, err := parseRange(m[1], strings.Split(m[2], ":"))
			if err != nil {
				return r, fmt.Errorf("%s is not a range: %w", rule, err)
			}
			r.ranges = append(r.ranges, b)
		}
	}
	return r, nil
}

// BytesOnly returns those of some rules that name no field.
func BytesOnly(rules []string) []string {
	return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return !rangeRule.MatchString(rule) })
}

// Plain reports whether a rule is of a form that every release reads.
func Plain(rule string) bool {
	m := rangeRule.FindStringSubmatch(rule)
	return m == nil || strings.Count(m[2], ":") == 1
}

func parseField(rule string) field {
	prefix, _, wild := strings.Cut(rule, "*")
	f := field{prefix: []byte(prefix)}
	if wild {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(rule, "*"))
		f.pattern = regexp.MustCompile("^" + strings.ReplaceAll(quoted, `\*`, ".*") + `($|[.\[])`)
	}
	return f
}

// Check reports a rule that a game cannot honour. parts is empty for a game of
// slots.
func (r Rules) Check(parts []string, hasDump bool) error {
	if r.Fields() && !hasDump {
		return fmt.Errorf("cannot ignore the field %s, as the game has no dump: give it one, or ignore bytes, as in state[16:24]", r.fields[0].prefix)
	}
	for _, b := range r.ranges {
		if len(parts) == 0 {
			return fmt.Errorf("cannot ignore bytes of %s: a game of slots has none, so leave them out of its checksum", b.Part)
		} else if !slices.Contains(parts, b.Part) {
			return fmt.Errorf("cannot ignore bytes of %q, as there is no such part: %s", b.Part, wording.Hint(b.Part, parts))
		}
	}
	return nil
}

// Fields reports whether any field is left out.
func (r Rules) Fields() bool { return len(r.fields) > 0 }

// Bytes reports whether any range of bytes is left out.
func (r Rules) Bytes() bool { return len(r.ranges) > 0 }

// Kept yields the name and value of each field of a dump that is not left out.
// A line without "=" is all name.
func (r Rules) Kept(dump []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for line := range bytes.Lines(dump) {
			name, value, spaced := bytes.Cut(line, []byte(" = "))
			if !spaced {
				name, value, _ = bytes.Cut(line, []byte("="))
			}
			name = bytes.TrimSpace(name)
			if len(name) > 0 && !r.covers(name) && !yield(name, bytes.TrimSpace(value)) {
				return
			}
		}
	}
}

func (r Rules) covers(name []byte) bool {
	for _, f := range r.fields {
		rest, found := bytes.CutPrefix(name, f.prefix)
		if found && (f.pattern == nil && (len(rest) == 0 || rest[0] == '.' || rest[0] == '[') || f.pattern != nil && f.pattern.Match(name)) {
			return true
		}
	}
	return false
}

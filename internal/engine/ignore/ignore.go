// Package ignore holds the fields and byte ranges that a user leaves out of
// the comparison of states.
package ignore

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

const maxRules = 256

// Rules says what to leave out. The zero value leaves out nothing.
type Rules struct {
	fields []field
	ranges []byteRange
}

type field struct {
	prefix  []byte         // up to the first wildcard
	pattern *regexp.Regexp // nil without one
}

type byteRange struct {
	part     string
	from, to int
}

var rangeRule = regexp.MustCompile(`^(.*)\[([^\[\]]*):([^\[\]]*)\]$`)

// Parse reads rules of the forms FIELD, with * for any text, and PART[FROM:TO].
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
			from, okFrom := offset(m[2], 0)
			to, okTo := offset(m[3], math.MaxInt)
			if !okFrom || !okTo || from >= to {
				return r, fmt.Errorf("%s is not a range: want a first byte and a higher end, as in state[16:24] or state[0x10:]", rule)
			}
			r.ranges = append(r.ranges, byteRange{m[1], from, to})
		}
	}
	return r, nil
}

func offset(text string, absent int) (int, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "" {
		return absent, true
	}
	base := 10
	if digits, hex := strings.CutPrefix(text, "0x"); hex {
		text, base = digits, 16
	}
	n, err := strconv.ParseUint(text, base, 31)
	return int(n), err == nil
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
			return fmt.Errorf("cannot ignore bytes of %s: a game of slots has none, so leave them out of its checksum", b.part)
		} else if !slices.Contains(parts, b.part) {
			return fmt.Errorf("cannot ignore bytes of %q, as there is no such part: %s", b.part, wording.Hint(b.part, parts))
		}
	}
	return nil
}

// Fields reports whether any field is left out.
func (r Rules) Fields() bool { return len(r.fields) > 0 }

// Bytes reports whether any range of bytes is left out.
func (r Rules) Bytes() bool { return len(r.ranges) > 0 }

// Mask returns a part's bytes with zeros for those left out. A range with no
// end is cut off instead. It does not change data.
func (r Rules) Mask(part string, data []byte) []byte {
	cloned := false
	for _, b := range r.ranges {
		switch {
		case b.part != part || b.from >= len(data):
		case b.to == math.MaxInt:
			data = data[:b.from]
		default:
			if !cloned {
				data, cloned = bytes.Clone(data), true
			}
			clear(data[b.from:min(b.to, len(data))])
		}
	}
	return data
}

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

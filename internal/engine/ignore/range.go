package ignore

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// End is the To of a range that runs to the end of its part.
const End = math.MaxInt

const unordered = "unordered"

// Range is a rule for some bytes of a part.
type Range struct {
	Part     string
	From, To int
	// With a Stride, it covers only the first Width bytes in every so many.
	Stride, Width int
	// Unordered bytes still count, but their order does not.
	Unordered bool
}

var rangeRule = regexp.MustCompile(`^(.*)\[([^\[\]]*:[^\[\]]*)\]$`)

// String is the rule as Parse reads it.
func (b Range) String() string {
	text := strconv.Itoa(b.From) + ":"
	if b.To != End {
		text += strconv.Itoa(b.To)
	}
	switch {
	case b.Unordered:
		text += ":" + unordered
	case b.Stride > 0 && b.Width > 1:
		text += fmt.Sprintf(":%d:%d", b.Stride, b.Width)
	case b.Stride > 0:
		text += fmt.Sprintf(":%d", b.Stride)
	}
	return b.Part + "[" + text + "]"
}

// parseRange reads the two or more items between a rule's brackets.
func parseRange(part string, items []string) (Range, error) {
	from, okFrom := offset(items[0], 0)
	to, okTo := offset(items[1], End)
	b := Range{Part: part, From: from, To: to}
	switch {
	case !okFrom || !okTo || from >= to:
		return b, errors.New("want a first byte and a higher end, as in state[16:24] or state[0x10:]")
	case len(items) == 2:
		return b, nil
	case len(items) == 3 && strings.EqualFold(strings.TrimSpace(items[2]), unordered):
		b.Unordered = true
		return b, nil
	}
	items = append(items, "")
	stride, okStride := offset(items[2], 0)
	width, okWidth := offset(items[3], 1)
	if len(items) > 5 || !okStride || !okWidth || width < 1 || width > stride {
		return b, errors.New("after the end, want a stride and perhaps a smaller width, as in state[5::296] or state[5::16:3], or the word " + unordered)
	}
	b.Stride, b.Width = stride, width
	return b, nil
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

// Mask returns a part's bytes with zeros for those left out. A plain range with no
// end is cut off instead. It does not change data.
func (r Rules) Mask(part string, data []byte) []byte { return r.mask(part, data, new([]byte)) }

// mask makes any changes in a copy, which it keeps in scratch.
func (r Rules) mask(part string, data []byte, scratch *[]byte) []byte {
	copied := false
	for _, b := range r.ranges {
		if b.Part != part || b.From >= len(data) {
			continue
		}
		if b.To == End && b.Stride == 0 && !b.Unordered {
			data = data[:b.From]
			continue
		}
		if !copied {
			*scratch = append((*scratch)[:0], data...)
			data, copied = *scratch, true
		}
		to := min(b.To, len(data))
		if b.Stride == 0 && !b.Unordered {
			clear(data[b.From:to])
		}
		for at := b.From; b.Stride > 0 && at < to; at += b.Stride {
			clear(data[at:min(at+b.Width, to)])
		}
	}
	return data
}

// Canonical is Mask with the unordered bytes sorted, so that states which the rules
// take for the same are equal. It reuses scratch, as garbage would make a timed
// game's collector run.
func (r Rules) Canonical(part string, data []byte, scratch *[]byte) []byte {
	data = r.mask(part, data, scratch)
	for _, b := range r.ranges {
		if b.Part != part || b.From >= len(data) || !b.Unordered {
			continue
		}
		span := data[b.From:min(b.To, len(data))]
		var counts [256]int
		for _, value := range span {
			counts[value]++
		}
		for value, count := range counts {
			for i := range count {
				span[i] = byte(value)
			}
			span = span[count:]
		}
	}
	return data
}

package controls

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// mostBytes is how many of an input's bytes are shown, where it has no names.
const mostBytes = 32

// Named words an input. It has the controls that are away from rest, and a button without
// a value. Any bits that no control covers follow as "bytes". l may be nil.
func (l *Layout) Named(input []byte) []result.Setting {
	var named []result.Setting
	for i := 0; l != nil && i < len(l.Fields); i++ {
		f := l.Fields[i]
		if v := f.Get(input); v != f.Rest() {
			named = append(named, result.Setting{Name: f.Name, Value: f.Text(v)})
		}
	}
	if others := l.Uncovered(input); others != nil {
		text := fmt.Sprintf("%#x", others[:min(len(others), mostBytes)])
		if len(others) > mostBytes {
			text += "…"
		}
		named = append(named, result.Setting{Name: "bytes", Value: text})
	}
	return named
}

// Uncovered returns an input less the bits of its controls, or nil if no others are set.
// l may be nil.
func (l *Layout) Uncovered(input []byte) []byte {
	others := slices.Clone(input)
	for i := 0; l != nil && i < len(l.Fields); i++ {
		l.Fields[i].store(others, 0)
	}
	if len(bytes.Trim(others, "\x00")) == 0 {
		return nil
	}
	return others
}

// Text words one of the control's values. It is empty for a button that is down.
func (f Field) Text(v float64) string {
	const digits = 5 // of a float, which tell a pixel from the next
	switch {
	case f.Kind == game.Button && v == 1:
		return ""
	case f.Kind == game.Choice && v >= f.Min && v <= f.Max && v == float64(int64(v)):
		return f.Choices[int(v-f.Min)]
	case numbers[f.Type].float:
		return strconv.FormatFloat(v, 'g', digits, 64)
	}
	return decimal(v)
}

// Bounds words the values that the control may hold.
func (f Field) Bounds() string {
	if f.Kind == game.Choice || !numbers[f.Type].float {
		return decimal(f.Min) + " to " + decimal(f.Max)
	}
	return f.Text(f.Min) + " to " + f.Text(f.Max)
}

// About words the control's kind, place and values: "range at byte 4, f32, 0 to 1920".
func (f Field) About() string {
	text := fmt.Sprintf("%s at byte %d", f.Kind, f.first/8)
	if f.first%8 != 0 || f.Bits < 8 {
		text += fmt.Sprintf(", bit %d", f.first%8)
	}
	if f.Bits == numbers[f.Type].bits {
		text += ", " + string(f.Type)
	} else if f.Kind != game.Button || f.Bits > 1 {
		text += ", " + wording.Count(f.Bits, "bit")
	}
	if f.Kind == game.Choice {
		text += ": " + strings.Join(f.Choices, ", ")
	} else if f.Kind != game.Button {
		text += ", " + f.Bounds()
	}
	if f.Menu {
		text += "; only in the lead-in"
	}
	return text
}

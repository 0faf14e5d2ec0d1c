package controls

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/wording"
)

// The limits of a description.
const (
	MaxControls = 1024
	MaxChoices  = 1024
	MaxName     = 64 // characters, of a control or a choice
)

// Kinds and Types list the words that a description may use.
var (
	Kinds = []string{string(game.Button), string(game.Axis), string(game.Range), string(game.Choice)}
	Types = []string{
		string(game.Uint8), string(game.Int8), string(game.Uint16), string(game.Int16),
		string(game.Uint32), string(game.Int32), string(game.Float32), string(game.Float64),
	}
)

// Error is a mistake in one control.
type Error struct {
	Index int // in the description, from 0
	Name  string
	Err   error
}

func (e *Error) Error() string {
	if e.Name == "" {
		return fmt.Sprintf("control %d %v", e.Index+1, e.Err)
	}
	return fmt.Sprintf("control %.*q %v", MaxName, e.Name, e.Err)
}

// New checks the description of an input of size bytes. It returns nil for an empty one.
// A mistake in a control is an *Error.
func New(described []game.Control, size int) (*Layout, error) {
	if len(described) == 0 {
		return nil, nil
	}
	if len(described) > MaxControls {
		return nil, fmt.Errorf("there are %d controls: want at most %d", len(described), MaxControls)
	}
	l, owners := &Layout{Size: size}, map[int]string{} // by bit
	for i, c := range described {
		f, err := fieldOf(c, size)
		if err == nil && slices.ContainsFunc(l.Fields, func(other Field) bool { return strings.EqualFold(other.Name, c.Name) }) {
			err = errors.New("is described twice: give each control a name of its own")
		}
		for at := f.first; err == nil && at < f.first+f.Bits; at++ {
			if other, taken := owners[at]; taken {
				err = fmt.Errorf("overlaps %q in bit %d of byte %d: move one of them, or give it fewer bits", other, at%8, at/8)
			}
			owners[at] = c.Name
		}
		if err != nil {
			return nil, &Error{i, c.Name, err}
		}
		l.Fields = append(l.Fields, f)
	}
	return l, nil
}

func fieldOf(c game.Control, size int) (Field, error) {
	f := Field{Control: c}
	if err := checkName(c.Name, "@"); err != nil {
		return f, fmt.Errorf("has %w", err)
	}
	if !slices.Contains(Kinds, string(c.Kind)) {
		return f, fmt.Errorf("has the kind %.40q: %s", c.Kind, wording.Hint(string(c.Kind), Kinds))
	}
	if err := f.place(size); err != nil {
		return f, err
	}
	err := f.bound()
	return f, err
}

// checkName refuses what a report could not show, or a flag could not hold.
func checkName(name, reserved string) error {
	switch {
	case name == "":
		return errors.New("no name: give it one")
	case utf8.RuneCountInString(name) > MaxName:
		return fmt.Errorf("too long a name: want at most %d characters", MaxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.TrimSpace(name) != name:
		return errors.New("a name that cannot be shown: want printable text with no space at either end")
	case strings.Contains(name, reserved):
		return fmt.Errorf("%q in its name: leave that out", reserved)
	}
	return nil
}

// place fills in the type and the bits.
func (f *Field) place(size int) error {
	if f.Type == "" {
		switch f.Kind {
		case game.Axis:
			f.Type = game.Int8
		case game.Button:
			f.Type, f.Bits = game.Uint8, cmp.Or(f.Bits, 1)
		default:
			f.Type = game.Uint8
		}
	}
	n, known := numbers[f.Type]
	f.Bits = cmp.Or(f.Bits, n.bits)
	switch {
	case !known:
		return fmt.Errorf("has the type %.40q: want one of %s", f.Type, strings.Join(Types, ", "))
	case n.float && f.Bits != n.bits:
		return fmt.Errorf("packs an %s into %d bits: leave the bits out, or give it a whole number's type", f.Type, f.Bits)
	case f.Bits < 1 || f.Bits > n.bits:
		return fmt.Errorf("has %d bits: want 1 to %d for the type %s", f.Bits, n.bits, f.Type)
	case f.Byte < 0 || f.Bit < 0:
		return fmt.Errorf("is at byte %d, bit %d: both count from 0", f.Byte, f.Bit)
	case f.Byte >= size || f.Bit >= 8*size || 8*f.Byte+f.Bit+f.Bits > 8*size:
		return fmt.Errorf("lies past the end of an input of %s, with %s from byte %d, bit %d: move it, or make the game's input larger",
			wording.Count(size, "byte"), wording.Count(f.Bits, "bit"), f.Byte, f.Bit)
	}
	f.first = 8*f.Byte + f.Bit
	return nil
}

// capacity is the least and the most that the field can store.
func (f *Field) capacity() (least, most float64) {
	switch n := numbers[f.Type]; {
	case f.Type == game.Float32:
		return -math.MaxFloat32, math.MaxFloat32
	case n.float:
		return -math.MaxFloat64, math.MaxFloat64
	case n.signed:
		return -math.Ldexp(1, f.Bits-1), math.Ldexp(1, f.Bits-1) - 1
	}
	return 0, math.Ldexp(1, f.Bits) - 1
}

// bound fills in Min and Max.
func (f *Field) bound() error {
	least, most := f.capacity()
	float, unbounded := numbers[f.Type].float, f.Min == 0 && f.Max == 0
	switch {
	case math.IsNaN(f.Min) || math.IsNaN(f.Max) || math.IsInf(f.Min, 0) || math.IsInf(f.Max, 0):
		return fmt.Errorf("goes from %g to %g: want finite numbers", f.Min, f.Max)
	case f.Kind == game.Choice:
		if err := f.checkChoices(); err != nil {
			return err
		}
		f.Max, float = f.Min+float64(len(f.Choices)-1), false
	case len(f.Choices) > 0:
		return fmt.Errorf("has choices, and the kind %s: make it a choice, or leave them out", f.Kind)
	case f.Kind == game.Button && (f.Min != 0 || f.Max != 0 && f.Max != 1):
		return errors.New("has bounds, and a button is 0 or 1: make it an axis, or leave them out")
	case f.Kind == game.Button, unbounded && float && f.Kind == game.Range:
		f.Max = 1
	case unbounded && float:
		f.Min, f.Max = -1, 1
	case unbounded:
		f.Min, f.Max = least, most
	case f.Min >= f.Max:
		return fmt.Errorf("goes from %s to %s: want a min below its max", decimal(f.Min), decimal(f.Max))
	}
	switch {
	case !float && (f.Min != math.Trunc(f.Min) || f.Max != math.Trunc(f.Max)):
		return fmt.Errorf("goes from %s to %s: want whole numbers, or an axis or a range of the type f32 or f64", decimal(f.Min), decimal(f.Max))
	case f.Min < least || f.Max > most:
		return fmt.Errorf("goes from %s to %s, and %s of %s can hold %s to %s: give it another type or more bits, or fewer values",
			decimal(f.Min), decimal(f.Max), wording.Count(f.Bits, "bit"), f.Type, decimal(least), decimal(most))
	case f.Type == game.Float32:
		return f.roundInwards()
	}
	return nil
}

// roundInwards moves the bounds to the nearest float32 values between them.
func (f *Field) roundInwards() error {
	low, high := float32(f.Min), float32(f.Max)
	if float64(low) < f.Min {
		low = math.Nextafter32(low, math.MaxFloat32)
	}
	if float64(high) > f.Max {
		high = math.Nextafter32(high, -math.MaxFloat32)
	}
	if low > high || f.Kind == game.Choice && (float64(low) != f.Min || float64(high) != f.Max) {
		return fmt.Errorf("goes from %s to %s, which is too fine for an f32: make it an f64", decimal(f.Min), decimal(f.Max))
	}
	f.Min, f.Max = float64(low), float64(high)
	return nil
}

func (f *Field) checkChoices() error {
	switch n := len(f.Choices); {
	case n == 0:
		return errors.New("is a choice with no choices: name its values, or make it a range")
	case n > MaxChoices:
		return fmt.Errorf("has %d choices: want at most %d, or make it a range", n, MaxChoices)
	case f.Max != 0 && f.Max != f.Min+float64(n-1):
		return fmt.Errorf("has a max of %s, and its choices end at %s: leave the max out", decimal(f.Max), decimal(f.Min+float64(n-1)))
	}
	for i, choice := range f.Choices {
		if err := checkName(choice, ","); err != nil {
			return fmt.Errorf("has a choice %d with %w", i+1, err)
		}
		if slices.Contains(f.Choices[:i], choice) {
			return fmt.Errorf("has the choice %q twice: give each a name of its own", choice)
		}
	}
	return nil
}

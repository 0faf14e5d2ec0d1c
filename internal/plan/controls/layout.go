// Package controls knows a player's input by its description: it checks one, gets and
// sets each control's value, words an input by name, and makes up play that fits.
package controls

import (
	"math"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// Layout is a checked description of one player's input.
type Layout struct {
	Size   int // of the input, in bytes
	Fields []Field
}

// Field is a control with its defaults filled in. Min and Max are values that it can hold,
// for a button and a choice too.
type Field struct {
	game.Control
	first int // its lowest bit, counted through the whole input
}

// number is how a type stores its values.
type number struct {
	bits          int
	signed, float bool
}

var numbers = map[game.NumberType]number{
	game.Uint8: {bits: 8}, game.Int8: {bits: 8, signed: true},
	game.Uint16: {bits: 16}, game.Int16: {bits: 16, signed: true},
	game.Uint32: {bits: 32}, game.Int32: {bits: 32, signed: true},
	game.Float32: {bits: 32, float: true}, game.Float64: {bits: 64, float: true},
}

// Rest is the value of a control that nobody touches: 0, or the bound nearest to it.
func (f Field) Rest() float64 { return min(max(0, f.Min), f.Max) }

// Get returns the control's value in an input, legal or not.
func (f Field) Get(input []byte) float64 {
	var raw uint64
	for i := range f.Bits {
		at := f.first + i
		raw |= uint64(input[at/8]>>(at%8)&1) << i
	}
	switch f.Type {
	case game.Float32:
		return float64(math.Float32frombits(uint32(raw)))
	case game.Float64:
		return math.Float64frombits(raw)
	case game.Int8, game.Int16, game.Int32:
		unused := 64 - f.Bits
		return float64(int64(raw<<unused) >> unused)
	}
	return float64(raw)
}

// Set gives the control the legal value nearest to v, and leaves all other bits alone.
func (f Field) Set(input []byte, v float64) {
	if math.IsNaN(v) {
		v = f.Rest()
	}
	var raw uint64
	switch v = min(max(v, f.Min), f.Max); f.Type {
	case game.Float32:
		raw = uint64(math.Float32bits(float32(v)))
	case game.Float64:
		raw = math.Float64bits(v)
	default:
		raw = uint64(int64(math.Round(v)))
	}
	f.store(input, raw)
}

func (f Field) store(input []byte, raw uint64) {
	for i := range f.Bits {
		at := f.first + i
		input[at/8] = input[at/8]&^(1<<(at%8)) | byte(raw>>i&1)<<(at%8)
	}
}

// Allows reports whether a value from Get is within the control's bounds.
func (f Field) Allows(v float64) bool {
	if f.Type == game.Float32 { // whose bounds were rounded inwards, where a game rounds to the nearest
		return v >= float64(math.Nextafter32(float32(f.Min), -math.MaxFloat32)) && v <= float64(math.Nextafter32(float32(f.Max), math.MaxFloat32))
	}
	return v >= f.Min && v <= f.Max
}

// Rest returns the input of a player who touches nothing.
func (l *Layout) Rest() []byte {
	input := make([]byte, l.Size)
	for _, f := range l.Fields {
		f.Set(input, f.Rest())
	}
	return input
}

// HasMenu reports whether any control is kept to the lead-in.
func (l *Layout) HasMenu() bool {
	return slices.ContainsFunc(l.Fields, func(f Field) bool { return f.Menu })
}

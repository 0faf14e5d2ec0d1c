package search

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// variable is one field of a word, and how it has behaved.
type variable struct {
	word *word
	field
	value     float32
	low, high float32
	guides    []*guide
	class     class
	standing  float32 // the factor by which it is favoured to keep its guides
	chosen    int     // how often its guides have supplied a node

	since  int // the look at which it was made
	moves  int
	moved  float64   // the sizes of those, added up
	values [4]uint64 // a bit for the hash of each
	fell   bool      // one of them was downwards
	echoes int       // the moves to a value that the input had too
	// start is its value where the latest trials began. spread adds up how far apart such
	// starts lie, and drift how far a trial takes it from one.
	start         float32
	spread, drift float64
	// end is its value after the first trial of a group. Of the other trials, stirred counts those
	// that ended with another than start or end, and swayed those with another than end.
	end             float32
	stirred, swayed int
}

func newVariable(w *word, f field, look int) *variable {
	v := &variable{word: w, field: f, since: look}
	v.value = v.of(w.first)
	v.low, v.high = v.value, v.value
	v.set(v.of(w.value))
	return v
}

// of returns its value in one of the word's.
func (v *variable) of(value uint32) float32 {
	number := v.read(value)
	if v.form != asInteger && !(math.Abs(number) <= mostFloat || v.word.id.Named() && math.Abs(number) <= math.MaxInt64) { // a marker for "none", or NaN
		return v.low
	}
	return float32(number)
}

// offset is where it lies in the state.
func (v *variable) offset() int64 { return v.word.place*explore.WordBytes + int64(v.first) }

// set gives it a value, and fits its guides to that.
func (v *variable) set(value float32) {
	v.value = value
	if value < v.low || value > v.high {
		v.low, v.high = min(v.low, value), max(v.high, value)
		for _, g := range v.guides {
			g.fit()
		}
	}
}

// move is set for a change between two looks of one trial.
func (v *variable) move(value float32, input []byte) {
	if v.moves++; v.size == 1 && bytes.IndexByte(input, byte(value)) >= 0 {
		v.echoes++
	}
	v.fell = v.fell || value < v.value
	v.moved += math.Abs(float64(value - v.value))
	hash := math.Float32bits(value) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x85ebca6b >> 24
	v.values[hash/64] |= 1 << (hash % 64)
	v.set(value)
}

// step is the side of a cell, if at most so many are to cover its range.
func (v *variable) step(cells float32) float32 {
	least := float32(1)
	if v.form != asInteger {
		least = max(leastFloat, max(-v.low, v.high)/(1<<20))
	}
	_, exponent := math.Frexp(float64(max(least/2, (v.high-v.low)/cells)))
	return float32(math.Ldexp(1, exponent))
}

// distinct is about how many values it has had, up to a few hundred.
func (v *variable) distinct() (n int) {
	for _, set := range v.values {
		n += bits.OnesCount64(set)
	}
	return n
}

// activity is the share of looks at which it had changed.
func (v *variable) activity(look int) float32 {
	const assumedStill = 20 // looks, before anything is known
	return float32(v.moves) / float32(look-v.since+assumedStill)
}

// isNoise reports whether it has many values and leaps among them, as a generator or a hash
// does. Two random values lie a third of their range apart.
func (v *variable) isNoise() bool {
	const manyValues, leap = 110, 0.2
	return v.distinct() >= manyValues && v.moved/float64(v.moves) > leap*float64(v.high-v.low)
}

// isEcho reports whether it only keeps the latest input, as the buttons that are held.
func (v *variable) isEcho() bool {
	const enough, share = 100, 0.98
	return v.moves > enough && v.distinct() > 2 && float64(v.echoes) > share*float64(v.moves)
}

// isClock reports whether it goes its own way, in a word that inputs affect elsewhere.
func (v *variable) isClock() bool {
	const enough = 100
	return v.moves > enough && v.swayed == 0
}

// isTally reports whether it only ever counts up, and far, as a score or an odometer does. Any
// long match takes that to new values.
func (v *variable) isTally() bool {
	const far = 24
	return !v.fell && v.distinct() > far
}

// atExtreme reports whether it is as high or as low as it has ever been, by the inputs' doing.
func (v *variable) atExtreme() bool { return (v.value == v.high || v.value == v.low) && v.class.swayed }

// sway is the share of its changes that depend on the inputs. Scenery has little, even where it
// draws on a generator that the players draw on too.
func (v *variable) sway() float32 { return float32(v.swayed+1) / float32(v.stirred+1) }

// memory is near 1 for what lasts through a trial, such as a place or a score, and near 0 for
// what any trial sets anew, such as a short timer.
func (v *variable) memory() float32 {
	if v.spread == 0 {
		return 1
	}
	return float32(max(0, 1-v.drift/v.spread))
}

// class is what variables that behave alike have in common. The fields of a thousand
// particles are a few classes, and together get as much attention as a few other variables.
type class struct {
	form                     form
	extent, values, activity int8
	swayed                   bool
}

func (v *variable) classify(look int) class {
	scale := func(x float32) int8 { return int8(math.Floor(math.Log2(float64(max(x, 0x1p-12))) / 2)) }
	c := class{form: v.form, extent: scale(v.high - v.low), values: scale(float32(v.distinct())), activity: scale(v.activity(look))}
	const mostly = 0.6
	c.swayed = v.sway() > mostly
	const restless = 0.85 // it goes on whatever the players do
	if v.activity(look) > restless {
		c.activity = 1
	}
	return c
}

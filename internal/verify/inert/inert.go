// Package inert tells saved bytes that differ and do no harm from state that has gone wrong.
//
// Bytes are inert if play never reads them. That alone would clear a score too, as nothing
// need read one. So where the evidence fits both, a [Judge] takes the bytes for state: a
// desync that is wrongly passed costs more than one that is wrongly reported.
package inert

import (
	"slices"
	"strings"
)

// Shape is what some inert bytes look like.
type Shape string

// The shapes.
const (
	Padding   Shape = "padding or uninitialised memory"
	Addresses Shape = "addresses"
	Reordered Shape = "a map that is saved in another order"
	Times     Shape = "the time of day"
)

var cures = map[Shape]string{
	Padding:   "zero each struct before you fill it in, or save it field by field",
	Addresses: "save indices or offsets in place of pointers",
	Reordered: "save the map sorted by key, or use an ordered one",
	Times:     "start its clock at a fixed time",
}

// Shapes is a set of them, in the order of finding.
type Shapes []Shape

func (s *Shapes) add(shape Shape) {
	if !slices.Contains(*s, shape) {
		*s = append(*s, shape)
	}
}

// String lists them.
func (s Shapes) String() string {
	var words []string
	for _, shape := range s {
		words = append(words, string(shape))
	}
	return strings.Join(words, ", and ")
}

// Cures says how to change the game so that the bytes no longer differ.
func (s Shapes) Cures() string {
	var words []string
	for _, shape := range s {
		words = append(words, cures[shape])
	}
	return strings.Join(words, "; ")
}

// Finding is some bytes of a part that are inert. One that is Reordered is of the whole part.
type Finding struct {
	Span
	Shape Shape
}

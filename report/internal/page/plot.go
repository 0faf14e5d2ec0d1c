package page

import (
	"encoding/json"
	"math"
	"slices"
)

// plot is a chart of a row of items, such as a sweep's variants or a trend's
// results. web/frame/plot.js draws it.
type plot struct {
	Title  string   `json:"title"`
	Unit   plotUnit `json:"unit"`
	Height int      `json:"height"`
	// Log makes the values' axis logarithmic.
	Log   bool       `json:"log,omitempty"`
	Items []plotItem `json:"items"`
	// Marks take the place of the items' labels on the axis.
	Marks []plotMark `json:"marks,omitempty"`
	// Layers are painted in this order.
	Layers []plotLayer `json:"layers"`
	// Latest says that the last item matters most, so that it always has its label.
	Latest bool `json:"latest,omitempty"`
}

// The heights of a page's main plot and of the others, in pixels.
const tallPlot, shortPlot = 280, 160

type plotUnit string

const (
	nanoseconds plotUnit = "ns"
	byteCount   plotUnit = "bytes"
	fraction    plotUnit = "fraction"
	plainCount  plotUnit = "count"
)

type plotItem struct {
	// Label stands on the axis. Heading and Notes come before and after the
	// layers' values in the tooltip, each as a name and a value.
	Label   string      `json:"label"`
	Heading [2]string   `json:"heading"`
	Notes   [][2]string `json:"notes,omitempty"`
	// Link leads to the item's own report.
	Link string `json:"link,omitempty"`
}

// plotMark is a label at a place, which counts in items.
type plotMark struct {
	At   float64 `json:"at"`
	Text string  `json:"text"`
}

// plotLayer has a value for each item.
type plotLayer struct {
	Name   string    `json:"name"`
	Color  string    `json:"color"` // a variable of web/page.css
	Shape  plotShape `json:"shape"`
	Values []reading `json:"values"`
	// Low and High are the ends of an interval.
	Low  []reading `json:"low,omitempty"`
	High []reading `json:"high,omitempty"`
	// Breaks are the items that a line does not join to the one before.
	Breaks []int `json:"breaks,omitempty"`
}

type plotShape string

const (
	barShape      plotShape = "bar"   // rises from 0
	stackShape    plotShape = "stack" // rises from the stack before it
	lineShape     plotShape = "line"  // dots, joined
	stepShape     plotShape = "steps" // a level across each item, joined
	levelShape    plotShape = "level" // the same, not joined
	limitShape    plotShape = "limit" // dashes, left out if far above the rest
	intervalShape plotShape = "interval"
	// These only mark the items that have a value: above them, and before them.
	pointerShape plotShape = "pointer"
	dividerShape plotShape = "divider"
)

// reading is a value, or NaN where there is none.
type reading float64

var noReading = reading(math.NaN())

func (r reading) known() bool { return !math.IsNaN(float64(r)) && !math.IsInf(float64(r), 0) }

// MarshalJSON writes null where there is no value.
func (r reading) MarshalJSON() ([]byte, error) {
	if !r.known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(r))
}

func readingIf[T int | int64 | float64](known bool, value T) reading {
	if !known {
		return noReading
	}
	return reading(value)
}

// positive takes 0 for a figure that was not measured.
func positive[T int | int64](value T) reading { return readingIf(value > 0, value) }

func readings[T any](items []T, value func(T) reading) []reading {
	values := make([]reading, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

// add leaves out a layer that has nothing to show.
func (p *plot) add(l plotLayer) {
	if slices.ContainsFunc(l.Values, reading.known) {
		p.Layers = append(p.Layers, l)
	}
}

// withLayers returns the plots that have something to show.
func withLayers(plots ...plot) []plot {
	return slices.DeleteFunc(plots, func(p plot) bool { return len(p.Layers) == 0 })
}

// The colours of a tick's statistics, as in the pictures.
const medianColor, tailColor, longestColor = "resimulation", "render", "restore"

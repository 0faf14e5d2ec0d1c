package page

import (
	"slices"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// syncAbove is the lead, in frames, beyond which time sync slows a peer.
const syncAbove = 1.5

// pageTracePlaces bounds what a network adds to the page.
const pageTracePlaces = 20_000

// pageNetwork is what web/views/network.js draws.
type pageNetwork struct {
	Rate      float64 `json:"rate"`
	SyncAbove float64 `json:"syncAbove"`
	Window    int     `json:"window"`
	Lead      int     `json:"lead"`
	// Step is how many ticks share each place of a trace.
	Step int `json:"step"`
	// Traces has the depth, and the net columns without their prefix.
	Traces map[string]pageTrace `json:"traces"`
}

// pageTrace holds the least and the most of each place, as a dip matters as
// much as a peak. Low is empty where each place is one tick.
type pageTrace struct {
	Low  packed `json:"low,omitempty"`
	High packed `json:"high"`
}

var tracedColumns = []string{
	result.ColumnPauses, result.ColumnAdvantage, result.ColumnStretch, result.ColumnBufferFill, result.ColumnUnderrun,
	result.ColumnSendPeriod, result.ColumnCorrectionFrames, result.ColumnCorrectionBytes, result.ColumnCorrectionError, result.ColumnCorrectionJump,
}

func newPageNetwork(r *result.Result) *pageNetwork {
	if view.NewMatch(r) == nil {
		return nil
	}
	n := &pageNetwork{Rate: r.Settings.Rate, SyncAbove: syncAbove, Window: r.Settings.Rollback, Step: format.Stride(len(r.Series), pageTracePlaces)}
	if c := r.Network.Client; c != nil {
		n.Lead = c.Lead
	}
	depths := make([]int64, len(r.Series))
	for i := range r.Series {
		depths[i] = int64(r.Series[i].Depth)
	}
	n.Traces = map[string]pageTrace{"depth": packTrace(depths, n.Step)}
	for _, c := range r.Columns {
		if slices.Contains(tracedColumns, c.Name) && len(c.Values) > 0 {
			n.Traces[strings.TrimPrefix(c.Name, "net.")] = packTrace(c.Values, n.Step)
		}
	}
	return n
}

func packTrace(values []int64, step int) (t pageTrace) {
	for place := range slices.Chunk(values, step) {
		t.High.add(slices.Max(place))
		if step > 1 {
			t.Low.add(slices.Min(place))
		}
	}
	return t
}

package page

import (
	"fmt"
	"math"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const (
	pageTasks  = 200
	pageSpikes = 20
)

// comparisonView is the page's view of base against head. Places along the
// plot are percentages of its width, so that it needs no script.
type comparisonView struct {
	view.Comparison
	Rows           []intervalRow
	Zero, Bound    string // the places of no change and of the threshold
	Marks          []axisMark
	ListedSpikes   []listedSpike
	UnlistedSpikes int
	UnlistedTasks  int
	Flames         flameSet
}

type intervalRow struct {
	view.Change
	From, At, To    string
	CutLow, CutHigh bool // the interval runs off the plot
	Tone            string
}

type listedSpike struct {
	result.Spike
	Command command.Line
}

type axisMark struct{ At, Text string }

func newComparisonView(r *result.Result) *comparisonView {
	if r.Comparison == nil {
		return nil
	}
	v := &comparisonView{Comparison: view.Comparison{Comparison: r.Comparison}}
	rows := v.LargestChanges(pageTasks)
	v.UnlistedTasks = len(v.LargestChanges(len(v.Changes))) - len(rows)

	// The tick decides the verdict, so a wild task may stretch the axis only so far.
	reach := 5 * max(v.Threshold, math.Abs(v.Low), math.Abs(v.High), 0.001)
	low, high := -v.Threshold/2, max(1.5*v.Threshold, 0.001)
	for _, ch := range rows {
		low, high = min(low, max(ch.Low, -reach)), max(high, min(ch.High, reach))
	}
	at := func(fraction float64) string {
		return fmt.Sprintf("%.2f%%", 5+90*(min(max(fraction, low), high)-low)/(high-low))
	}
	v.Zero, v.Bound = at(0), at(v.Threshold)
	step := format.RoundStep((high - low) / 7)
	for i := range 8 {
		if n := math.Ceil(low/step) + float64(i); n*step <= high {
			v.Marks = append(v.Marks, axisMark{at(n * step), fmt.Sprintf("%.6g%%", 100*n*step)})
		}
	}
	for _, ch := range rows {
		row := intervalRow{Change: ch, From: at(ch.Low), At: at(ch.Change.Change), To: at(ch.High), CutLow: ch.Low < low, CutHigh: ch.High > high}
		if ch.Change.Change < low || ch.Change.Change > high {
			row.At = "" // a dot at the edge would misstate it
		}
		if ch.Low > v.Threshold {
			row.Tone = "fail"
		} else if ch.High < v.Threshold {
			row.Tone = "pass"
		}
		v.Rows = append(v.Rows, row)
	}

	for _, s := range format.First(v.Spikes, pageSpikes) {
		v.ListedSpikes = append(v.ListedSpikes, listedSpike{s, view.LoopCommand(r, s.Tick)})
	}
	v.UnlistedSpikes = len(v.Spikes) - len(v.ListedSpikes)
	return v
}

package render

import (
	"fmt"
	"math"
	"net/url"
	"strconv"

	"github.com/rbbench/rbbench/result"
)

const (
	pageTasks  = 200
	pageSpikes = 20
)

// comparisonView is the page's view of base against head. Places along the
// plot are percentages of its width, so that it needs no script.
type comparisonView struct {
	comparison
	Rows           []intervalRow
	Zero, Bound    string // the places of no change and of the threshold
	Marks          []axisMark
	SpikeTexts     []string
	UnlistedSpikes int
	UnlistedTasks  int
	ProfileURL     string
	Flames         flameSet
}

type intervalRow struct {
	change
	From, At, To    string
	CutLow, CutHigh bool // the interval runs off the plot
	Tone            string
}

type axisMark struct{ At, Text string }

func newComparisonView(r *result.Result) *comparisonView {
	if r.Comparison == nil {
		return nil
	}
	v := &comparisonView{comparison: comparison{r.Comparison}}
	rows := v.changes(pageTasks)
	v.UnlistedTasks = len(v.changes(len(v.Changes))) - len(rows)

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
	step := roundStep((high - low) / 7)
	for i := range 8 {
		if n := math.Ceil(low/step) + float64(i); n*step <= high {
			v.Marks = append(v.Marks, axisMark{at(n * step), strconv.FormatFloat(100*n*step, 'g', 6, 64) + "%"})
		}
	}
	for _, ch := range rows {
		row := intervalRow{change: ch, From: at(ch.Low), At: at(ch.Change.Change), To: at(ch.High), CutLow: ch.Low < low, CutHigh: ch.High > high}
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

	for _, s := range v.Spikes[:min(pageSpikes, len(v.Spikes))] {
		v.SpikeTexts = append(v.SpikeTexts, spikeText(s))
	}
	v.UnlistedSpikes = len(v.Spikes) - len(v.SpikeTexts)
	if v.DiffProfile != "" {
		v.ProfileURL = (&url.URL{Path: "./" + v.DiffProfile}).String()
	}
	return v
}

// roundStep returns the first of 1, 2 and 5 times a power of ten that is at
// least least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

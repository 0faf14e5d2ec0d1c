package render

import (
	"io"

	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

func writeRestoreChart(w io.Writer, r *result.Result) error {
	f := newFigure(r, "time to restore a snapshot", statsText(r.Restore))
	top := largest(r.Series, restore)
	if len(r.Series) == 0 {
		placard(f.body, noTicks)
		return f.write(w)
	} else if top == 0 {
		placard(f.body, "No tick rolled back, so nothing was restored.")
		return f.write(w)
	}
	canvas := f.body
	if bars := restoredParts(r); len(bars) > 0 {
		wide, narrow := f.split()
		canvas = wide
		drawBars(narrow, "Parts slowest to restore", "median time and size", orange, bars)
	}
	own := restoreBudget(r)
	p := newTickPanel(canvas, r.Series, top, own)
	p.area(orange, restore, restore)
	p.keys = append(p.keys, swatch("restore", orange))
	p.level("median", r.Restore.P50, draw.LineStyle{Color: blue, Width: 1.2})
	if own > 0 {
		p.budget("restore budget", own)
	} else {
		p.budget("tick budget", r.Settings.Budget)
	}
	p.draw()
	return f.write(w)
}

// restoreBudget is the limit on the longest restore, or 0.
func restoreBudget(r *result.Result) int64 {
	for _, c := range r.Checks {
		if c.Name == budget.Restore+".max" {
			return c.Limit
		}
	}
	return 0
}

func restoredParts(r *result.Result) []bar {
	var bars []bar
	for _, p := range r.Parts {
		label := wording.Duration(p.Restore.P50)
		if p.Bytes.P50 > 0 {
			label += ", " + wording.Bytes(p.Bytes.P50)
		}
		bars = append(bars, bar{p.Name, p.Restore.P50, label})
	}
	return ranked(bars)
}

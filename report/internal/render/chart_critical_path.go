package render

import (
	"io"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

func writeCriticalPathChart(w io.Writer, r *result.Result) error {
	f := newFigure(r, "critical path", statsText(r.CriticalPath))
	if len(r.Series) == 0 {
		placard(f.body, noTicks)
		return f.write(w)
	}
	canvas := f.body
	if bars := criticalTasks(r); len(bars) > 0 {
		wide, narrow := f.split()
		canvas = wide
		drawBars(narrow, "Tasks most on the critical path", "mean time on it in a tick, and share of passes", vermilion, bars)
	}
	top := max(largest(r.Series, work), largest(r.Series, total), largest(r.Series, criticalPath))
	p := newTickPanel(canvas, r.Series, top, r.Settings.Budget)
	p.area(haze, work, work)
	p.keys = append(p.keys, swatch("total work", haze))
	p.line("tick", blue, total)
	p.line("critical path", vermilion, criticalPath)
	p.budget("budget", r.Settings.Budget)
	p.draw()
	return f.write(w)
}

// criticalTasks ranks the tasks by their time on the critical path. By share
// alone, a trivial task at the root of the graph would come first.
func criticalTasks(r *result.Result) []bar {
	var bars []bar
	for _, t := range r.Tasks {
		bars = append(bars, bar{t.Name, t.CriticalTime, wording.Duration(t.CriticalTime) + ", " + percent(t.Critical)})
	}
	return ranked(bars)
}

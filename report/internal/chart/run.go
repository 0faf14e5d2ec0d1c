package chart

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"gonum.org/v1/plot"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const noTicks = "No tick was measured."

// layer is one phase in the stack of a tick.
type layer struct {
	name string
	fill color.Color
	time view.Metric
}

var layers = []layer{
	{"restore", orange, view.RestoreTime},
	{"resimulation", blue, func(t *result.Tick) int64 { return t.Resimulation }},
	{"save", teal, func(t *result.Tick) int64 { return t.Save }},
	{"render", sky, func(t *result.Tick) int64 { return t.Render }},
	{"confirm", pink, func(t *result.Tick) int64 { return t.Confirm }},
}

// Ticks draws the time of each tick, by phase.
func Ticks(r *result.Result) image.Image {
	f := newRunFigure(r, "time of each tick", statsText(r.Tick))
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	}
	player := view.PlayerTimes(r)
	p := newTickPanel(f.body, r.Series, slices.Max(append(player, largest(r.Series, view.TotalTime))), view.Limits(r, budget.Tick))
	// Each sum is painted over the larger one before it, which leaves no seams.
	for i, l := range slices.Backward(layers) {
		if largest(r.Series, l.time) == 0 {
			continue
		}
		p.area(l.fill, func(t *result.Tick) (sum int64) {
			for _, below := range layers[:i+1] {
				sum += below.time(t)
			}
			return sum
		}, view.TotalTime)
		p.keys = slices.Insert(p.keys, 0, swatch(l.name, l.fill))
	}
	if player != nil {
		p.otherLine("the player's tick", vermilion, player)
	}
	p.drawLimits()
	markTicks(p, r)
	p.draw()
	return f.image
}

func statsText(s result.Stats) string {
	if s.Max == 0 {
		return ""
	}
	return fmt.Sprintf("p50 %s, p99 %s, max %s", wording.Duration(s.P50), wording.Duration(s.P99), wording.Duration(s.Max))
}

// markDepth is how far below the top of a panel the incidents are marked.
const markDepth = 14

// markRecurrences draws a thin bar over the ticks of incidents that last or recur.
func markRecurrences(p *tickPanel, r *result.Result) {
	stretches := view.Recurrences(r.Incidents, p.step)
	if len(stretches) == 0 {
		return
	}
	bar := draw.LineStyle{Color: vermilion, Width: 2}
	p.keys = append(p.keys, lineKey("it lasts or recurs", bar))
	p.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		height := c.Max.Y - markDepth + 3 // level with the top of a pointer
		for _, s := range stretches {
			from := x(float64(s[0]))
			c.StrokeLine2(bar, from, height, max(x(float64(s[1])), from+1), height)
		}
	}))
}

// A chart names namedMarks incidents, and as many new spikes, at most.
const namedMarks = 8

// mark is a pointer at one tick.
type mark struct {
	tick int
	name string // may be empty
	fill color.Color
}

func drawPointer(c draw.Canvas, fill color.Color, at vg.Point) {
	c.FillPolygon(fill, []vg.Point{{X: at.X - 4.5, Y: at.Y + 4}, {X: at.X + 4.5, Y: at.Y + 4}, {X: at.X, Y: at.Y - 4}})
}

func pointerKey(name string, fill color.Color) key {
	return key{name, func(c draw.Canvas, at vg.Point) { drawPointer(c, fill, at.Add(vg.Point{X: sampleWidth / 2})) }}
}

// markTicks puts a pointer in the strip above the data for each new spike and each
// incident, and names as many as have room, worst first.
func markTicks(p *tickPanel, r *result.Result) {
	var marks []mark
	for _, s := range view.NewSpikes(r, len(r.Series)) {
		m := mark{tick: s.Tick, fill: ink}
		if len(marks) < namedMarks {
			m.name = view.SpikeLabel(s) + ": new spike"
		}
		marks = append(marks, m)
	}
	if len(marks) > 0 {
		p.keys = append(p.keys, pointerKey("new spike", ink))
	}
	for i, in := range r.Incidents {
		m := mark{tick: in.Tick, fill: vermilion}
		if i < namedMarks {
			m.name = incidentName(view.NewFinding(r, in))
		}
		marks = append(marks, m)
	}
	if len(r.Incidents) > 0 {
		p.keys = append(p.keys, pointerKey("incident", vermilion))
	}
	markRecurrences(p, r)
	p.plot.Add(painter(func(c draw.Canvas, x, _ func(float64) vg.Length) {
		height, style := c.Max.Y-markDepth, lettering(10, ink)
		style.XAlign = text.XCenter
		var taken [][2]vg.Length
		marked := map[int]bool{}
		for _, m := range marks {
			at := x(float64(m.tick) + 0.5)
			if column := m.tick / p.step; !marked[column] {
				marked[column] = true
				drawPointer(c, m.fill, vg.Point{X: at, Y: height})
			}
			if m.name == "" {
				continue
			}
			half := style.Width(m.name)/2 + 5
			centre := min(max(at, c.Min.X+half), c.Max.X-half)
			if !slices.ContainsFunc(taken, func(t [2]vg.Length) bool { return t[0] < centre+half && centre-half < t[1] }) {
				taken = append(taken, [2]vg.Length{centre - half, centre + half})
				c.FillText(style, vg.Point{X: centre, Y: height + 12}, m.name)
			}
		}
	}))
}

func incidentName(f view.Finding) string {
	if f.Task != "" {
		return f.Label + ": " + legible(f.Task, 24)
	}
	return f.Label + " (" + legible(string(f.Cause), 12) + ")"
}

// CriticalPath draws each tick beside its critical path, and the tasks on it.
func CriticalPath(r *result.Result) image.Image {
	f := newRunFigure(r, "critical path", statsText(r.CriticalPath))
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	}
	canvas := f.ranking("Tasks most on the critical path", "mean time on it in a tick, and share of passes", vermilion, view.CriticalTasks(r))
	top := max(largest(r.Series, view.WorkTime), largest(r.Series, view.TotalTime), largest(r.Series, view.CriticalPathTime))
	p := newTickPanel(canvas, r.Series, top, view.Limits(r, budget.CriticalPath))
	p.area(haze, view.WorkTime, view.WorkTime)
	p.keys = append(p.keys, swatch("total work", haze))
	p.line("tick", blue, view.TotalTime)
	p.line("critical path", vermilion, view.CriticalPathTime)
	p.drawLimits()
	p.draw()
	return f.image
}

// Restore draws the time of each restore, and the slowest parts.
func Restore(r *result.Result) image.Image {
	f := newRunFigure(r, "time to restore a snapshot", statsText(r.Restore))
	top := largest(r.Series, view.RestoreTime)
	if len(r.Series) == 0 {
		return f.blank(noTicks)
	} else if top == 0 {
		return f.blank("No tick rolled back, so nothing was restored.")
	}
	canvas := f.ranking("Parts slowest to restore", "median time and size", orange, restoredParts(r))
	p := newTickPanel(canvas, r.Series, top, view.Limits(r, budget.Restore))
	p.area(orange, view.RestoreTime, view.RestoreTime)
	p.keys = append(p.keys, swatch("restore", orange))
	p.level("median", r.Restore.P50, draw.LineStyle{Color: blue, Width: 1.2})
	p.drawLimits()
	p.draw()
	return f.image
}

func restoredParts(r *result.Result) []view.Bar {
	var bars []view.Bar
	for _, p := range r.Parts {
		bar := view.NewBar(p.Name, p.Restore.P50)
		if p.Bytes.P50 > 0 {
			bar.Label += ", " + wording.Bytes(p.Bytes.P50)
		}
		bars = append(bars, bar)
	}
	return view.Ranked(bars)
}

// tickPanel plots times against tick numbers.
type tickPanel struct {
	series []result.Tick
	canvas draw.Canvas
	plot   *plot.Plot
	unit   format.TimeUnit
	step   int // ticks to a column
	keys   []key
	limits []view.Limit
}

// newTickPanel makes a panel for times up to top, with room for the limits.
func newTickPanel(c draw.Canvas, series []result.Tick, top int64, limits []view.Limit) *tickPanel {
	tallest := top
	for _, l := range limits {
		raised, _ := withBudget(tallest, l.Time)
		top = max(top, raised)
	}
	// A column of about a point keeps a spike of one tick visible.
	p := &tickPanel{series: series, canvas: c, limits: limits, unit: format.UnitFor(top), step: format.Stride(len(series), int(c.Size().X*1.25))}
	label := "tick"
	if p.step > 1 {
		label = fmt.Sprintf("tick (each column shows the worst of %d)", p.step)
	}
	p.plot = newPlot(label, "time ("+p.unit.Name+")")
	p.plot.X.Min, p.plot.X.Max = 0, float64(len(series))
	p.plot.X.Tick.Marker = roundMarks{least: 1}
	p.plot.Y.Min, p.plot.Y.Max = 0, 1.1*p.unit.Of(max(top, 1))
	p.plot.Add(levelGrid())
	return p
}

// outline traces the tops of the columns, each as high as m of its pick.
func (p *tickPanel) outline(picks []int, m view.Metric, x, y func(float64) vg.Length) []vg.Point {
	points := make([]vg.Point, 0, 2*len(picks)+2)
	for column, tick := range picks {
		top := y(p.unit.Of(m(&p.series[tick])))
		from, to := column*p.step, min((column+1)*p.step, len(p.series))
		points = append(points, vg.Point{X: x(float64(from)), Y: top}, vg.Point{X: x(float64(to)), Y: top})
	}
	return points
}

// area fills the columns up to m of the ticks that are worst by rank.
func (p *tickPanel) area(fill color.Color, m, rank view.Metric) {
	picks := view.Peaks(p.series, p.step, rank)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		points := append(p.outline(picks, m, x, y), vg.Point{X: c.Max.X, Y: y(0)}, vg.Point{X: c.Min.X, Y: y(0)})
		slices.Reverse(points) // the rasterizer searches each row from the left, so it is quick only from the right
		c.FillPolygon(fill, points)
	}))
}

func (p *tickPanel) line(name string, stroke color.Color, m view.Metric) {
	style, picks := draw.LineStyle{Color: stroke, Width: 1}, view.Peaks(p.series, p.step, m)
	p.plot.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		// The rasterizer's time grows with the square of a line's length. Pieces share a
		// segment, so that no corner is lost.
		const piece = 128
		points := p.outline(picks, m, x, y)
		for from := 0; from == 0 || from+2 < len(points); from += piece {
			c.StrokeLines(style, points[from:min(from+piece+2, len(points))])
		}
	}))
	p.keys = append(p.keys, lineKey(name, draw.LineStyle{Color: stroke, Width: 2}))
}

// otherLine draws times that are not the run's own.
func (p *tickPanel) otherLine(name string, stroke color.Color, times []int64) {
	other := *p
	other.series = make([]result.Tick, len(times))
	for tick, time := range times {
		other.series[tick].Total = time
	}
	other.line(name, stroke, view.TotalTime)
	p.keys = other.keys
}

func (p *tickPanel) drawLimits() {
	for _, l := range p.limits {
		p.level(l.Name, l.Time, budgetLine)
	}
}

// level draws a line across the panel.
func (p *tickPanel) level(name string, ns int64, style draw.LineStyle) {
	level := p.unit.Of(ns)
	if level <= p.plot.Y.Max {
		p.plot.Add(painter(func(c draw.Canvas, _, y func(float64) vg.Length) {
			c.StrokeLine2(style, c.Min.X, y(level), c.Max.X, y(level))
		}))
	}
	p.keys = append(p.keys, levelKey(name+" "+wording.Duration(ns), style, level <= p.plot.Y.Max))
}

func (p *tickPanel) draw() { p.plot.Draw(drawLegend(p.canvas, p.keys)) }

func largest(series []result.Tick, m view.Metric) int64 {
	var most int64
	for i := range series {
		most = max(most, m(&series[i]))
	}
	return most
}

// ranking draws bars in the narrow panel, if there are any, and returns the
// room that is left. Each bar carries its figure, so it needs no axis.
func (f *figure) ranking(title, note string, fill color.Color, bars []view.Bar) draw.Canvas {
	if len(bars) == 0 {
		return f.body
	}
	wide, c := f.split()
	const pitch vg.Length = 26
	nameStyle, labelStyle := lettering(10.5, ink), lettering(10, muted)
	c.FillText(lettering(12, ink), vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, title)
	c.FillText(labelStyle, vg.Point{X: c.Min.X, Y: c.Max.Y - 23}, note)

	names := make([]string, len(bars))
	var nameWidth, labelWidth vg.Length
	for i, b := range bars {
		for n := 32; n == 32 || nameStyle.Width(names[i]) > c.Size().X*0.4; n-- {
			names[i] = legible(b.Name, n)
		}
		nameWidth, labelWidth = max(nameWidth, nameStyle.Width(names[i])), max(labelWidth, labelStyle.Width(b.Label))
	}
	nameStyle.XAlign = text.XRight
	left := c.Min.X + nameWidth + 6
	room := c.Max.X - left - labelWidth - 5
	for i, b := range bars {
		y := c.Max.Y - 52 - vg.Length(i)*pitch
		right := left + max(room*vg.Length(b.Time)/vg.Length(bars[0].Time), 0.5)
		c.FillText(nameStyle, vg.Point{X: left - 6, Y: y + 1}, names[i])
		fillBox(c, fill, left, y-8, right, y+8)
		c.FillText(labelStyle, vg.Point{X: right + 5, Y: y + 1}, b.Label)
	}
	return wide
}

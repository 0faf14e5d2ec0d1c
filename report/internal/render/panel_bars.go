package render

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// bar is one row of a ranking.
type bar struct {
	Name  string
	Time  int64
	Label string
}

// ranked returns the longest bars, longest first, without the empty ones.
func ranked(bars []bar) []bar {
	const most = 10
	bars = slices.DeleteFunc(bars, func(b bar) bool { return b.Time <= 0 })
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Time, a.Time) })
	return bars[:min(most, len(bars))]
}

// drawBars draws a ranking. Each bar carries its figure, so it needs no axis.
func drawBars(c draw.Canvas, title, note string, fill color.Color, bars []bar) {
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
}

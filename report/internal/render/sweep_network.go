package render

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// networked reports whether any variant played a match.
func networked(s *result.Sweep) bool {
	return slices.ContainsFunc(s.Variants, func(v result.Variant) bool { return v.Network != nil })
}

// networkTable says what the network did to each variant. It leaves out the
// columns that would hold nothing.
func networkTable(v sweepView) sweepTable {
	t := sweepTable{Heading: []string{v.Name}, Legend: "counts over the run; a net pause is one period of standing still"}
	for _, variant := range v.Variants {
		t.Rows = append(t.Rows, []string{variant.Value})
	}
	column := func(name string, always bool, count func(result.Variant, *result.Network) int) {
		cells := make([]string, len(v.Variants))
		for i, variant := range v.Variants {
			network := variant.Network
			if network == nil {
				network = new(result.Network)
			}
			n := count(variant, network)
			cells[i], always = strconv.Itoa(n), always || n > 0
		}
		if !always {
			return
		}
		t.Heading = append(t.Heading, name)
		for i, cell := range cells {
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	ofClient := func(count func(*result.Client) int) func(result.Variant, *result.Network) int {
		return func(_ result.Variant, n *result.Network) int {
			if n.Client == nil {
				return 0
			}
			return count(n.Client)
		}
	}
	column("rollbacks", true, func(v result.Variant, _ *result.Network) int { return v.Rollbacks })
	for i, c := range causes(result.RollbackCauses{}) {
		column(c.name, false, func(_ result.Variant, n *result.Network) int { return causes(n.Causes)[i].count })
	}
	column("resimulated", true, func(v result.Variant, _ *result.Network) int { return v.ResimulatedFrames })
	column("net pauses", true, func(v result.Variant, _ *result.Network) int { return v.NetPauses })
	column("underruns", false, ofClient(func(c *result.Client) int { return c.Underruns }))
	column("corrections", false, ofClient(func(c *result.Client) int { return c.Corrections }))
	if slices.ContainsFunc(v.Variants, func(v result.Variant) bool { return v.Network != nil && v.Network.Mode == result.NetLockstep }) {
		column("input delay", true, func(_ result.Variant, n *result.Network) int { return n.Delay })
	}
	return t
}

// disconnections remarks on the variants whose match ended early.
func disconnections(v sweepView) (remarks []remark) {
	for _, variant := range v.Variants {
		if n := variant.Network; n != nil && n.Disconnected && variant.Rounds > 0 {
			remarks = append(remarks, remark{Label: "notice", Text: fmt.Sprintf("at %s %s the match disconnected after %d of %s",
				v.Name, variant.Value, variant.Ticks, wording.Count(variant.Settings.Ticks, "tick"))})
		}
	}
	return remarks
}

// drawNetworkCounts draws each variant's rollbacks, and its net pauses below.
func drawNetworkCounts(c draw.Canvas, v sweepView) {
	half := c.Size().Y / 2
	rollbacks := []countLayer{{"forced or recorded", haze, func(v result.Variant) int { return v.Rollbacks }}}
	// Each sum is painted over the larger one before it. What is left of the
	// first has no cause: it was forced or recorded.
	for i, c := range slices.Backward(causes(result.RollbackCauses{})) {
		rollbacks = append(rollbacks, countLayer{c.name, []color.Color{teal, pink, sky}[i], func(v result.Variant) (sum int) {
			if v.Network != nil {
				for _, below := range causes(v.Network.Causes)[:i+1] {
					sum += below.count
				}
			}
			return sum
		}})
	}
	drawCounts(draw.Crop(c, 0, 0, half-4, 0), v, "", "rollbacks", rollbacks)
	drawCounts(draw.Crop(c, 0, 0, 0, -half-12), v, v.axisName(), "net pauses", []countLayer{{"net pauses", vermilion, func(v result.Variant) int { return v.NetPauses }}})
}

// countLayer is a bar of a stack, as high as it and all below it.
type countLayer struct {
	name string
	fill color.Color
	sum  func(result.Variant) int
}

func drawCounts(c draw.Canvas, v sweepView, xLabel, yLabel string, layers []countLayer) {
	p := newVariantPlot(v, xLabel, yLabel, c.Size().X)
	p.Y.Max, p.Y.Tick.Marker = 1, roundMarks{least: 1}
	var keys []key
	for i, l := range layers {
		shows := false
		for _, variant := range v.Variants {
			below := 0
			if i+1 < len(layers) {
				below = layers[i+1].sum(variant)
			}
			p.Y.Max, shows = max(p.Y.Max, 1.06*float64(l.sum(variant))), shows || l.sum(variant) > below
		}
		if shows {
			keys = slices.Insert(keys, 0, swatch(l.name, l.fill))
		}
	}
	p.Add(painter(func(c draw.Canvas, x, y func(float64) vg.Length) {
		if len(keys) == 0 {
			placard(c, "none")
		}
		for i, variant := range v.Variants {
			for _, l := range layers {
				fillBox(c, l.fill, x(float64(i)-0.32), y(0), x(float64(i)+0.32), y(float64(l.sum(variant))))
			}
		}
	}))
	if len(layers) > 1 {
		c = drawLegend(c, keys)
	}
	p.Draw(c)
}

package chart

import (
	"image"
	"image/color"
	"reflect"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const ms = int64(time.Millisecond)

func TestEveryChartKeepsASpikeOfOneTick(t *testing.T) {
	for name, c := range map[string]struct {
		draw  func(*result.Result) image.Image
		spike result.Tick
		ink   color.RGBA
	}{
		"restore":       {Restore, result.Tick{Total: ms, Restore: 10 * ms}, orange},
		"critical path": {CriticalPath, result.Tick{Total: ms, CriticalPath: 10 * ms}, vermilion},
		"tick":          {CriticalPath, result.Tick{Total: 10 * ms}, blue},
		"save":          {Ticks, result.Tick{Total: 10 * ms, Save: 10 * ms}, teal},
	} {
		r := fixture.Spiky(100_000, 0)
		r.Series[0], r.Series[54_321] = r.Series[1], c.spike
		img := c.draw(r)
		near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 70 }
		shows := false
		for x := range img.Bounds().Dx() {
			p := color.RGBAModel.Convert(img.At(x, img.Bounds().Dy()/3)).(color.RGBA)
			shows = shows || near(p.R, c.ink.R) && near(p.G, c.ink.G) && near(p.B, c.ink.B)
		}
		if !shows {
			t.Errorf("a spike in the %s does not show", name)
		}
	}
}

func TestChartsEscapeOnlyWhatNoFontHas(t *testing.T) {
	if got, want := legible("удар \u0627\ue000", 40), `удар \u0627\ue000`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	const name = "波動拳 ガード 가드"
	if len(systemFonts()) == 0 {
		if got := legible(name, 13); got != `\u6ce2\u52d5…` {
			t.Errorf("without a font, got %s", got)
		}
		return
	}
	// The first character is in every Chinese and Japanese font, and is square.
	if got, width := legible("波", 40), lettering(10, ink).Width("波波"); got != "波" || width < 19.9 || width > 20.1 {
		t.Errorf("got %s, two of which are %v points wide", got, width)
	}
}

func TestChartKeepsASpikeOfOneTick(t *testing.T) {
	for _, spike := range []int{0, 54_321, 99_999} {
		img := Ticks(fixture.Spiky(100_000, spike))
		if !rowHasBlue(img, img.Bounds().Dy()/2) {
			t.Errorf("the spike at tick %d does not show", spike)
		}
	}
}

func rowHasBlue(img image.Image, y int) bool {
	for x := range img.Bounds().Dx() {
		if c := color.RGBAModel.Convert(img.At(x, y)).(color.RGBA); int(c.B)-int(c.R) > 80 {
			return true
		}
	}
	return false
}

func TestTrendChartKeepsASpikeOfOneCommit(t *testing.T) {
	var h trend.History
	fixture.History(2000, func(i int, r *result.Result) {
		r.Tick, r.Restore, r.SnapshotBytes, r.Settings.Budget = fixture.Flat(ms), fixture.Flat(0), fixture.Flat(0), 0
		if i == 1234 {
			r.Tick = fixture.Flat(10 * ms)
		}
	}, h.Add)
	chart := Trend(h.Trend().Series[0])
	if !rowHasBlue(chart, chart.Bounds().Dy()/2) {
		t.Error("the spike does not show")
	}
}

func TestSweepAxisTakesTheSharedUnit(t *testing.T) {
	v, _ := view.NewSweep(&result.Sweep{Key: "net.rtt", Variants: []result.Variant{{Value: "0ms"}, {Value: "400ms"}}}, false)
	if got := axisName(v); got != "round trip (ms)" {
		t.Errorf("the axis is %q", got)
	}
}

func TestChartsDrawTheirOwnBudgetsAndNewSpikes(t *testing.T) {
	for name, c := range map[string]struct {
		draw   func(*result.Result) image.Image
		change func(*result.Result)
		shows  bool
	}{
		"the tick's budget on restores": {Restore, func(r *result.Result) { r.Settings.Budget = ms / 10 }, false},
		"the tick's budget on the path": {CriticalPath, func(r *result.Result) { r.Settings.Budget = ms }, false},
		"a budget on restores":          {Restore, func(r *result.Result) { r.Checks = []result.Check{{Name: "restore.p50", Limit: ms / 10}} }, true},
		"a new spike":                   {Ticks, func(r *result.Result) { r.Comparison = &result.Comparison{Spikes: []result.Spike{{Tick: 5}}} }, true},
	} {
		r := fixture.Run(10, 7)
		before := c.draw(r)
		c.change(r)
		if shows := !reflect.DeepEqual(before, c.draw(r)); shows != c.shows {
			t.Errorf("%s changes the chart: %v", name, shows)
		}
	}
}

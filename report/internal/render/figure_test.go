package render

import (
	"bytes"
	"image/color"
	"image/png"
	"io"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

func TestEveryChartKeepsASpikeOfOneTick(t *testing.T) {
	for name, c := range map[string]struct {
		write func(io.Writer, *result.Result) error
		spike result.Tick
		ink   color.RGBA
	}{
		"restore":       {writeRestoreChart, result.Tick{Total: ms, Restore: 10 * ms}, orange},
		"critical path": {writeCriticalPathChart, result.Tick{Total: ms, CriticalPath: 10 * ms}, vermilion},
		"tick":          {writeCriticalPathChart, result.Tick{Total: 10 * ms}, blue},
		"save":          {writeTicksChart, result.Tick{Total: 10 * ms, Save: 10 * ms}, teal},
	} {
		r := fixture.Spiky(100_000, 0)
		r.Series[0], r.Series[54_321] = r.Series[1], c.spike
		var b bytes.Buffer
		if err := c.write(&b, r); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&b)
		if err != nil {
			t.Fatal(err)
		}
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

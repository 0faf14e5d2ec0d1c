package render

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

const (
	µs = int64(time.Microsecond)
	ms = int64(time.Millisecond)
)

func pageText(t *testing.T, r *result.Result) string {
	t.Helper()
	var b strings.Builder
	if err := writePage(&b, r, fstest.MapFS{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestWriteCopesWithEveryShape(t *testing.T) {
	for name, example := range fixture.Examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.ArtifactDir(), "new")
			if err := Write(dir, example()); err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{"ticks.png", "critical-path.png", "restore.png"} {
				content, err := os.ReadFile(filepath.Join(dir, name))
				if example().Verification != nil {
					if err == nil {
						t.Errorf("%s was drawn without timings", name)
					}
				} else if size, err := png.DecodeConfig(bytes.NewReader(content)); err != nil || size.Width != 1760 {
					t.Errorf("%s is %d pixels wide, %v", name, size.Width, err)
				}
			}
			page, _ := os.ReadFile(filepath.Join(dir, pageFile))
			if !bytes.Contains(page, []byte("</html>")) || bytes.Contains(page, []byte("ZgotmplZ")) {
				t.Error("the page is cut short, or holds a value that the template refused")
			}
		})
	}
}

func TestFirstScreenNamesTheFunction(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Examples["fail"]()), "</header>")
	for _, want := range []string{">fail<", "9 ticks over 16.6 ms", ">duel.(*emitter).spawn<", "emitter.go:88", "9f2c41d07be35a68"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestFirstScreenDoubtsASlowestTickThatLoopsQuickly(t *testing.T) {
	r := fixture.Examples["depth-0"]()
	for median, want := range map[int64]bool{r.Slowest.Worst / 10: true, r.Slowest.Worst * 9 / 10: false} {
		r.Slowest.Loop = &result.Loop{Median: median}
		if header, _, _ := strings.Cut(pageText(t, r), "</header>"); strings.Contains(header, "does not explain the rest") != want {
			t.Errorf("looped in %d ns of %d: want a note: %t", median, r.Slowest.Worst, want)
		}
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	for _, name := range []string{"hostile", "hostile-compared", "hostile-desynced", "hostile-client"} {
		page := pageText(t, fixture.Examples[name]())
		if strings.Contains(page, "<img") || strings.Count(page, "</script>") != 2 {
			t.Errorf("%s: a name became markup", name)
		}
		if !strings.Contains(page, "波動拳 удар") {
			t.Errorf("%s: non-Latin text was lost", name)
		}
	}
}

func TestFirstScreenShowsTheComparison(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Compared()), "</header>")
	for _, want := range []string{"ranked (duel)", "5.2% (", ">duel.(*emitter).spawn<", "emitter.go:88", "different work"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestChartKeepsASpikeOfOneTick(t *testing.T) {
	for _, spike := range []int{0, 54_321, 99_999} {
		var b bytes.Buffer
		if err := writeTicksChart(&b, fixture.Spiky(100_000, spike)); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&b)
		if err != nil {
			t.Fatal(err)
		}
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

func unpack(p packed) (values []int64) {
	for len(p) > 0 {
		v, n := binary.Varint(p)
		values, p = append(values, v), p[n:]
	}
	return values
}

func TestThinnedPageKeepsSpikes(t *testing.T) {
	r := fixture.Spiky(3*pageTicks, 123_457)
	r.Series[123_458].Restore = 5 * µs
	s := packSeries(r.Series, nil)
	gaps, at := unpack(s.Gap), slices.Index(unpack(s.Resimulation), 10*ms)
	var tick int64
	for _, gap := range gaps[:at+1] {
		tick += gap
	}
	if len(gaps) > pageTicks || tick != 123_457 || !slices.Contains(unpack(s.Restore), 5*µs) {
		t.Errorf("%d rows, with the spike at tick %d; want it and the slow restore beside it", len(gaps), tick)
	}
}

func TestPageKeepsTheIncidentsSpansFirst(t *testing.T) {
	r := fixture.Run(600, 7)
	r.Details[len(r.Details)-1].Tick = 99_999
	r.Incidents[1].Tick = 99_999
	for tick := range 5000 {
		r.Incidents = append(r.Incidents, r.Incidents[0])
		r.Details = append(r.Details, result.Detail{Tick: 1000 + tick, Steps: r.Details[1].Steps})
	}
	if kept := newPageData(r).Details; len(kept) == len(r.Details) || kept[len(kept)-1].Tick != 99_999 {
		t.Errorf("kept %d of %d ticks' spans; want fewer, with the last incident's among them", len(kept), len(r.Details))
	}
}

func BenchmarkLongRun(b *testing.B) {
	r, dir := fixture.Run(100_000, 7), b.ArtifactDir()
	b.ReportAllocs()
	for b.Loop() {
		if err := Write(dir, r); err != nil {
			b.Fatal(err)
		}
		if err := Terminal(io.Discard, r, TerminalOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}

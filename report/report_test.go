package report

import (
	"bytes"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func TestEveryOutputNamesTheGuiltyFunction(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/formats/1/run")); err != nil {
		t.Fatal(err)
	}
	res, err := result.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, write := range map[string]func(io.Writer) error{
		"Terminal": func(w io.Writer) error { return Terminal(w, res) },
		"JUnit":    func(w io.Writer) error { return JUnit(w, res) },
		"Markdown": func(w io.Writer) error { return Markdown(w, res) },
		"Write": func(w io.Writer) error {
			if err := Write(dir, res); err != nil {
				return err
			}
			page, err := os.ReadFile(filepath.Join(dir, "report.html"))
			_, _ = w.Write(page)
			return err
		},
	} {
		var text strings.Builder
		if err := write(&text); err != nil || !strings.Contains(text.String(), "model.spikeCost") {
			t.Errorf("%s: %v\n%.2000s", name, err, &text)
		}
	}
}

// written returns a file of the folder that Write makes of r.
func written(t *testing.T, r *result.Result, name string) string {
	t.Helper()
	dir := t.TempDir()
	mustRender(t, Write(dir, r))
	content, err := os.ReadFile(filepath.Join(dir, name))
	mustRender(t, err)
	return string(content)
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
			page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
			if !bytes.Contains(page, []byte("</html>")) || bytes.Contains(page, []byte("ZgotmplZ")) {
				t.Error("the page is cut short, or holds a value that the template refused")
			}
		})
	}
}

func TestUnreadableProfilesLeaveNotes(t *testing.T) {
	r, outside := fixture.Profiled(), t.TempDir()
	in, dir := &r.Incidents[0], filepath.Join(outside, "result")
	good := fixture.Profiles(t, r)[in.CPUProfile].Data
	in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile = "cut", "absent", "../good", "link"
	for _, err := range []error{
		os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(outside, "good"), good, 0o666), os.WriteFile(filepath.Join(dir, "cut"), good[:len(good)/2], 0o666),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(outside, "good"), filepath.Join(dir, "link")); err != nil {
		t.Skipf("this system makes no links: %v", err)
	}
	if err := Write(dir, r); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	fixture.WantWords(t, string(page), "cut: the profile is damaged", "absent: the profile is missing",
		"../good: the profile is not a file inside the result folder", "link: the profile is not a file inside the result folder")
	if bytes.Contains(page, []byte("data-graph=")) {
		t.Error("a graph was drawn")
	}
}

func TestEveryOutputLocatesADesync(t *testing.T) {
	var markdown, junit, annotations strings.Builder
	for _, err := range []error{Markdown(&markdown, fixture.Desynced()), JUnit(&junit, fixture.Desynced()), Annotations(&annotations, "", fixture.Desynced())} {
		if err != nil {
			t.Fatal(err)
		}
	}
	page := written(t, fixture.Desynced(), "report.html")
	header, _, _ := strings.Cut(page, "</header>")
	const headline = "frame 40 (-83 of the recording): unsaved state"
	for _, text := range []string{markdown.String(), junit.String(), annotations.String(), page} {
		for _, want := range []string{headline, "in task spawn, at fencepost rolled", "units[3].x", "world[16:48]", "-o reproduced"} {
			if !strings.Contains(strings.ReplaceAll(text, `\`, ""), want) {
				t.Errorf("no %q in\n%.3000s", want, text)
			}
		}
	}
	if !strings.Contains(header, headline) {
		t.Error("the first screen lacks the desync")
	}
	if !strings.Contains(junit.String(), `tests="5" failures="2" errors="0" skipped="1"`) || strings.Count(annotations.String(), "\n") != 1 {
		t.Errorf("want a case for each check, and one annotation:\n%s%s", &junit, &annotations)
	}
}

// everyOutput renders r in each form that is text.
func everyOutput(t *testing.T, r *result.Result) map[string]string {
	t.Helper()
	var terminal, annotations strings.Builder
	dir := t.TempDir()
	mustRender(t, Write(dir, r), Terminal(&terminal, r), Annotations(&annotations, "", r))
	outputs := map[string]string{"terminal": terminal.String(), "annotations": annotations.String()}
	for _, name := range []string{"report.html", "summary.md", "junit.xml", "trace.json"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		mustRender(t, err)
		outputs[name] = string(text)
	}
	return outputs
}

func TestEveryOutputListsAllocationSites(t *testing.T) {
	outputs := everyOutput(t, fixture.Allocating())
	delete(outputs, "trace.json") // it has only times
	for name, text := range outputs {
		t.Run(name, func(t *testing.T) {
			fixture.WantWords(t, text, "8 MiB", "duel.takeSnapshot", "save.go:37", "duel.newContact")
		})
	}
	if header, _, _ := strings.Cut(outputs["report.html"], "</header>"); !strings.Contains(header, "takeSnapshot") || strings.Contains(header, "duel.animate") {
		t.Error("the first screen should name the allocation site, and not the slowest tick's function")
	}
}

func TestEveryOutputShowsShapesAndChains(t *testing.T) {
	r := fixture.Shapes()
	for _, in := range r.Incidents { // the trace has only ticks with details
		r.Details = append(r.Details, result.Detail{Tick: in.Tick, Steps: r.Details[0].Steps})
	}
	outputs := everyOutput(t, r)
	for name, text := range outputs {
		t.Run(name, func(t *testing.T) {
			fixture.WantWords(t, text, "every 40 frames from frame 312", "from frame 560", "after each restore", "frames 19, 47, 60 and 2 more",
				"97%", "duel.sin", "15%", "solve_constraints", "71%", "held up by", "decodeSound", "mixer.c:77", "unknown")
			if n := strings.Count(text, "2400 more page faults"); n != 1 && name != "trace.json" {
				t.Errorf("the page faults are told %d times", n)
			}
		})
	}
}

func TestAComparisonsFiguresAgreeInEveryOutput(t *testing.T) {
	r := fixture.Compared()
	c := r.Comparison
	c.Changes[0] = result.Change{Name: "tick", Base: 2_480_000, Head: 2_540_000, Change: -0.007, Low: -0.02, High: 0.006}
	c.Pairs[0] = result.Pair{Base: 2_480_000, Head: 2_540_000, Change: -0.007}
	outputs := everyOutput(t, r)
	for _, name := range []string{"terminal", "report.html", "summary.md", "junit.xml"} {
		fixture.WantWords(t, outputs[name], "2.48 ms", "2.46 ms", "-0.70%")
		if strings.Contains(outputs[name], "2.54 ms") {
			t.Errorf("%s shows a slower head beside a change for the better", name)
		}
	}
	if c.Changes[0].Head != 2_540_000 || c.Pairs[0].Head != 2_540_000 {
		t.Error("the stored times were changed")
	}
}

func TestSettingsShowTheValuesInForce(t *testing.T) {
	withPreset := func(s *result.Settings, pool string) {
		s.Params = []result.Setting{{Name: "pool", Value: "preset"}, {Name: "cache", Value: "off"}}
		s.Resolved = []result.Setting{{Name: "pool", Value: pool}}
	}
	r, sweep, dir := fixture.Run(1, 0), fixture.DepthSweep(3), t.TempDir()
	withPreset(&r.Settings, "on")
	fixture.WantWords(t, written(t, r, "report.html"), `pool</code></dt><dd><bdi>on</bdi> <span class="note">by preset`, "cache</code></dt><dd><bdi>off</bdi></dd>")

	for i := range sweep.Variants {
		withPreset(&sweep.Variants[i].Settings, []string{"off", "on"}[i%2])
	}
	mustRender(t, WriteSweep(dir, sweep))
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	fixture.WantWords(t, string(page), "pool</code></dt><dd><bdi>off, on</bdi>")
}

var cacheHits = result.Observation{Name: "cache hits", Count: 30000, Total: 20000, Mean: 2.0 / 3, Max: 1}

func TestEveryOutputShowsObservations(t *testing.T) {
	r := fixture.Run(20, 7)
	r.Observations = []result.Observation{cacheHits, {Name: "a|*b*", Ignored: 3}}
	for i := range 8 { // as many as the terminal lists
		r.Observations = append(r.Observations, result.Observation{Name: strconv.Itoa(i)})
	}
	var text strings.Builder
	mustRender(t, Terminal(&text, r))
	fixture.WantWords(t, text.String(), "observed cache hits mean 0.6667 total 20000 of 30000 values", "and 2 more names")
	fixture.WantWords(t, written(t, r, "summary.md"), "| cache hits | 30000 | 20000 | 0.6667 | 0 | 1 |", `| a\|\*b\* | 0 | – |`)
	fixture.WantWords(t, written(t, r, "report.html"), "<bdi>cache hits</bdi>", ">0.6667</td>", "and 3 ignored")
}

func BenchmarkLongRun(b *testing.B) {
	r, dir := fixture.Run(100_000, 7), b.ArtifactDir()
	b.ReportAllocs()
	for b.Loop() {
		if err := Write(dir, r); err != nil {
			b.Fatal(err)
		}
		if err := (Printer{}).Result(io.Discard, r); err != nil {
			b.Fatal(err)
		}
	}
}

package report

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report/internal/chart"
	"github.com/rbbench/rbbench/result"
)

const ms = int64(time.Millisecond)

const samples = "../testdata/formats/1"

var jsonNumber = regexp.MustCompile(`[:,\[]\s*(-?[0-9][0-9.e+-]*)`)

// extremes are what bytes changed at random would seldom spell.
var extremes = []string{"0", "-1", "1", "65535", "9007199254740992", "9223372036854775807", "-9223372036854775808", "1e308", "-1e308", "1e-320"}

// writeSample fills dir with the fixture of that name, or else the stored sample.
func writeSample(dir, name string) error {
	if example := fixture.Examples[name]; example != nil {
		return example().Write(dir)
	}
	return os.CopyFS(dir, os.DirFS(filepath.Join(samples, name)))
}

// fuzzRendering checks that whatever loads also renders. It changes the named
// file of each sample, both as bytes and by setting some of its numbers.
func fuzzRendering(f *testing.F, render func(t *testing.T, dir string), files map[string][]string) {
	root, dpi := f.TempDir(), chart.DPI
	chart.DPI = 3
	f.Cleanup(func() { chart.DPI = dpi })
	var paths []string
	for _, sample := range slices.Sorted(maps.Keys(files)) {
		if err := writeSample(filepath.Join(root, sample), sample); err != nil {
			f.Fatal(err)
		}
		if err := os.RemoveAll(filepath.Join(root, sample, "profiles")); err != nil { // they are slow to draw
			f.Fatal(err)
		}
		for _, name := range files[sample] {
			paths = append(paths, filepath.Join(root, sample, name))
		}
	}
	originals := make([][]byte, len(paths))
	for i, path := range paths {
		var err error
		if originals[i], err = os.ReadFile(path); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), originals[i], []byte{})
		f.Add(uint8(i), []byte{}, []byte{0, 20, 0, 0, 90, 5, 1, 7, 3})
	}
	f.Fuzz(func(t *testing.T, which uint8, text, edits []byte) {
		at := int(which) % len(paths)
		if len(text) == 0 || len(edits) >= 3 {
			text = originals[at]
		}
		for edit := range slices.Chunk(edits[:min(len(edits)/3*3, 60)], 3) {
			numbers := jsonNumber.FindAllSubmatchIndex(text, -1)
			n := numbers[(int(edit[0])<<8|int(edit[1]))%len(numbers)]
			text = slices.Concat(text[:n[2]], []byte(extremes[int(edit[2])%len(extremes)]), text[n[3]:])
		}
		defer func() { mustRender(t, os.WriteFile(paths[at], originals[at], 0o666)) }()
		mustRender(t, os.WriteFile(paths[at], text, 0o666))
		render(t, filepath.Dir(paths[at]))
	})
}

func mustRender(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func FuzzRenderResult(f *testing.F) {
	fuzzRendering(f, func(t *testing.T, dir string) {
		r, err := result.Load(dir)
		if err != nil {
			return
		}
		var both Trend
		both.Add("a", r)
		both.Add("b", r)
		_, err = json.Marshal(&both)
		chart.Trend(both.history.Trend().Series[0])
		mustRender(t, err, Write(dir, r), Printer{Dir: dir}.Result(io.Discard, r), Annotations(io.Discard, dir, r), Printer{}.Trend(io.Discard, &both))
	}, map[string][]string{"run": {"result.json", "details.json", "ticks.csv"}, "gate": {"result.json"}, "verify": {"result.json"}, "shapes": {"result.json"}, "snapshots": {"result.json"}})
}

func FuzzRenderSweep(f *testing.F) {
	fuzzRendering(f, func(t *testing.T, dir string) {
		if s, err := result.LoadSweep(dir); err == nil {
			mustRender(t, WriteSweep(dir, s), Printer{Dir: dir}.Sweep(io.Discard, s))
		}
	}, map[string][]string{"sweep": {"sweep.json"}})
}

func FuzzRenderSoak(f *testing.F) {
	fuzzRendering(f, func(t *testing.T, dir string) {
		if s, err := result.LoadSoak(dir); err == nil {
			mustRender(t, WriteSoak(dir, s), Printer{Dir: dir}.Soak(io.Discard, s))
		}
	}, map[string][]string{"soak": {"soak.json"}})
}

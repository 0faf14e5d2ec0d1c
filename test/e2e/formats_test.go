package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// These tests hold every release to what the first one stored. If one fails,
// mend the reader: the samples are never made again.

func newSandboxOfSamples(t *testing.T) *sandbox {
	t.Helper()
	return newSandboxOfFormat(t, "1")
}

func newSandboxOfFormat(t *testing.T, format string) *sandbox {
	t.Helper()
	s := newSandbox(t)
	if err := os.CopyFS(s.dir, os.DirFS(inRepository(t, "testdata/formats/"+format))); err != nil {
		t.Fatal(err)
	}
	return s
}

// leaves lists the values in a JSON text by their paths.
func leaves(t *testing.T, text []byte) map[string]string {
	t.Helper()
	found := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case json.Unmarshal(value, &object) == nil:
			for key, member := range object {
				walk(path+"."+key, member)
			}
		case json.Unmarshal(value, &list) == nil:
			for i, item := range list {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		default:
			found[path] = string(value)
		}
	}
	if walk("", text); len(found) < 20 {
		t.Fatalf("too little in %.200s", text)
	}
	return found
}

func wantWhole(t *testing.T, name string, stored, read []byte) {
	t.Helper()
	got := leaves(t, read)
	for path, want := range leaves(t, stored) {
		if got[path] != want && path != ".format" {
			t.Errorf("%s: %s was stored as %s, and reads as %q", name, path, want, got[path])
		}
	}
}

func TestFormat1RendersWhole(t *testing.T) {
	s := newSandboxOfSamples(t)
	for _, c := range []struct {
		summary string
		page    []string
	}{
		{"run/result.json", []string{"model.spikeCost", "0da288449380f5c2", "rtt=80ms"}},
		{"gate/result.json", []string{"main.(*duel).collide", "95.0%", ">hit<"}},
		{"verify/result.json", []string{"unsaved state", "Sum"}},
		{"sweep/sweep.json", []string{"up to rtt 60ms"}},
		{"triage/result.json", []string{"findPath", "did not come back", "damaged.rbclip"}},
		{"triage/groups/1/result.json", []string{"the spike came back", "took the player 30.2 ms"}},
		{"soak/soak.json", []string{"unsaved-state at frame 5: Sum"}},
		{"hunt/soak.json", []string{"hunt of 2s", "the search predicted"}},
		{"soak/failures/desync-1/result.json", []string{"unsaved state"}},
	} {
		dir := filepath.Dir(c.summary)
		wantWhole(t, c.summary, s.read(c.summary), []byte(s.run("report --json", dir).wantExit(0).stdout.String()))
		wantText(t, string(s.read(dir, "report.html")), c.page...)
	}
	wantText(t, s.run("report run gate verify").wantExit(0).stdout.String(), "b12830b", "2026-03-02", "+95.0%", "model.spikeCost")
}

func TestFormat1KeepsEveryTick(t *testing.T) {
	s := newSandboxOfSamples(t)
	run, gate := s.load("run"), s.load("gate")
	if tick := run.Series[9]; tick.Depth != 3 || tick.Total != 6890254 || tick.Checksum != 0x81fdd4d04a2e5774 || len(run.Replays[1].Series) == 0 {
		t.Errorf("tick 9 is %+v", tick)
	}
	if !gate.Build.Committed.Equal(time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)) || gate.Effects.Heard != 4 || gate.Network.Client.Corrections != 7 {
		t.Errorf("got %+v, %+v and %+v", gate.Build, gate.Effects, gate.Network.Client)
	}
	columns := func(text []byte) map[string]string {
		all, rows := map[string]string{}, readCSV(t, text)
		for _, row := range rows[1:] {
			for i, cell := range row {
				all[rows[0][i]] += cell + ","
			}
		}
		return all
	}
	for dir, res := range map[string]*result.Result{"run": run, "gate": gate} {
		if err := res.Write(s.path("again")); err != nil {
			t.Fatal(err)
		}
		wantWhole(t, dir+"/details.json", s.read(dir, "details.json"), s.read("again", "details.json"))
		tables, _ := filepath.Glob(s.path(dir, "ticks*.csv"))
		for _, table := range tables {
			name := filepath.Base(table)
			got := columns(s.read("again", name))
			for column, want := range columns(s.read(dir, name)) {
				if got[column] != want {
					t.Errorf("%s/%s: %s was stored as %s, and reads as %q", dir, name, column, want, got[column])
				}
			}
		}
	}
}

// The pause replays the stored plans on the stored model, and holds it to the
// stored checksums.
func TestFormat1Pauses(t *testing.T) {
	s := newSandboxOfSamples(t)
	wantText(t, s.run("pause run").wantExit(0).stdout.String(), "frame 8", "in task physics")
}

func TestFormat2RendersAndPauses(t *testing.T) {
	s := newSandboxOfFormat(t, "2")
	wantWhole(t, "result.json", s.read("run", "result.json"), []byte(s.run("report --json run").wantExit(0).stdout.String()))
	wantText(t, s.run("pause run").wantExit(0).stdout.String(), "frame 8", "in task physics")
}

// ticks.csv has exact sums over each tick, which the steps of timings.bin must add up to.
func TestFormat2KeepsEveryStep(t *testing.T) {
	s := newSandboxOfFormat(t, "2")
	res := s.load("run")
	layout, ticks, rounded := &timing.Layout{Tasks: res.Tasks, Parts: res.Parts}, 0, 0
	physics := res.Columns[slices.IndexFunc(res.Columns, func(c result.Column) bool { return c.Name == "task.physics" })].Values
	err := timing.ReadTotals(s.path("run", "timings.bin"), layout, nil, func(n int, totals *timing.Totals) {
		var path, task int64
		for i, step := range totals.Steps {
			for index, sum := range totals.Of(i) {
				if path += sum.OnPath; layout.Name(step.Phase, index) == "physics" {
					task += sum.Time
				}
			}
		}
		want, off := res.Series[n], max(path-res.Series[n].CriticalPath, res.Series[n].CriticalPath-path, task-physics[n], physics[n]-task)
		detailed := slices.ContainsFunc(res.Details, func(d result.Detail) bool { return d.Tick == n })
		if totals.Steps[len(totals.Steps)-1].End != want.Total || off > want.Total*int64(len(totals.Sums))/8000 || detailed && off > 0 {
			t.Errorf("tick %d has a critical path of %d and %d in physics, want %+v and %d", n, path, task, want, physics[n])
		}
		ticks, rounded = ticks+1, rounded+int(min(off, 1))
	})
	if err != nil || ticks != res.Ticks || rounded == 0 {
		t.Errorf("read %d ticks, of which %d are rounded: %v", ticks, rounded, err)
	}
}

func TestDamagedOrNewerTimingsAndPlansAreRefused(t *testing.T) {
	s := newSandboxOfFormat(t, "2")
	for name, newer := range map[string]string{"run/timings.bin": "rbtimings 9\n", "run/plans.bin": "rbplans\n\x09\x00\x00\x00"} {
		whole := string(s.read(name))
		for content, want := range map[string]string{whole[:len(whole)-9]: "damaged", newer + whole[len(newer):]: "format 9, and this rbbench reads up to 2"} {
			s.write(name, content)
			wantText(t, s.run("pause run").wantExit(2).stderr.String(), filepath.Base(name), want)
		}
		s.write(name, whole)
	}
}

func TestFormat1KeepsAHuntsArchive(t *testing.T) {
	s := newSandboxOfSamples(t)
	res := decode[result.Soak](s.run("report hunt --json -o merged").wantExit(0))
	stretches := func(dir string) map[string]string {
		r, err := gzip.NewReader(bytes.NewReader(s.read(dir, "archive.json.gz")))
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(r)
		if err != nil {
			t.Fatal(err)
		}
		return leaves(t, text)
	}
	if stored, read := stretches("hunt"), stretches("merged"); res.Worst == nil || !maps.Equal(stored, read) {
		t.Errorf("the archive was stored as %v, and reads as %v", stored, read)
	}
}

func TestFormat1InputsPlayTheSame(t *testing.T) {
	s := newSandboxOfSamples(t)
	s.run("run --config inputs/rbbench.toml").wantExit(0)
	for scenario, checksum := range map[string]string{"seeded": "91437baba3aae5f3", "recorded": "332d148bfa5bb5a8"} {
		if res := s.load(defaultOut, scenario); res.FinalChecksum != checksum || res.Ticks != 20 || len(res.Tasks) != 7 || len(res.Checks) != 5 {
			t.Errorf("%s: checksum %s after %d ticks, with %d tasks and the checks %+v", scenario, res.FinalChecksum, res.Ticks, len(res.Tasks), res.Checks)
		}
	}
	recording, errOwn := replay.Open(s.path("inputs", "recording.csv"))
	straight, errStraight := replay.Open(s.path("run", "straight.csv"))
	_, errDesync := replay.Open(s.path("verify", "desync", "inputs.csv"))
	if err := errors.Join(errOwn, errStraight, errDesync); err != nil {
		t.Fatal(err)
	}
	if stats := recording.Stats(); stats.Frames != 24 || stats.Rollbacks != 1 || !recording.Passes[7].HasConfirmed || recording.Passes[7].Confirmed != 5 {
		t.Errorf("got %+v", stats)
	}
	if last := straight.Passes[13]; last.Checksum != 0x0da288449380f5c2 {
		t.Errorf("the straight run ends with %+v", last)
	}
}

func TestADamagedOrNewerResultIsRefused(t *testing.T) {
	s := newSandboxOfSamples(t)
	for _, summary := range []string{"run/result.json", "sweep/sweep.json", "soak/soak.json"} {
		dir, whole := filepath.Dir(summary), string(s.read(summary))
		refused := func(wants ...string) {
			t.Helper()
			wantText(t, s.run("report", dir).wantExit(2).stderr.String(), append(wants, filepath.Base(summary))...)
			if dir == "run" {
				wantText(t, s.run("report gate run").wantExit(2).stderr.String(), wants...)
			}
		}
		s.write(summary, strings.Replace(whole, `"format": 1`, `"format": 99, "workload": []`, 1))
		refused("format 99", "use a newer rbbench")
		s.write(summary, whole[:len(whole)/2])
		refused("damaged: copy the whole folder again")
		if err := os.Truncate(s.path(summary), 65<<20); err != nil {
			t.Fatal(err)
		}
		refused("limit of 64 MiB")
		if _, err := os.Stat(s.path(dir, "report.html")); err == nil {
			t.Errorf("%s was rendered", dir)
		}
	}
	for _, name := range []string{"details.json", "ticks.csv"} { // the second is read first
		if err := os.Truncate(s.path("gate", name), 257<<20); err != nil {
			t.Fatal(err)
		}
		wantText(t, s.run("report gate").wantExit(2).stderr.String(), name, "over the limit")
	}
}

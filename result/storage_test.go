package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func stored(t testing.TB, ticks int) (*Result, string) {
	t.Helper()
	r := &Result{
		Format: Format, Workload: "<決闘>", Verdict: Fail, Ticks: ticks,
		Tasks: []Task{{Name: "step"}}, Parts: []Part{{Name: "state"}}, Zones: []Zone{}, Checks: []Check{}, Abilities: []string{},
		Incidents: []Incident{{Frame: new(0), Ticks: []int{1, 2}, Tick: 2, Cause: CauseCode, CPUProfile: "profiles/cpu.pprof"}},
		Details: []Detail{{Tick: 1, Steps: []Step{
			{Phase: PhaseRestore, End: 5, Spans: []Span{{Index: 1, End: 5}}},
			{Phase: PhaseRender, Start: 5, End: 9, Spans: []Span{{Worker: 3, Start: 6, End: 9, Critical: true}}},
		}}},
	}
	for i := range ticks {
		r.Series = append(r.Series, Tick{i % 8, 1500 + int64(i), 100, 200, 300, 400, 500, 6, Breakdown{1, 2, 3, 4}, 7, -8, 9, 5, 10, i%2 == 0, math.MaxUint64 - uint64(i)})
	}
	r.Columns = []Column{{"task.a, \"b\"", make([]int64, ticks)}, {"floor", []int64{7001, 7002}}}
	r.Replays = []Replay{{Ticks: 2, Over: []int{1}, Series: r.Series[:2], Columns: r.Columns[1:]}, {Ticks: 2, Over: []int{}}}
	dir := filepath.Join(t.TempDir(), "out")
	if err := r.Write(dir); err != nil {
		t.Fatal(err)
	}
	return r, dir
}

func put(t testing.TB, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func get(t testing.TB, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRoundTrip(t *testing.T) {
	want, dir := stored(t, 3)
	for _, path := range []string{dir, filepath.Join(dir, resultFile)} {
		if got, err := Load(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Load(%s) = %+v, %v; want %+v", path, got, err, want)
		}
	}
	if err := (&Result{Verdict: Fail}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(dir); err != nil || got.Format != Format || len(got.Series) != 0 {
		t.Errorf("a run of no ticks loads as %+v, %v", got, err)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	for _, r := range []Result{{}, {Slowest: &Incident{}, Replays: []Replay{{}}}} {
		if text, err := json.Marshal(r); err != nil || strings.Contains(string(text), "null") || !strings.Contains(string(text), `"incidents":[]`) {
			t.Errorf("got %s, %v", text, err)
		}
	}
}

func TestColumnsAreFoundByName(t *testing.T) {
	_, dir := stored(t, 3)
	put(t, dir, seriesFile, "\ufeffTotal_ns,later,tick,gc\r\n5,x,0,0\r\n\r\n6,y,1,1\r\n7,z,2,0\r\n")
	r, err := Load(dir)
	if want := []Tick{{Total: 5}, {Total: 6, GC: true}, {Total: 7}}; err != nil || !slices.Equal(r.Series, want) || len(r.Columns) > 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestLoadNamesTheDamage(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{resultFile, `"format": 1`, `"format": 2, "tasks": 3`, "has format 2, and this rbbench reads up to 1"},
		{resultFile, `"format": 1,`, ``, "not an rbbench result"},
		{resultFile, `{`, `<html>`, "not an rbbench result"},
		{resultFile, `"fail",`, `"fail"`, "result.json:5: invalid character"},
		{resultFile, `"fail"`, `"maybe"`, `verdict is "maybe"`},
		{resultFile, `"ticks": 3`, `"ticks": "3"`, `result.json:6: "ticks" cannot hold this string`},
		{resultFile, `"ticks": 3`, `"ticks": 3000000000`, "ticks is 3000000000"},
		{resultFile, `"ticks": 3`, `"ticks": 4`, "ticks.csv: it has 3 of the 4 ticks"},
		{resultFile, `"net_pauses": 0`, `"net_pauses": -1`, "net_pauses is -1"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "network": {"depths": [4, -1]}`, "network: an entry of depths is -1"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "network": {"depths": [` + strings.Repeat("0,", maxDepths) + `0]}`, "depths has 4097 entries"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "network": {"forced": {"ticks": 1, "ticks_over_budget": 2}}`, "forced has 2 ticks over budget, of 1"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "network": {"client": {"underruns": -2}}`, "network: underruns is -2"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "effects": {"by_name": [{"heard": -1}]}`, "effects: heard is -1"},
		{resultFile, `"tick": 2`, `"tick": 3`, "incident 1: tick 3 is not among the 3 measured"},
		{resultFile, `"tick": 2`, `"tick": 2, "period": -20`, "incident 1: period is -20"},
		{resultFile, `"frame": 0`, `"period": 20`, "no frame to count from"},
		{resultFile, `"frame": 0`, `"frame": 2, "last_frame": 1`, "last_frame is 1"},
		{resultFile, `"tick": 2`, `"tick": 2, "frames": [0, 9, 4]`, "frames has 4 out of order"},
		{resultFile, `"tick": 2`, `"tick": 2, "rest_ns": -1`, "rest_ns is -1"},
		{resultFile, `"tick": 2`, `"tick": 2, "loop": {"kernel_ns": 9223372036854775807}`, "kernel_ns is 9223372036854775807"},
		{resultFile, `"tick": 2`, `"tick": 2, "chain": [{"share": 1}, {"share": 97}]`, "link 2 of the chain: share is 97"},
		{resultFile, `"tick": 2`, `"tick": 2, "chain": [{"source": [{"line": 4, "share": -1}]}]`, "line 4: share is -1"},
		{resultFile, `"tick": 2`, `"tick": 2, "chain": [{"source": [{"line": 4}, {"line": 4}]}]`, "line 4 out of order"},
		{resultFile, `"tick": 2`, `"tick": 2, "chain": [` + strings.Repeat("{},", maxLinks) + `{}]`, "chain has 33 links"},
		{resultFile, `"tick": 2`, `"tick": 2, "chain": [{"source": [` + strings.Repeat("{},", maxSourceLines) + `{}]}]`, "source has 1001 lines"},
		{resultFile, `"checks": []`, `"checks": [{"name": "save.max", "evidence": {"tick": 3}}]`, `check "save.max": evidence: tick 3 is not among`},
		{resultFile, `"checks": []`, `"checks": [{"evidence": {"profile": "../a"}}]`, "not a path inside the folder"},
		{resultFile, `"checks": []`, `"checks": [{"evidence": {"shares": [{"value": -1}]}}]`, "a share's value is -1"},
		{resultFile, `"checks": []`, `"checks": [{"evidence": {"chain": [{"share": 2}]}}]`, "share is 2"},
		{resultFile, `"checks": []`, `"checks": [{"estimate": -1}]`, "estimate is -1"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "comparison": {"spikes": [{"tick": 3}]}`, "comparison: spike 1: tick 3 is not among"},
		{resultFile, `"ticks": 3`, `"ticks": 3, "comparison": {"spikes": [{"frame": -1}]}`, "spike 1: frame is -1"},
		{resultFile, `profiles/`, `profiles/../../`, "not a path inside the folder"},
		{resultFile, `profiles/`, `/`, "not a path inside the folder"},
		{resultFile, `profiles/`, `..\\`, "not a path inside the folder"},
		{seriesFile, "total_ns", "sum", `ticks.csv:1: the comma-separated header has no column "total_ns"`},
		{seriesFile, "1501", "1.5E3", `ticks.csv:3: "total_ns" is "1.5E3": want a whole number`},
		{seriesFile, "\n1,", "\n2,", "want ticks in order"},
		{seriesFile, "fffd,", ",", `ticks.csv:4: "checksum"`},
		{seriesFile, "7002", "?", `ticks.csv:3: "floor" is "?"`},
		{replayFile(0), "1501", "?", "ticks-replay-1.csv:3:"},
		{seriesFile, "1502,", "", "wrong number of fields"},
		{detailsFile, `"tick":1`, `"tick":-1`, "tick -1 is not among"},
		{detailsFile, `"i":1`, `"i":2`, "tick 1: a span names part 2"},
		{detailsFile, `"i":0`, `"i":1`, "tick 1: a span names task 1"},
		{detailsFile, `"w":3`, `"w":-3`, "worker -3"},
		{detailsFile, `"s":6`, `"s":60`, "ends before it starts"},
		{detailsFile, `"render"`, `"paint"`, `"paint" is not a phase`},
		{detailsFile, "\n]", "", "unexpected end"},
	} {
		_, dir := stored(t, 3)
		put(t, dir, c.file, strings.Replace(get(t, dir, c.file), c.old, c.new, 1))
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q for %q: got %v, want %q", c.file, c.new, c.old, err, c.want)
		}
	}
}

func TestLoadTellsMissingFromIncomplete(t *testing.T) {
	for name, none := range map[string]bool{resultFile: true, seriesFile: false, detailsFile: false} {
		_, dir := stored(t, 3)
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(dir); err == nil || errors.Is(err, fs.ErrNotExist) != none || !strings.Contains(err.Error(), name) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestLoadRefusesAnOversizedFile(t *testing.T) {
	_, dir := stored(t, 3)
	if err := os.Truncate(filepath.Join(dir, resultFile), maxResultBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Error(err)
	}
}

func TestSummarize(t *testing.T) {
	var falling []int64
	for v := int64(200); v > 0; v-- {
		falling = append(falling, v)
	}
	const top = math.MaxInt64
	for _, c := range []struct {
		values []int64
		want   Stats
	}{
		{nil, Stats{}},
		{[]int64{30, 10, 20}, Stats{10, 20, 20, 30, 30, 30, 30}},
		{falling, Stats{1, 100, 100, 180, 190, 198, 200}},
		{[]int64{top, top}, Stats{top, top, top, top, top, top, top}},
	} {
		before := slices.Clone(c.values)
		if got := Summarize(c.values); got != c.want || !slices.Equal(c.values, before) {
			t.Errorf("Summarize(%v) = %+v and left %v, want %+v", before, got, c.values, c.want)
		}
	}
}

// FuzzLoad checks that whatever loads can be stored and loaded again.
func FuzzLoad(f *testing.F) {
	_, dir := stored(f, 3)
	f.Add(get(f, dir, resultFile), get(f, dir, seriesFile), get(f, dir, detailsFile))
	f.Add(`{"format":1,"verdict":"pass","ticks":1}`, "tick,total_ns\n0,5", `[{"zones":[]}]`)
	f.Add(`{"format":9}`, `"`, "null")
	f.Fuzz(func(t *testing.T, summary, series, details string) {
		put(t, dir, resultFile, summary)
		put(t, dir, seriesFile, series)
		put(t, dir, detailsFile, details)
		r, err := Load(dir)
		if err != nil {
			return
		}
		if err := r.Write(dir); err != nil {
			t.Fatal(err)
		}
		if again, err := Load(dir); err != nil || !slices.Equal(again.Series, r.Series) || len(again.Details) != len(r.Details) {
			t.Fatalf("%+v came back as %+v, %v", r, again, err)
		}
	})
}

func BenchmarkLongRun(b *testing.B) {
	r, dir := stored(b, 100_000)
	for task := range 40 {
		r.Columns = append(r.Columns, Column{fmt.Sprint("task.", task), slices.Repeat([]int64{123_456}, r.Ticks)})
	}
	if err := r.Write(dir); err != nil {
		b.Fatal(err)
	}
	b.Run("write", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := r.Write(dir); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := Load(dir); err != nil {
				b.Fatal(err)
			}
		}
	})
}

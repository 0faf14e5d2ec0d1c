package flame

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/pprof/profile"
)

const module = "github.com/rbbench/rbbench/"

// encoded makes a CPU profile of stacks written as "outer;inner". One that
// begins with "phase:task;" is labelled so.
func encoded(t testing.TB, stacks map[string]int64) []byte {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}}
	for _, stack := range slices.Sorted(maps.Keys(stacks)) {
		s, names := &profile.Sample{Value: []int64{1, stacks[stack]}}, strings.Split(stack, ";")
		if phase, task, ok := strings.Cut(names[0], ":"); ok {
			s.Label, names = map[string][]string{"phase": {phase}, "task": {task}}, names[1:]
		}
		for _, name := range slices.Backward(names) {
			id := uint64(len(p.Function) + 1)
			f := &profile.Function{ID: id, Name: name}
			l := &profile.Location{ID: id, Line: []profile.Line{{Function: f}}}
			p.Function, p.Location, s.Location = append(p.Function, f), append(p.Location, l), append(s.Location, l)
		}
		p.Sample = append(p.Sample, s)
	}
	var b bytes.Buffer
	if err := p.Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// drawn returns the stacks of a profile's graph, written as encoded takes them.
func drawn(t *testing.T, stacks map[string]int64, iterations int) (map[string]int64, Graph) {
	t.Helper()
	g, err := Draw(fstest.MapFS{"p": {Data: encoded(t, stacks)}}, "p", Scale{Iterations: iterations})
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(g.Stacks))
	if err != nil {
		t.Fatal(err)
	}
	var set struct {
		Stacks []struct {
			Value   int64
			Sources []int
		}
		Sources []struct{ FullName string }
	}
	if err := json.NewDecoder(r).Decode(&set); err != nil {
		t.Fatal(err)
	}
	got := map[string]int64{}
	for _, s := range set.Stacks {
		var names []string
		for _, i := range s.Sources[1:] {
			names = append(names, set.Sources[i].FullName)
		}
		got[strings.Join(names, ";")] += s.Value
	}
	return got, g
}

func TestStacksAreOfOneTickByTask(t *testing.T) {
	got, g := drawn(t, map[string]int64{
		"render:ai;g.think;g.path":                          300,
		"resimulate:ai;g.think;g.path;runtime.asyncPreempt": 700,
		"save:world;g.copy[go.shape.struct { a []int }]":    50,
		"g.faster": -40,
		"runtime.main;" + module + "internal/engine.run;" + module + "scheduler.call;runtime.memmove": 20,
		"g.</script><script>stackViewer(": 10,
	}, 10)
	want := map[string]int64{
		"task ai;g.think;g.path": 100, "save world;g.copy[…]": 5, "g.faster": -4,
		module + "scheduler.call;runtime.memmove": 2, "g.</script><script>stackViewer(": 1,
	}
	if !maps.Equal(got, want) || g.Thinned {
		t.Errorf("got %v, thinned %t; want %v", got, g.Thinned, want)
	}
	if strings.Contains(g.Viewer.Script, "fetch(") || strings.Contains(g.Viewer.Script, "g.think") {
		t.Error("the viewer holds pprof's menus, or one graph's names")
	}
}

func TestStacksBeginWhereRbbenchCallsTheGame(t *testing.T) {
	const outer = "runtime.main;" + module + "internal/cli.run;"
	for _, kept := range []string{
		module + "internal/renamed.(*Engine).step;g.think",
		module + "internal/engine.(*Engine).step;" + module + "workloads/internal/fighter.step",
		module + "internal/engine.(*Engine).step;" + module + "internal/model.spikeCost",
		module + "internal/engine.(*Engine).save;g.save;" + module + "game.appendFloat",
		module + "internal/engine.(*Engine).run;" + module + "internal/ledger.reconcile;" + module + "internal/ledger.update",
	} {
		if got, _ := drawn(t, map[string]int64{outer + kept: 1}, 1); got[kept] != 1 {
			t.Errorf("got %v, want %s", got, kept)
		}
	}
}

func TestHugeProfileKeepsItsTotalAndItsLargest(t *testing.T) {
	stacks, want := map[string]int64{"main;big": 1e6, strings.Repeat("deep;", 1000) + "end": 5e5}, int64(1.5e6)
	for i := range int64(20_000) {
		stacks[fmt.Sprintf("main;f%d;g%d", i%300, i)] = 1 + i%50
		want += 1 + i%50
	}
	got, g := drawn(t, stacks, 1)
	var total int64
	for stack, value := range got {
		total += value
		if strings.Count(stack, ";") > maxDepth {
			t.Errorf("a stack has %d calls", strings.Count(stack, ";")+1)
		}
	}
	if total != want || got["main;big"] != 1e6 || !g.Thinned || len(got) > 2*maxCalls || len(g.Stacks) > 100_000 {
		t.Errorf("%d stacks in %d bytes sum to %d, with %d in main;big; want a sum of %d", len(got), len(g.Stacks), total, got["main;big"], want)
	}
}

// homeVariables are those from which a system's settings folder is found.
var homeVariables = []string{"HOME", "XDG_CONFIG_HOME", "AppData"}

func setHome(t *testing.T, dir string) {
	for _, name := range homeVariables {
		t.Setenv(name, dir)
	}
}

// watchedGraph draws a profile, and fails if the environment is seen to differ
// meanwhile or afterwards.
func watchedGraph(t *testing.T) Graph {
	t.Helper()
	before := os.Environ()
	var watcher sync.WaitGroup
	var done atomic.Bool
	defer watcher.Wait()
	defer done.Store(true)
	watcher.Go(func() {
		for last := false; !last; {
			last = done.Load()
			if !slices.Equal(os.Environ(), before) {
				t.Error("the environment was changed")
				return
			}
		}
	})
	_, g := drawn(t, map[string]int64{"f;g": 3, "f;h": 1}, 1)
	return g
}

func TestNeedsNoHomeFolder(t *testing.T) {
	setHome(t, t.TempDir())
	want := watchedGraph(t)
	setHome(t, "")
	if got := watchedGraph(t); !reflect.DeepEqual(got, want) {
		t.Error("without a home folder, the graph is another")
	}
}

func TestUsersSettingsChangeNothing(t *testing.T) {
	setHome(t, t.TempDir())
	want := watchedGraph(t)
	dir, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "pprof", "settings.json")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, settings := range []string{
		`{"configs": [{"name": "Default", "focus": "g", "hide": "f", "granularity": "lines"}]}`,
		`{"configs": [{"name": "<script>pprofUnitDefs = 1; function stackViewer(){}</script><style>.boxbg</style>"}]}`,
		`{"configs": [`,
	} {
		if err := os.WriteFile(path, []byte(settings), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := watchedGraph(t); !reflect.DeepEqual(got, want) {
			t.Errorf("the graph is another under the settings %s", settings)
		}
	}
}

func zipped(data []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

func TestBadProfilesAreRefused(t *testing.T) {
	folder := fstest.MapFS{
		"text": {Data: []byte("hello")}, "zipped": {Data: zipped([]byte("hello"))}, "folder/p": {},
		"huge": {Data: zipped(make([]byte, maxProfile+1))}, "empty": {Data: encoded(t, nil)},
	}
	for path, want := range map[string]string{
		"text": "damaged", "zipped": "damaged", "folder": "not a file", "absent": "missing", "huge": "over 16 MiB", "empty": "no samples",
	} {
		if _, err := Draw(folder, path, Scale{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func FuzzDraw(f *testing.F) {
	p, _ := profile.ParseData(encoded(f, map[string]int64{"save:a;f;g": 5, "f": -1}))
	var seed bytes.Buffer
	_ = p.WriteUncompressed(&seed)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Draw(fstest.MapFS{"p": {Data: zipped(data)}}, "p", Scale{}); err != nil && strings.Contains(err.Error(), "pprof") {
			t.Error(err)
		}
	})
}

package workloads

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/source/model"
)

const ticks = 48

// small keeps the runs short. Other parameters stay at their defaults.
var small = map[string]string{
	"arrows": "32", "rubble": "24", "crowd": "8", "petals": "64", "grass": "64", "pond": "3", "bodies": "15", "players": "6",
}

func smallSetup(t *testing.T, w game.Workload) game.Setup {
	t.Helper()
	var settings []game.Setting
	for _, p := range w.Params {
		if value, ok := small[p.Name]; ok {
			settings = append(settings, game.Setting{Name: p.Name, Value: value})
		}
	}
	setup, err := w.Setup(1, settings...)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func finalChecksum(t *testing.T, w game.Workload, start plan.Start, l *plan.List, workers int) uint64 {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	g, err := w.New(smallSetup(t, w))
	must(err)
	e, err := engine.New(g, engine.Options{Workers: workers, InputSize: w.InputSize, Window: l.Window})
	must(err)
	defer e.Close()
	_, err = e.Begin(start, nil)
	must(err)
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		_, err := e.Run(c.Next())
		must(err)
	}
	sum, err := e.Checksum()
	must(err)
	return sum
}

func TestChecksumFollowsInputsAlone(t *testing.T) {
	modelled, err := model.Load("../testdata/model.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range append(All(), modelled) {
		t.Run(w.Name, func(t *testing.T) {
			players := smallSetup(t, w).Players
			in := plan.Seeded(1, ticks, players, w.InputSize, 60)
			want := finalChecksum(t, w, plan.Start{}, plan.Straight(in, ticks), 1)
			for _, depth := range []int{0, 1, 7} {
				for _, workers := range []int{1, 2, 4} {
					if got := finalChecksum(t, w, plan.Start{}, plan.Forced(in, ticks, depth), workers); got != want {
						t.Errorf("depth %d, %d workers: checksum %x, want %x", depth, workers, got, want)
					}
				}
			}
			other := plan.Seeded(2, ticks, players, w.InputSize, 60)
			if finalChecksum(t, w, plan.Start{}, plan.Straight(other, ticks), 1) == want {
				t.Error("other inputs give the same checksum")
			}
			for _, first := range []int{-123, -ticks / 2} { // a Slippi match's first frame, and across frame 0
				start := plan.Start{Frame: first}
				if finalChecksum(t, w, start, plan.Forced(in, ticks, 7), 2) != finalChecksum(t, w, start, plan.Straight(in, ticks), 1) {
					t.Errorf("from frame %d, rollbacks change the checksum", first)
				}
			}
		})
	}
}

func TestPresetsResolveToTheirChoices(t *testing.T) {
	for _, c := range []struct{ workload, preset, overridden, name, want string }{
		{"fighter", "naive", "pool", "lifetime", "recreate"},
		{"fighter", "partway", "pool", "lifetime", "deferred"},
		{"fighter", "partway", "pool", "cache", "off"},
		{"fighter", "shipped", "pool", "cache", "on"},
		{"arena", "naive", "targets", "rewind", "each"},
		{"arena", "shipped", "targets", "rewind", "batched"},
	} {
		w := All()[slices.IndexFunc(All(), func(w game.Workload) bool { return w.Name == c.workload })]
		own := w.Params[slices.IndexFunc(w.Params, func(p game.Param) bool { return p.Name == c.overridden })]
		setup, err := w.Setup(1, game.Setting{Name: "preset", Value: c.preset}, game.Setting{Name: own.Name, Value: own.Choices[1]})
		if err != nil {
			t.Fatal(err)
		}
		resolved := game.Setup{Settings: w.Resolve(setup)}
		if got := resolved.Get(c.name); got != c.want {
			t.Errorf("%s, %s: %s is %q, want %q", c.workload, c.preset, c.name, got, c.want)
		}
		for _, s := range setup.Settings {
			if got := resolved.Get(s.Name); (got != "") != (s.Value == "preset") {
				t.Errorf("%s, %s: %s is set to %q, and resolves to %q", c.workload, c.preset, s.Name, s.Value, got)
			}
		}
	}
}

package engine

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
)

// reporter is what tests and property tests have in common.
type reporter interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

func must(t reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t reporter, spec game.Spec, l *plan.List, workers int) *Engine {
	t.Helper()
	g, err := game.New(spec)
	must(t, err)
	e, err := New(g, Options{Workers: workers, InputSize: l.InputSize, Window: l.Window})
	must(t, err)
	t.Cleanup(e.Close)
	return e
}

func checksum(t reporter, e *Engine) uint64 {
	t.Helper()
	sum, err := e.Checksum()
	must(t, err)
	return sum
}

// play returns the checksum after each plan, each run 1+loops times.
func play(t reporter, spec game.Spec, l *plan.List, workers, loops int) (sums []uint64) {
	t.Helper()
	e, c := start(t, spec, l, workers), l.Cursor()
	defer e.Park()
	for range l.Ticks + 1 {
		p := c.Next()
		if loops > 0 {
			must(t, e.PrepareRewind(p))
		}
		for loop := range loops + 1 {
			if loop > 0 {
				must(t, e.Rewind(p))
			}
			_, err := e.Run(p)
			must(t, err)
		}
		sums = append(sums, checksum(t, e))
	}
	return sums
}

func inputs(ticks int) plan.Inputs { return plan.Seeded(1, ticks, 2, game.PadSize, 12) }

func forced(ticks, depth int) *plan.List { return plan.Forced(inputs(ticks), ticks, depth) }

// world's state depends on every input and on the order of its tasks.
type world struct {
	cells   [24]byte
	hash    uint64
	history []byte
	derived uint64 // not saved
	drawn   byte   // cosmetic
}

var kinds = []string{"bytes", "growing", "parts", "slots"}

func (w *world) mix(n uint64) { w.hash = w.hash*1099511628211 + n + 1 }

func (w *world) saveCore(dst []byte) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, w.hash), w.history...)
}

func (w *world) loadCore(src []byte) error {
	w.hash, w.history = binary.LittleEndian.Uint64(src), append(w.history[:0], src[8:]...)
	return nil
}

func newSpec(kind string) game.Spec {
	w := &world{}
	step := func(f *game.Frame) {
		defer f.Zone("step").End()
		w.mix(binary.LittleEndian.Uint64(f.Input(0)) + 3*binary.LittleEndian.Uint64(f.Input(1)) + uint64(f.Number()))
		if kind == "growing" {
			w.history = append(w.history, slices.Repeat([]byte{byte(w.hash)}, 900)...)
		}
	}
	switch kind {
	case "slots":
		slots := map[int]uint64{}
		return game.Spec{
			Step: step, Checksum: func() uint64 { return w.hash },
			SaveSlot: func(slot int) { slots[slot] = w.hash },
			LoadSlot: func(slot int) error {
				hash, held := slots[slot]
				if !held {
					return errors.New("the slot was consumed")
				}
				w.hash = hash
				delete(slots, slot)
				return nil
			},
		}
	case "parts":
		return w.parallel(step)
	}
	return game.Spec{Step: step, Save: w.saveCore, Load: w.loadCore}
}

func (w *world) parallel(step func(*game.Frame)) game.Spec {
	derive := func() { w.derived = w.hash ^ uint64(w.cells[5]) }
	hash := []string{"hash"}
	return game.Spec{
		FixUp: derive,
		Tasks: []game.Task{
			{Name: "input", Exclusive: hash, Run: step},
			{Name: "carry", Exclusive: hash, Priority: 9, Run: func(*game.Frame) { w.mix(w.derived) }},
			{Name: "cells", After: []string{"carry"}, Split: &game.Split{
				Len: func() int { return len(w.cells) },
				Run: func(f *game.Frame, lo, hi int) {
					defer f.Zone("cells").End()
					for i := lo; i < hi; i++ {
						w.cells[i] += byte(w.hash >> i)
					}
				},
			}},
			{Name: "derive", After: []string{"cells"}, Run: func(*game.Frame) { derive() }},
			{Name: "draw", When: game.RenderOnly, Run: func(*game.Frame) { w.drawn++ }},
			{Name: "sound", When: game.OnConfirm, Run: func(f *game.Frame) { f.Zone("sound").End() }},
		},
		Parts: []game.Part{
			{Name: "core", Save: w.saveCore, Load: w.loadCore},
			{
				Name: "cells",
				Save: func(dst []byte) []byte { return append(dst, w.cells[:]...) },
				Load: func(src []byte) error { copy(w.cells[:], src); return nil },
			},
			{
				Name: "drawn", Cosmetic: true,
				Save: func(dst []byte) []byte { return append(dst, w.drawn) },
				Load: func(src []byte) error { w.drawn = src[0]; return nil },
			},
		},
	}
}

func TestRollbackAndLoopsKeepEveryChecksum(t *testing.T) {
	const ticks = 20
	straight := plan.Straight(inputs(ticks), ticks)
	lists := map[string]*plan.List{"straight": straight, "0": forced(ticks, 0), "1": forced(ticks, 1), "7": forced(ticks, 7)}
	for _, kind := range kinds {
		want := play(t, newSpec(kind), straight, 1, 0)
		if len(slices.Compact(slices.Clone(want))) != ticks {
			t.Fatalf("%s: the checksum misses changes: %x", kind, want)
		}
		for depth, l := range lists {
			for _, loops := range []int{0, 3} {
				t.Run(fmt.Sprintf("%s/depth=%s/loops=%d", kind, depth, loops), func(t *testing.T) {
					if got := play(t, newSpec(kind), l, 2, loops); !slices.Equal(got, want) {
						t.Errorf("got %x, want %x", got, want)
					}
				})
			}
		}
	}
}

func TestBrokenRestoreChangesTheChecksum(t *testing.T) {
	broken := newSpec("parts")
	broken.FixUp = nil
	if slices.Equal(play(t, broken, forced(9, 3), 2, 0), play(t, newSpec("parts"), forced(9, 3), 2, 0)) {
		t.Error("a missing fix-up does not show")
	}
}

func TestAnyDepthAndWorkerCountMatchesTheStraightRun(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("1"))
	}
	must(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, func(t *rapid.T) {
		kind, ticks := rapid.SampledFrom(kinds).Draw(t, "kind"), rapid.IntRange(1, 20).Draw(t, "ticks")
		in := plan.Seeded(rapid.Uint64().Draw(t, "seed"), ticks, 2, game.PadSize, 12)
		l := plan.Forced(in, ticks, rapid.IntRange(0, 12).Draw(t, "depth"))
		got := play(t, newSpec(kind), l, rapid.IntRange(1, 4).Draw(t, "workers"), rapid.IntRange(0, 1).Draw(t, "loops"))
		if want := play(t, newSpec(kind), plan.Straight(in, ticks), 1, 0); !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}

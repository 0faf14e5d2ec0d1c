package arena

import (
	"bytes"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/internal/plan"
)

func TestChecksumIsTheSameForAnySwitchWorkersAndDepth(t *testing.T) {
	const players, ticks = 7, 90
	in := seeded(1, ticks, players)
	straight := newDriver(t, 1, "players=%d", players)
	for frame := range ticks {
		straight.step(in.Frame(frame))
	}
	forEachSwitch(t, func(t *testing.T, switches string) {
		for workers, depth := range map[int]int{1: 7, 2: 0, 4: 2} {
			d, plans := newDriver(t, 1, "%s players=%d", switches, players), plan.Mispredicted(in, seeded(2, ticks, players), ticks, max(1, depth))
			if depth == 0 {
				plans = plan.Forced(in, ticks, 0)
			}
			e, err := engine.New(d.Game, engine.Options{Workers: workers, InputSize: game.PadSize, Window: plans.Window})
			if err != nil {
				t.Fatal(err)
			}
			for c := plans.Cursor(); c.Tick <= plans.Ticks && err == nil; {
				_, err = e.Run(c.Next())
			}
			e.Close()
			if err != nil || d.checksum() != straight.checksum() {
				t.Errorf("%d workers, depth %d: got %x (%v), want %x", workers, depth, d.checksum(), err, straight.checksum())
			}
		}
	})
}

func TestEveryControlCounts(t *testing.T) {
	seen := map[string]game.Pad{}
	for _, pad := range []game.Pad{
		{}, {StickX: 90}, {StickY: 90}, {Buttons: game.A}, {Buttons: game.A, CStickX: 20}, {Buttons: game.A, CStickY: 20}, {Buttons: game.B},
		{Buttons: game.X}, {Buttons: game.Y}, {Buttons: game.Z}, {Buttons: game.L}, {Buttons: game.R}, {Buttons: game.Down},
	} {
		d := newDriver(t, 1, "players=8")
		d.hold(20)
		d.hold(3, pad)
		d.hold(1) // so that the buttons themselves are not in the state
		dump := string(d.dump(nil))
		if other, same := seen[dump]; same {
			t.Errorf("%+v does the same as %+v", pad, other)
		}
		seen[dump] = pad
	}
}

func TestSteadyTicksAllocateNothing(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, switches string) {
		allocs := fixture.OwnAllocations(func() float64 {
			d, in := newDriver(t, 1, "%s players=8", switches), seeded(1, 200, 8)
			snapshot := d.Save(nil)
			return testing.AllocsPerRun(1, func() {
				for range 100 {
					d.step(in.Frame(d.pass.Number))
					snapshot = d.Save(snapshot[:0])
				}
			})
		})
		if allocs > 0 {
			t.Errorf("100 ticks made %g allocations", allocs)
		}
	})
}

func TestLoadRefusesAnotherGamesSnapshot(t *testing.T) {
	d := newDriver(t, 1, "players=3")
	before := d.Save(nil)
	if err := d.Load(newDriver(t, 2, "players=4").Save(nil)); err == nil || !bytes.Equal(d.Save(nil), before) {
		t.Errorf("got %v, want an error and no change", err)
	}
}

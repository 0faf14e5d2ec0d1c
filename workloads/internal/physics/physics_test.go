package physics

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const fewBodies = 30

// match makes up both players' inputs, frame by frame.
func match(seed uint64, frames int) [][]byte {
	random := rand.New(rand.NewPCG(seed, 1))
	inputs := make([][]byte, frames)
	pads := make([]byte, players*game.PadSize)
	for i := range inputs {
		for range 2 {
			if random.IntN(2) == 0 {
				pads[random.IntN(len(pads))] = byte(random.Uint32() & random.Uint32())
			}
		}
		inputs[i] = slices.Clone(pads)
	}
	return inputs
}

func step(g game.Game, frame int, inputs []byte) {
	g.Step((&game.Pass{Number: frame, Inputs: inputs, InputSize: game.PadSize}).Frame())
}

// straight returns the snapshot before each frame, and one after the last.
func straight(g game.Game, inputs [][]byte) [][]byte {
	snapshots := [][]byte{g.Save(nil)}
	for frame, in := range inputs {
		step(g, frame, in)
		snapshots = append(snapshots, g.Save(nil))
	}
	return snapshots
}

func load(t testing.TB, g game.Game, snapshot []byte) {
	t.Helper()
	if err := g.Load(snapshot); err != nil {
		t.Fatal(err)
	}
}

func TestRollbackMatchesStraightRun(t *testing.T) {
	for _, c := range []struct {
		seed                  uint64
		bodies, depth, frames int
	}{
		{1, fewBodies, 1, 400}, {2, fewBodies, 1, 400}, {3, fewBodies, 7, 300}, {4, fewBodies, 7, 300}, {5, 200, 7, 50},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			inputs, wrong := match(c.seed, c.frames), match(^c.seed, c.frames)
			want := straight(newArena(c.seed, c.bodies), inputs)
			g := newArena(c.seed, c.bodies)
			confirmed, mispredictions := g.Save(nil), 0
			for frame := range c.frames - c.depth {
				load(t, g, confirmed)
				step(g, frame, inputs[frame])
				confirmed = g.Save(confirmed[:0])
				if !bytes.Equal(confirmed, want[frame+1]) {
					t.Fatalf("frame %d differs from the straight run", frame)
				}
				for ahead := frame + 1; ahead <= frame+c.depth; ahead++ {
					step(g, ahead, wrong[ahead])
				}
				if !bytes.Equal(g.Save(nil), want[frame+c.depth+1]) {
					mispredictions++
				}
			}
			if mispredictions < c.frames/2 {
				t.Errorf("wrong inputs changed the state on only %d ticks", mispredictions)
			}
		})
	}
}

func TestSnapshotContinuesInFreshInstance(t *testing.T) {
	for seed := range uint64(3) {
		inputs := match(seed, 300)
		want := straight(newArena(seed, fewBodies), inputs)
		for _, from := range []int{0, 1, 97, 220} {
			g := newArena(seed+100, fewBodies)
			load(t, g, want[from])
			for frame := from; frame < from+80; frame++ {
				if !bytes.Equal(g.Save(nil), want[frame]) {
					t.Fatalf("seed %d, loaded at frame %d: differs before frame %d", seed, from, frame)
				}
				step(g, frame, inputs[frame])
			}
		}
	}
}

func TestEveryControlMovesBodies(t *testing.T) {
	positions := func(seed uint64, player int, pad game.Pad) (at []box2d.B2Transform) {
		inputs, b := make([]byte, players*game.PadSize), pad.Bytes()
		copy(inputs[player*game.PadSize:], b[:])
		a := newArena(seed, fewBodies)
		for frame := range 30 {
			step(a, frame, inputs)
		}
		for _, b := range a.bodies {
			at = append(at, b.GetTransform())
		}
		return at
	}
	idle := positions(1, 0, game.Pad{})
	if slices.Equal(idle, positions(2, 0, game.Pad{})) {
		t.Error("the seed changes nothing")
	}
	for player := range players {
		for _, pad := range []game.Pad{
			{StickX: 90}, {StickY: -90}, {CStickX: 90}, {CStickY: 90},
			{Buttons: game.A}, {Buttons: game.B}, {Buttons: game.X}, {Buttons: game.Left}, {Buttons: game.R},
		} {
			if slices.Equal(idle, positions(1, player, pad)) {
				t.Errorf("player %d: %+v changes nothing", player, pad)
			}
		}
	}
}

func TestBadSnapshotsLookRightAndThenDiverge(t *testing.T) {
	for _, kind := range []string{"poses", "awake"} {
		t.Run(kind, func(t *testing.T) {
			const depth = 7
			w := Workload()
			setup, err := w.Setup(1, game.Setting{Name: "snapshot", Value: kind})
			if err != nil {
				t.Fatal(err)
			}
			g, err := w.New(setup)
			if err != nil {
				t.Fatal(err)
			}
			inputs := match(1, 600)
			for from := 0; from+depth <= len(inputs); from += depth {
				before := g.Save(nil)
				play := func() []byte {
					for frame := from; frame < from+depth; frame++ {
						step(g, frame, inputs[frame])
					}
					return g.Save(nil)
				}
				first := play()
				load(t, g, before)
				if !bytes.Equal(g.Save(nil), before) {
					t.Fatalf("frame %d differs straight after the load", from)
				}
				if !bytes.Equal(play(), first) {
					t.Logf("diverged after frame %d", from)
					return
				}
			}
			t.Error("it never diverged")
		})
	}
}

// The exactness tests prove little unless the scene does all of this.
func TestSceneStaysBusy(t *testing.T) {
	a := newArena(1, 60)
	wasAwake := slices.Repeat([]bool{true}, len(a.loose))
	var slept, woke, impacts int
	for frame, in := range match(1, 1200) {
		step(a, frame, in)
		for i, l := range a.loose {
			awake := l.body.IsAwake()
			if awake && !wasAwake[i] {
				woke++
			} else if !awake && wasAwake[i] {
				slept++
			}
			wasAwake[i] = awake
			if y := l.body.GetPosition().Y; !(y > -wall) {
				t.Fatalf("frame %d: body %d is below the floor, at %g", frame, i, y)
			}
		}
		for c := a.world.GetContactList(); c != nil; c = c.GetNext() {
			impacts += c.GetTOICount()
		}
	}
	if contacts := a.world.GetContactCount(); slept == 0 || woke == 0 || impacts == 0 || contacts < len(a.loose) {
		t.Errorf("%d fell asleep, %d woke, %d continuous impacts, %d contacts at the end", slept, woke, impacts, contacts)
	}
}

func TestLoadRejectsDamage(t *testing.T) {
	g := newArena(1, fewBodies)
	snapshots := straight(g, match(1, 40))
	good, live := snapshots[20], snapshots[40]
	for i := 0; i < len(good); i += 13 {
		flipped := slices.Clone(good)
		flipped[i] ^= 1 << (i % 8)
		if g.Load(flipped) == nil || g.Load(good[:i]) == nil {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
	if g.Load(append(slices.Clone(good), 0)) == nil || g.Load(make([]byte, len(good))) == nil {
		t.Error("a longer or a blank snapshot was loaded")
	}
	if err := g.Load(newArena(1, 20).Save(nil)); err == nil || !strings.Contains(err.Error(), "bodies parameter") {
		t.Errorf("another world's snapshot: %v", err)
	}
	if !bytes.Equal(g.Save(nil), live) {
		t.Error("a refused snapshot changed the world")
	}
}

func TestSaveAndLoadReuseMemory(t *testing.T) {
	g := newArena(1, fewBodies)
	snapshots := straight(g, match(1, 60))
	buffer := bytes.Repeat([]byte{0xff}, 2*len(snapshots[60]))
	if got := g.Save(buffer[:3]); !bytes.Equal(got[3:], snapshots[60]) || got[2] != 0xff {
		t.Error("Save does not append the same bytes to a used buffer")
	}
	if n := testing.AllocsPerRun(10, func() {
		load(t, g, snapshots[50])
		load(t, g, snapshots[60])
		buffer = g.Save(buffer[:0])
	}); n != 0 {
		t.Errorf("%v allocations, want 0", n)
	}
}

// BenchmarkTick plays the default scene at depth 7, and reports the share of a
// tick that goes to saving and restoring.
func BenchmarkTick(b *testing.B) {
	const depth, frames = 7, 600
	w := Workload()
	setup, err := w.Setup(1)
	if err != nil {
		b.Fatal(err)
	}
	g, err := w.New(setup)
	if err != nil {
		b.Fatal(err)
	}
	inputs := match(1, frames)
	snapshots := straight(g, inputs)
	var buffer []byte
	var copying float64
	timed := func(f func()) {
		start := b.Elapsed()
		f()
		copying += float64(b.Elapsed() - start)
	}
	for i := 0; b.Loop(); i++ {
		from := i * 37 % (frames - depth)
		timed(func() { load(b, g, snapshots[from]) })
		for frame := from; frame <= from+depth; frame++ {
			step(g, frame, inputs[frame])
			timed(func() { buffer = g.Save(buffer[:0]) })
		}
	}
	b.ReportMetric(copying/float64(b.Elapsed()), "copy/tick")
	b.ReportMetric(float64(len(buffer)), "B/snapshot")
}

package fighter

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/fixture"
)

// stormFrames of the default inputs include a super and its arrows landing.
const stormFrames = 340

// Every part repeats, cosmetic or not, whatever was predicted on the way.
func TestRollbackAndWorkersChangeNothing(t *testing.T) {
	const frames = stormFrames
	truth, wrong := seeded(1, frames), seeded(2, frames)
	straight := newDriver(t, 1, 1, small...)
	var want [][]byte
	for frame := range frames {
		straight.tick(frame, 0, truth, truth)
		want = append(want, straight.snapshot(frame))
	}
	if len(straight.framesOf(stormSound)) == 0 {
		t.Fatal("the run has no super to roll back")
	}
	for _, c := range []struct{ workers, depth int }{{1, 7}, {2, 2}, {4, 1}} {
		d := newDriver(t, 1, c.workers, small...)
		for frame := range frames {
			d.tick(frame, c.depth, truth, wrong)
			if !bytes.Equal(d.snapshot(frame), want[frame]) {
				t.Fatalf("%+v: the state differs before frame %d", c, frame)
			}
		}
		if got := d.framesOf(stormSound); !slices.Equal(got, straight.framesOf(stormSound)) {
			t.Errorf("%+v: the super sounded on frames %v", c, got)
		}
	}
}

// The race detector sees only the schedules that happen. This runs the tasks in
// random orders that the graph allows, so that a missing edge changes the result.
func TestAnyLegalOrderGivesTheSameState(t *testing.T) {
	for _, preset := range presets {
		t.Run(preset, func(t *testing.T) { testOrders(t, with("eddies=1", "preset="+preset)) })
	}
}

func testOrders(t *testing.T, gusty []game.Setting) {
	const frames = stormFrames
	inputs := seeded(1, frames)
	declared, shuffled := newDriver(t, 1, 1, gusty...), newDriver(t, 1, 1, gusty...)
	tasks := shuffled.tasks()
	before := make([][]int, len(tasks))
	for _, e := range shuffled.render.Edges() {
		before[e.To] = append(before[e.To], e.From)
	}
	d := dice(1)
	for frame := range frames {
		if frame == frames-intervalFrames-5 { // cover the start of a round too
			declared.duel.fighters[0].health, shuffled.duel.fighters[0].health = 0, 0
		}
		declared.tick(frame, 0, inputs, inputs)
		pass := game.Pass{Number: frame, Inputs: inputs.Frame(frame), InputSize: game.PadSize, Confirmed: true}
		done := make([]bool, len(tasks))
		var run func(i int)
		run = func(i int) {
			if done[i] {
				return
			}
			done[i] = true
			for _, j := range before[i] {
				run(j)
			}
			for chunk := tasks[i].Chunks() - 1; chunk >= 0 && tasks[i].When != game.OnConfirm; chunk-- {
				tasks[i].RunChunk(pass.Frame(), chunk)
			}
		}
		for slices.Contains(done, false) {
			run(d.below(len(tasks)))
		}
		for i, p := range shuffled.parts() {
			if !bytes.Equal(p.Save(nil), declared.ring[(frame+1)%ringSize][i]) {
				t.Fatalf("part %s differs after frame %d", p.Name, frame)
			}
		}
		if !reflect.DeepEqual(shuffled.drawing, declared.drawing) {
			t.Fatalf("the drawing differs on frame %d", frame)
		}
	}
}

func TestGameplayIgnoresCosmetics(t *testing.T) {
	const frames = stormFrames
	inputs := seeded(1, frames)
	bare := slices.Clone(small)
	for _, p := range Workload().Params {
		if p.Name != "chimes" && slices.ContainsFunc(lean, func(s game.Setting) bool { return s.Name == p.Name }) {
			bare = append(bare, game.Setting{Name: p.Name, Value: strconv.Itoa(p.Min)})
		}
	}
	a, b := newDriver(t, 1, 1, small...), newDriver(t, 1, 1, bare...)
	for frame := range frames {
		a.tick(frame, 0, inputs, inputs)
		b.scene = scene{}
		b.run(b.resimulate, game.Pass{Number: frame, Inputs: inputs.Frame(frame), Resimulating: true})
	}
	if a.checksum() != b.checksum() {
		t.Error("gameplay depends on cosmetic state or on the kind of pass")
	}
}

func TestEveryInputBitShows(t *testing.T) {
	play := func(bit int) uint64 {
		d, inputs := newDriver(t, 1, 1, small...), seeded(1, 4)
		if bit >= 0 {
			inputs.Frame(1)[bit/8] ^= 1 << (bit % 8)
		}
		for frame := range 4 {
			d.tick(frame, 0, inputs, inputs)
		}
		return d.checksum()
	}
	unchanged := play(-1)
	for bit := range players * game.PadSize * 8 {
		if play(bit) == unchanged {
			t.Errorf("bit %d changes nothing", bit)
		}
	}
}

func TestTicksAllocateOnlyWithoutThePool(t *testing.T) {
	const frames = stormFrames
	inputs := seeded(1, frames)
	for setting, allocates := range map[string]bool{"preset=partway": false, "preset=shipped": false, "pool=off": true} {
		allocations := fixture.OwnAllocations(func() float64 {
			// AllocsPerRun calls twice, and each call needs a game that is new.
			drivers := []*driver{newDriver(t, 1, 1, with(setting)...), newDriver(t, 1, 1, with(setting)...)}
			for _, d := range drivers { // the engine grows its buffers between ticks
				for _, parts := range d.ring {
					for i := range parts {
						parts[i] = slices.Grow(parts[i], 128<<10)
					}
				}
			}
			return testing.AllocsPerRun(1, func() {
				for frame := range frames {
					drivers[0].tick(frame, 1, inputs, inputs)
				}
				drivers = drivers[1:]
			})
		})
		if allocations > 0 != allocates {
			t.Errorf("%s: %v allocations in %d ticks", setting, allocations, frames)
		}
	}
}

func TestSavedTypesArePlainData(t *testing.T) {
	var check func(path string, typ reflect.Type)
	check = func(path string, typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Int32, reflect.Uint32:
		case reflect.Array:
			check(path, typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				check(path+"."+field.Name, field.Type)
			}
		default:
			t.Errorf("%s is a %s, want 32-bit integers", path, typ)
		}
	}
	for _, v := range []any{duel{}, arrow{}, stone{}, scene{}, fiber{}, cue{}, particle{}, cloth{}, spectator{}, blade{}, waterCell{}} {
		check(reflect.TypeOf(v).Name(), reflect.TypeOf(v))
	}
}

func TestLoadRefusesAnotherSize(t *testing.T) {
	start := func(settings []game.Setting) game.Game {
		setup, err := Workload().Setup(1, settings...)
		if err != nil {
			t.Fatal(err)
		}
		g, err := Workload().New(setup)
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	if err := start(small).Load(start(lean).Save(nil)); err == nil {
		t.Error("loaded the snapshot of a game with more arrows")
	}
}

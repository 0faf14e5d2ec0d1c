package model

import (
	"bytes"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
)

const bare = "[[task]]\nname = 'a'\ncost = '1us'\n"

func frame(number int, resimulating bool) *game.Pass {
	inputs := bytes.Repeat([]byte{byte(number)}, 2*game.PadSize)
	return &game.Pass{Number: number, Inputs: inputs, InputSize: game.PadSize, Resimulating: resimulating}
}

func gameplay(g game.Game) (state []byte) {
	for _, p := range game.SpecOf(g).Parts {
		if !p.Cosmetic {
			state = p.Save(state)
		}
	}
	return state
}

func play(g game.Game, from, to int, resimulating bool) []byte {
	for n := from; n < to; n++ {
		g.Step(frame(n, resimulating).Frame())
	}
	return gameplay(g)
}

func TestStateFollowsSeedAndInputsAlone(t *testing.T) {
	for _, path := range []string{sample, write(t, bare), write(t, bare+"[[part]]\nname = 'state'\nsize = 3\ncosmetic = true")} {
		want := play(start(t, path, 1, "0"), 0, 40, false)
		if !bytes.Equal(want, play(start(t, path, 1, "20"), 0, 40, true)) {
			t.Errorf("%s: costs or render-only tasks changed the state", path)
		}
		if bytes.Equal(want, play(start(t, path, 2, "0"), 0, 40, false)) {
			t.Errorf("%s: the seed changes nothing", path)
		}
		for i := range 2 * game.PadSize {
			g, first := start(t, path, 1, "0"), frame(0, false)
			first.Inputs[i] ^= 0x80
			g.Step(first.Frame())
			if bytes.Equal(want, play(g, 1, 40, false)) {
				t.Errorf("%s: input byte %d changes nothing", path, i)
			}
		}
	}
}

func TestBrokenRestoreShows(t *testing.T) {
	path := write(t, bare+"[[part]]\nname = 'p'\nsize = '1KiB'\n[[part]]\nname = 'q'\nsize = '1KiB'\n[[part]]\nname = 'r'\nsize = 3")
	want := play(start(t, path, 1, "0"), 0, 7, false)
	for skipped := -1; skipped < 3; skipped++ {
		g := start(t, path, 1, "0")
		parts := game.SpecOf(g).Parts
		var saved [][]byte
		for _, p := range parts {
			saved = append(saved, p.Save(nil))
		}
		play(g, 0, 7, false)
		for i, p := range parts {
			if p.Load(saved[i][1:]) == nil {
				t.Errorf("part %s loaded a short snapshot", p.Name)
			}
			if i != skipped {
				if err := p.Load(saved[i]); err != nil {
					t.Fatal(err)
				}
			}
		}
		if same := bytes.Equal(want, play(g, 0, 7, true)); same != (skipped < 0) {
			t.Errorf("part %d not restored: same state is %v", skipped, same)
		}
	}
}

func TestOrderOfExclusiveTasksShows(t *testing.T) {
	path := write(t, "task = [{name = 'a', cost = 0, exclusive = 'x'}, {name = 'b', cost = 0, exclusive = 'x'}]")
	g := start(t, path, 1, "0")
	for _, task := range slices.Backward(game.SpecOf(g).Tasks) {
		task.Run(frame(0, false).Frame())
	}
	if bytes.Equal(gameplay(g), play(start(t, path, 1, "0"), 0, 1, false)) {
		t.Error("the wrong order gave the same state")
	}
}

// Every chunk has its own goroutine, for the race detector to judge.
func TestParallelRunMatchesSerial(t *testing.T) {
	path := write(t, `task = [
  {name = "a", cost = 0, split = 3, exclusive = "x"},
  {name = "b", cost = 0, split = 2, after = "a", exclusive = "x"},
  {name = "c", cost = 0, after = "a"},
  {name = "d", cost = 0, when = "render", split = 2},
  {name = "e", cost = 0, after = ["b", "c", "d"]},
]
part = [{name = "p", size = 99}, {name = "q", size = 99}, {name = "r", size = 99, cosmetic = true}]`)
	g := start(t, path, 1, "0")
	for n := range 20 {
		f, done := frame(n, false).Frame(), map[string]*sync.WaitGroup{}
		for _, task := range game.SpecOf(g).Tasks {
			var after []*sync.WaitGroup
			for _, name := range task.After {
				after = append(after, done[name])
			}
			done[task.Name] = new(sync.WaitGroup)
			for chunk := range task.Chunks() {
				done[task.Name].Go(func() {
					for _, dependency := range after {
						dependency.Wait()
					}
					task.RunChunk(f, chunk)
				})
			}
		}
		done["e"].Wait()
	}
	if !bytes.Equal(gameplay(g), play(start(t, path, 1, "0"), 0, 20, false)) {
		t.Error("the parallel run differs")
	}
}

func TestSpikeCoversItsFrames(t *testing.T) {
	spiky := task{chunks: 2, cost: 10, when: game.RenderOnly, spikes: []spike{{frame: 3, frames: 2, cost: 100}}}
	for n := range 7 {
		l := &spiky.lanes(1, 2, &state{})[0]
		l.run(frame(n, true).Frame())
		want := ordinaryCost(1, 5)
		if n == 3 || n == 4 {
			want = spikeCost(want|1, 50)
		}
		if l.costResult != want {
			t.Errorf("frame %d did the wrong amount of work", n)
		}
	}
}

func TestEachPlayerAddsToTheCost(t *testing.T) {
	replicate := task{chunks: 2, cost: 10, costPerPlayer: 4}
	if got := replicate.lanes(1, 25, &state{})[0].rounds; got != 55 {
		t.Errorf("a chunk has %d rounds, want half of 10 + 25 × 4", got)
	}
}

func TestAllocatesOnlyOnRequest(t *testing.T) {
	for path, want := range map[string]float64{
		sample:                                0,
		write(t, bare+"alloc = '4KiB'"):       1,
		write(t, bare+"allocation = '64 KB'"): 1,
	} {
		g, f := start(t, path, 1, "1"), frame(30, false).Frame()
		if got := testing.AllocsPerRun(20, func() { g.Step(f) }); got != want {
			t.Errorf("%s: %v allocations a pass, want %v", path, got, want)
		}
	}
}

// BenchmarkCost reports a pass's time over its stated cost, which should be 1.
func BenchmarkCost(b *testing.B) {
	path := write(b, "task = [{name = 'a', cost = '200us'}]\nspike = [{frame = 1, task = 'a', cost = '1ms'}]")
	for number, name := range []string{"ordinary", "spike"} {
		b.Run(name, func(b *testing.B) {
			g, f := start(b, path, 1, "100"), frame(number, false).Frame()
			stated := float64(200*time.Microsecond + time.Duration(number)*time.Millisecond)
			var times []time.Duration
			for b.Loop() {
				begin := time.Now()
				g.Step(f)
				times = append(times, time.Since(begin))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[0])/stated, "min/stated")
			b.ReportMetric(float64(times[len(times)/2])/stated, "median/stated")
		})
	}
}

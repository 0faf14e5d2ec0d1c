package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/native"
)

// pile is the Chipmunk example under --snapshot memory, which a process can load only once.
var pile struct {
	copied, bare game.Game
	first        []byte // its state after create
}

func loadPile(b *testing.B) {
	path := filepath.Join(b.TempDir(), "libpile.so")
	if output, err := exec.Command("cc", "-shared", "-fPIC", "-O2", "-I../../include", "../../examples/memory/chipmunk.c", "-lchipmunk", "-o", path).CombinedOutput(); err != nil {
		b.Skipf("this benchmark needs cc and libchipmunk-dev: %v\n%s", err, output)
	}
	w, _, err := native.OpenMemory(path)
	pile.copied = must(must(w, err).New(game.Setup{}))
	spec := game.SpecOf(pile.copied)

	// The arena starts at a multiple of 1 GiB, with its size. The example's globals never change.
	arena := dl.Pointer(dl.Call(must(dl.Open(path)).Symbol("rbbench_malloc"), 1) &^ (1<<30 - 1))
	globals := spec.Parts[0].Save(nil)
	pile.first, pile.bare = pile.copied.Save(nil), must(game.New(game.Spec{
		Step: spec.Step,
		Save: func(dst []byte) []byte {
			return append(append(dst, globals...), unsafe.Slice((*byte)(arena), *(*uint32)(arena))...)
		},
		Load: func(src []byte) error {
			copy(unsafe.Slice((*byte)(arena), len(src)), src[copy(globals, src):])
			return nil
		},
	}))
}

// The saves and restores of Chipmunk under --snapshot memory at depth 7, against bare copies of
// the same bytes on one thread. Both play the same match on one world, and take turns at each
// tick. Target: 1.2 times.
func BenchmarkMemorySnapshot(b *testing.B) {
	const ticks = 300
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if pile.copied == nil {
				loadPile(b)
			}
			for b.Loop() {
				must(0, pile.copied.Load(pile.first))
				plans := forced(ticks)
				o := engine.Options{Workers: workers, InputSize: game.PadSize, Window: plans.Window}
				ours, bare := must(engine.New(pile.copied, o)), must(engine.New(pile.bare, o))
				var saves, restores, sizes []float64
				for cursor := plans.Cursor(); cursor.Tick < ticks; {
					p := cursor.Next()
					var times [2][timing.Phases]float64
					for turn := range 2 {
						side := (turn + cursor.Tick) % 2
						var size int
						times[side], size = timePhases([]*engine.Engine{ours, bare}[side], p)
						sizes = append(sizes, float64(size))
					}
					saves = append(saves, times[0][timing.Save]/times[1][timing.Save])
					if p.Restore != plan.NoRestore {
						restores = append(restores, times[0][timing.Restore]/times[1][timing.Restore])
					}
				}
				ours.Close()
				bare.Close()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(sizes)/1024, "KiB")
				b.ReportMetric(median(saves), "save/bare")
				b.ReportMetric(median(restores), "restore/bare")
			}
		})
	}
}

func timePhases(e *engine.Engine, p *plan.Plan) (times [timing.Phases]float64, size int) {
	e.Wake()
	defer e.Park()
	if p.Restore == plan.NoRestore { // the other side has moved the world on
		must(e.Run(&plan.Plan{Restore: 0}))
	}
	tick := must(e.Run(p))
	for i, step := range tick.Steps {
		start, end := tick.Bounds(i)
		times[step.Phase] += float64(end - start)
	}
	for _, part := range tick.PartBytes {
		size += part
	}
	return times, size
}

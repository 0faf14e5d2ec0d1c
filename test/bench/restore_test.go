package bench

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
)

// partShares are the sizes of the parts, in 64ths of the state. A large one
// comes last, where starting them as declared would leave a worker idle.
var partShares = []int{1, 7, 2, 13, 3, 1, 10, 5, 22}

// A restore of uneven parts on 2 workers against two threads that each copy
// half of as many bytes, in alternating blocks. Target: 1.1 times.
func BenchmarkRestore(b *testing.B) {
	for _, c := range []struct{ mib, blocks, copies int }{{1, 61, 64}, {16, 41, 16}, {64, 21, 8}} {
		b.Run(fmt.Sprint(c.mib, "MiB"), func(b *testing.B) {
			size := c.mib << 20
			e, restore := restoring(b, size), &plan.Plan{Restore: 0}
			live, saved := bytes.Repeat([]byte{1}, size), bytes.Repeat([]byte{2}, size)
			for b.Loop() {
				var ratios, ours, bares []float64
				for range c.blocks {
					e.Wake()
					our := warmMedian(c.copies, func() float64 { return float64(must(e.Run(restore)).Total()) })
					e.Park()
					bare := bareCopy(live, saved, c.copies)
					ratios, ours, bares = append(ratios, our/bare), append(ours, our), append(bares, bare)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(ours)/1e3, "restore-µs")
				b.ReportMetric(median(bares)/1e3, "bare-µs")
				b.ReportMetric(median(ratios), "restore/bare")
			}
		})
	}
}

func restoring(b *testing.B, size int) *engine.Engine {
	spec, world := game.Spec{Step: func(*game.Frame) {}}, bytes.Repeat([]byte{1}, size)
	for i, share := range partShares {
		part := world[:size/64*share]
		world = world[len(part):]
		spec.Parts = append(spec.Parts, game.Part{
			Name: fmt.Sprint("part", i),
			Save: func(dst []byte) []byte { return append(dst, part...) },
			Load: func(src []byte) error { copy(part, src); return nil },
		})
	}
	e := must(engine.New(must(game.New(spec)), engine.Options{Workers: 2, InputSize: game.PadSize, Window: 1}))
	b.Cleanup(e.Close)
	return e
}

// warmMedian takes n timings. The first half only warm the caches.
func warmMedian(n int, timing func() float64) float64 {
	times := make([]float64, n)
	for i := range times {
		times[i] = timing()
	}
	return median(times[n/2:])
}

// bareCopy times copies in halves, with a second thread that spins between them.
func bareCopy(dst, src []byte, copies int) float64 {
	const stop = -1
	var asked, done atomic.Int64
	half := len(dst) / 2
	go func() {
		defer done.Store(stop)
		for n := int64(0); n != stop; n = asked.Load() {
			if n > done.Load() {
				copy(dst[half:], src[half:])
				done.Store(n)
			}
		}
	}()
	await := func(n int64) {
		for done.Load() != n {
			continue
		}
	}
	defer func() { asked.Store(stop); await(stop) }()
	return warmMedian(copies, func() float64 {
		began, n := time.Now(), asked.Add(1)
		copy(dst[:half], src[:half])
		await(n)
		return float64(time.Since(began))
	})
}

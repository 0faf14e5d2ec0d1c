package bench

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/replay"
)

// All of a recorder's calls, for each pass. A state of 64 bytes leaves the copy out, and
// one of 1 MiB shows it. Target: under 1 µs and no allocation, beyond one copy a second.
func BenchmarkRecorder(b *testing.B) {
	for _, c := range []struct {
		name         string
		depth, state int
	}{{"depth=0", 0, 64}, {"depth=7", 7, 64}, {"depth=7/state=1MiB", 7, 1 << 20}} {
		b.Run(c.name, func(b *testing.B) {
			const ticks, seconds = 600_000, 600_000 / 60
			rec := must(replay.NewRecorder(replay.RecorderOptions{Players: 2, InputSize: game.PadSize, Dir: b.TempDir(), Threshold: time.Hour}))
			inputs, state := make([]byte, 2*game.PadSize), make([]byte, c.state)
			newest, copies := c.depth, 0
			play := func() {
				for end := newest + ticks; newest < end; newest++ {
					rec.BeginTick()
					for frame := newest - c.depth; frame <= newest; frame++ {
						rec.Pass(frame, inputs)
						rec.Checksum(uint64(frame))
					}
					if rec.Confirm(newest + 1 - c.depth) {
						rec.Snapshot(state)
						copies++
					}
					rec.EndTick()
				}
			}
			for b.Loop() {
				passes := float64(ticks * (c.depth + 1))
				b.ReportMetric(testing.AllocsPerRun(1, play)/passes, "allocs/pass")
				began, before := time.Now(), copies
				play()
				b.ReportMetric(float64(time.Since(began))/passes, "ns/pass")
				b.ReportMetric(float64(copies-before)/seconds, "copies/s")
			}
			must(0, rec.Close())
		})
	}
}

package bench

import (
	"math"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// How a block changes: a little of it in each frame, or some of every cache line.
const sparse, dense = 48 << 10, 64

// The model was worked out on these.
var tunedShapes = []stateShape{
	{name: "flat-256KiB", parts: [][]block{{{kib: 192}, {kib: 64, every: sparse}}}},
	{name: "flat-2MiB", parts: [][]block{{{kib: 512, every: sparse}, {kib: 1536}}}},
	{name: "flat-8MiB", parts: [][]block{{{kib: 4096}, {kib: 4096, every: sparse}}}},
	{name: "flat-32MiB", parts: [][]block{{{kib: 8192, every: sparse}, {kib: 24576}}}},
	{name: "flat-dense", parts: [][]block{{{kib: 256}, {kib: 768, every: dense}}}},
	{name: "serialised", parts: [][]block{{{kib: 600, word: 4}, {kib: 400, every: sparse, word: 4}}}},
	{name: "level-and-fields", parts: [][]block{{{kib: 2048}, {kib: 256, every: dense, word: 4}}}},
	{name: "parts", parts: [][]block{{{kib: 2048}, {kib: 512, every: sparse}}, {{kib: 1024, every: sparse}}, {{kib: 512}, {kib: 64, every: dense}}}},
	{name: "growing-list", parts: [][]block{{{kib: 512, every: dense, grows: true}, {kib: 1024}}}},
}

// These were added once it was settled.
var untunedShapes = []stateShape{
	{name: "flat-48KiB", parts: [][]block{{{kib: 16, every: dense}, {kib: 32}}}},
	{name: "interleaved", parts: [][]block{{{kib: 300}, {kib: 200, every: sparse}, {kib: 900}, {kib: 100, every: dense}, {kib: 1500}, {kib: 700, every: sparse}}}},
	{name: "little-to-spare", parts: [][]block{{{kib: 4800, every: sparse}, {kib: 1200}}}},
	{name: "heavy-step", sweep: 24 << 10, parts: [][]block{{{kib: 640}, {kib: 320, every: sparse}}}},
	{name: "structs", parts: [][]block{{{kib: 3000, element: 240, hot: 48}}}},
	{name: "slow-level", parts: [][]block{{{kib: 200, word: 2}, {kib: 1800, every: sparse}}}},
	{name: "two-speeds", parts: [][]block{{{kib: 128, every: dense, word: 2}, {kib: 700, word: 4}, {kib: 900}}}},
	{name: "mixed-parts", parts: [][]block{{{kib: 400, word: 4}, {kib: 200, every: sparse, word: 4}}, {{kib: 1024}, {kib: 1024, every: sparse}}, {{kib: 128, every: dense}}}},
	{name: "table-and-list", parts: [][]block{{{kib: 768, word: 4}, {kib: 192, every: sparse, word: 2, grows: true}}}},
	{name: "six-parts", parts: append(slices.Repeat([][]block{{{kib: 500}, {kib: 250, every: sparse}}}, 4), []block{{kib: 300}}, []block{{kib: 96, every: dense}})},
	{name: "flat-128MiB", parts: [][]block{{{kib: 96 << 10}, {kib: 32 << 10, every: sparse}}}},
}

// The predicted saving of each change against the one measured after really making it.
// The changed and unchanged games take turns, and both savings are shares of the unchanged
// game's time to save and restore, which takes out the machine's drift. Target: 15%.
func BenchmarkSnapshotAdvice(b *testing.B) {
	for _, group := range []struct {
		name   string
		shapes []stateShape
	}{{"tuned", tunedShapes}, {"untuned", untunedShapes}} {
		for _, shape := range group.shapes {
			b.Run(group.name+"/"+shape.name, func(b *testing.B) {
				for b.Loop() {
					checkSnapshotAdvice(b, shape)
				}
			})
		}
	}
}

func checkSnapshotAdvice(b *testing.B, shape stateShape) {
	a := run(b, "shaped", "--set=shape="+shape.name, "--workers=2", "--ticks=120", "--pause=off", "--budget=off").SnapshotAdvice
	if a == nil {
		b.Fatal("the run gave no advice")
	}
	b.ReportMetric(0, "ns/op")
	for _, c := range []struct {
		change    string
		predicted result.Saving
	}{{leaveOut, a.LeaveOut}, {deltas, a.Deltas}} {
		predicted := float64(c.predicted.Total()) / float64(a.Save+a.Restore)
		measured := measuredSaving(b, shape, c.change)
		b.Logf("%s: predicted %+.1f%% of saving and restoring, measured %+.1f%%, %.1f points apart", c.change, 100*predicted, 100*measured, 100*math.Abs(predicted-measured))
		b.ReportMetric(predicted/measured, c.change+"-predicted/measured")
		// A saving near 0 has no useful ratio, but the time that it leaves has.
		b.ReportMetric((1-predicted)/(1-measured), c.change+"-time-left-predicted/measured")
	}
}

// measuredSaving is the share of the time to save and restore that a change takes off.
func measuredSaving(b *testing.B, shape stateShape, change string) float64 {
	// The first ticks of a turn bring the game's snapshots back into the caches.
	const pairs, turns, turn, warming = 3, 4, 10, 4
	start := func(change string) *process.Session {
		return startGame(b, protocol.Game{Source: "shaped", Workers: 2, Settings: []game.Setting{{Name: "shape", Value: shape.name}, {Name: "change", Value: change}}}, (turns+1)*turn)
	}
	play := func(p *process.Session) (time float64, checksum uint64) {
		reply := must(p.Play(b.Context(), protocol.Play{To: p.Next + turn, Times: true}))
		var times []float64
		for _, t := range reply.Times[warming:] {
			times = append(times, float64(t.Save+t.Restore))
		}
		return median(times), reply.Checksum
	}
	var savings []float64
	for range pairs {
		before, after := start(""), start(change)
		for n := range turns + 1 {
			was, want := play(before)
			is, got := play(after)
			if got != want {
				b.Fatalf("with %s the game plays differently", change)
			} else if n > 0 { // without the shallow ticks
				savings = append(savings, 1-is/was)
			}
		}
		before.Discard()
		after.Discard()
	}
	return median(savings)
}

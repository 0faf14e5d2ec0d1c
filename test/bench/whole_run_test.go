package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// wholeRun returns the time of a command that must name fighter's super, divided by the sum of
// its measured ticks.
func wholeRun(b *testing.B, fromFrame int, args ...string) float64 {
	start := time.Now()
	res := run(b, args...)
	took := time.Since(start)
	if len(res.Incidents) == 0 {
		b.Fatalf("%s: %s", res.Verdict, res.Reason)
	}
	if in := res.Incidents[0]; in.Cause != result.CauseCode || in.Task != "super" || in.Frame == nil || *in.Frame < fromFrame || !strings.Contains(in.Function, "fighter.") {
		b.Fatalf("the first incident is %+v", in)
	}
	b.Logf("%s in all, %d ticks over budget, %d stretches replayed", took, res.TicksOverBudget, len(res.Replays[0].Stretches))
	return float64(took) / float64(res.Tick.Mean*int64(res.Ticks))
}

// The whole of the default run. Target: 1.8 times its measured ticks.
func BenchmarkWholeRun(b *testing.B) {
	for b.Loop() {
		var ratios []float64
		for range 5 {
			ratios = append(ratios, wholeRun(b, 0, "fighter"))
		}
		b.Logf("%.2f", ratios)
		b.ReportMetric(median(ratios), "whole/measured")
	}
}

// Five minutes of fighter, in which nobody presses a super's buttons until the last ten seconds.
// Target: 1.3 times its measured ticks.
func BenchmarkWholeLongRun(b *testing.B) {
	const ticks, late, players = 18_000, 17_400, 2
	inputs, path := plan.Seeded(1, ticks, players, game.PadSize, 60), filepath.Join(b.TempDir(), "late.csv")
	file := must(os.Create(path))
	w := replay.NewWriter(file, replay.WriterOptions{Players: players, InputSize: game.PadSize})
	for frame := range ticks {
		for player := 0; player < players && frame < late; player++ {
			pad := inputs.Player(frame, player)
			pad[0], pad[1], pad[4], pad[5] = pad[0]&^byte(game.Z), pad[1]&^byte((game.B|game.X)>>8), 0, 0
		}
		must(0, w.Write(replay.Pass{Frame: frame, Inputs: inputs.Frame(frame)}))
	}
	must(0, w.Flush())
	must(0, file.Close())
	for b.Loop() {
		b.ReportMetric(wholeRun(b, late, "fighter", "--inputs", path), "whole/measured")
	}
}

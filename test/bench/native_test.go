package bench

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/native"
)

func overheadLibrary(b *testing.B, defines ...string) string {
	if _, err := exec.LookPath("cc"); err != nil {
		b.Skip("this benchmark needs cc")
	}
	path := filepath.Join(b.TempDir(), "liboverhead.so")
	args := append(defines, "-shared", "-fPIC", "-O2", "-I../../include", "../../internal/source/native/testdata/overhead.c", "-o", path)
	if output, err := exec.Command("cc", args...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return path
}

// Calls to empty C functions, from game.Spec to C and back. Target: 0.5 µs each,
// and no allocation.
func BenchmarkNativeCall(b *testing.B) {
	const blocks, calls = 51, 10_000
	spec := game.SpecOf(must(must(native.Open(overheadLibrary(b, "-DZONES=0"))).New(game.Setup{})))
	pass := game.Pass{Inputs: make([]byte, 2*game.PadSize), InputSize: game.PadSize}
	frame, buffer := pass.Frame(), make([]byte, 64)
	for b.Loop() {
		var allocations float64
		for name, call := range map[string]func(){
			"step": func() { spec.Step(frame) },
			"save": func() { spec.Save(buffer[:0]) },
			"load": func() { must(0, spec.Load(buffer)) },
		} {
			var times []float64
			for range blocks {
				began := time.Now()
				for range calls {
					call()
				}
				times = append(times, float64(time.Since(began))/calls)
			}
			b.ReportMetric(median(times), "ns/"+name)
			allocations = max(allocations, testing.AllocsPerRun(calls, call))
		}
		b.ReportMetric(allocations, "allocs/call")
	}
}

// What a zone adds to a reported tick: writing it to the log, with two clock
// readings, and reading it back. Target: 0.1 µs.
func BenchmarkNativeZone(b *testing.B) {
	const blocks, ticks, zonesInTick = 51, 20, 8 * 100
	for b.Loop() {
		with := start(b, overheadLibrary(b, "-DZONES=100"), 1, blocks*ticks)
		without := start(b, overheadLibrary(b, "-DZONES=0"), 1, blocks*ticks)
		var costs []float64
		for range blocks {
			costs = append(costs, (reported(b, with, ticks)-reported(b, without, ticks))/(ticks*zonesInTick))
		}
		b.ReportMetric(median(costs), "ns/zone")
	}
}

// The caller of a native game is locked to its thread, which must not keep its
// tasks from scaling. The graph allows 1.9; target: 1.6.
func BenchmarkNativeSpeedUp(b *testing.B) {
	const blocks, ticks = 51, 4
	for _, rounds := range []string{"5000", "30000"} {
		b.Run("rounds="+rounds, func(b *testing.B) {
			path := overheadLibrary(b, "-DZONES=0", "-DROUNDS="+rounds)
			for b.Loop() {
				one, two := start(b, path, 1, blocks*ticks), start(b, path, 2, blocks*ticks)
				var ratios []float64
				for range blocks {
					ratios = append(ratios, reported(b, one, ticks)/reported(b, two, ticks))
				}
				b.ReportMetric(median(ratios), "speed-up")
			}
		})
	}
}

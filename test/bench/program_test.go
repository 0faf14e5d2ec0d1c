package bench

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

const (
	// steadyGame is bound by latency, so that even separate runs of it can be compared.
	steadyGame = "../platforms/testdata/march.c"
	crowdGame  = "../../examples/c/crowd.c"
	emptyGame  = "../../internal/source/native/testdata/overhead.c"
)

// bothForms builds a C game as a library, and as a program that links with that library.
// The two then run the same machine code.
func bothForms(b *testing.B, source string, flags ...string) (library, served string) {
	if _, err := exec.LookPath("cc"); err != nil {
		b.Skip("this benchmark needs cc")
	}
	dir := b.TempDir()
	library, served = filepath.Join(dir, "libgame.so"), filepath.Join(dir, "game")
	for _, args := range [][]string{{"-shared", "-fPIC", source, "-o", library}, {"../../examples/c/main.c", library, "-o", served}} {
		if output, err := exec.Command("cc", slices.Concat([]string{"-O2", "-I../../include"}, flags, args)...).CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
	}
	return library, served
}

func startProgram(b *testing.B, ticks int, command ...string) *process.Session {
	return startGame(b, protocol.Game{Source: command[0], Workers: 1, Program: &protocol.Program{Args: command}}, ticks)
}

// ratioInTurn measures both, and takes them in the other order in every second turn.
func ratioInTurn(turn int, above, below func() float64) float64 {
	if turn%2 == 0 {
		first := below()
		return above() / first
	}
	first := above()
	return first / below()
}

// The median tick that "rbbench run" reports for a program, against that of the same
// game as a library, in alternating runs. Target: within 2%.
func BenchmarkProgramAgainstLibrary(b *testing.B) {
	const pairs = 21
	library, served := bothForms(b, steadyGame)
	tick := func(game ...string) func() float64 {
		return func() float64 {
			var res result.Result
			command := program(b, "run", "--ticks=150", "--pause=off", "--budget=off", "--no-verify")
			command.Args = append(command.Args, game...)
			must(0, json.Unmarshal(must(command.Output()), &res))
			return float64(res.Tick.P50)
		}
	}
	for b.Loop() {
		var ratios []float64
		for pair := range pairs {
			ratios = append(ratios, ratioInTurn(pair, tick("--", served), tick(library)))
		}
		b.ReportMetric(median(ratios), "program/library")
	}
}

// The same for a game that is bound by throughput, whose speed drifts between runs. So
// the two take turns of a few ticks, in several pairs of processes. Target: within 2%.
func BenchmarkProgramAgainstLibraryInTurns(b *testing.B) {
	const pairs, turns, ticks = 11, 61, 8
	library, served := bothForms(b, crowdGame)
	for b.Loop() {
		var ofPairs []float64
		for range pairs {
			own, loaded := startProgram(b, turns*ticks, served), start(b, library, 1, turns*ticks)
			var ratios []float64
			for turn := range turns {
				ratios = append(ratios, ratioInTurn(turn,
					func() float64 { return reported(b, own, ticks) }, func() float64 { return reported(b, loaded, ticks) }))
			}
			ofPairs = append(ofPairs, median(ratios))
		}
		b.ReportMetric(median(ofPairs), "program/library")
	}
}

// emptyPrograms build a game that does nothing into $OUT, in testdata/empty.
var emptyPrograms = []struct{ sdk, needs, build, run string }{
	{"c", "cc", `cc -O2 -DZONES=0 -I$ROOT/include $ROOT/test/bench/` + emptyGame + ` $ROOT/examples/c/main.c -o "$OUT/empty"`, `"$OUT/empty"`},
	{"rust", "rustc", `rustc -O --edition 2024 --crate-type lib --crate-name rbbench $ROOT/sdk/rust/src/lib.rs --out-dir "$OUT"
		rustc -O --edition 2024 empty.rs --extern rbbench -L "$OUT" --out-dir "$OUT"`, `"$OUT/empty"`},
	{"mono", "mcs", `mcs -optimize -out:"$OUT/Empty.exe" Empty.cs $ROOT/sdk/csharp/Rbbench.cs`, `mono "$OUT/Empty.exe"`},
	{"node", "node", "", "node testdata/empty/empty.js"},
}

// What a tick at depth 7 costs beyond its reported time, as the parent's clock sees it,
// for an empty game: as a program, less as a library. That is the two messages, the two
// wake-ups and the probes of another process. Target: 50 µs.
func BenchmarkLink(b *testing.B) {
	const blocks, ticks = 51, 500
	library, _ := bothForms(b, emptyGame, "-DZONES=0")
	for _, empty := range emptyPrograms {
		b.Run(empty.sdk, func(b *testing.B) {
			if _, err := exec.LookPath(empty.needs); err != nil {
				b.Skip("this benchmark needs " + empty.needs)
			}
			b.Setenv("OUT", b.TempDir())
			if output, err := exec.Command("sh", "-ec", "cd testdata/empty; ROOT=../../../..; "+empty.build).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			unreported := func(p *process.Session) float64 {
				began := time.Now()
				inside := reported(b, p, ticks)
				return (float64(time.Since(began)) - inside) / ticks
			}
			for b.Loop() {
				own, loaded := startProgram(b, blocks*ticks, "sh", "-c", "exec "+empty.run), start(b, library, 1, blocks*ticks)
				var costs []float64
				for range blocks {
					costs = append(costs, unreported(own)-unreported(loaded))
				}
				b.ReportMetric(median(costs)/1e3, "µs/tick")
			}
		})
	}
}

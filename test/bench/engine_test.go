package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

func program(b *testing.B, args ...string) *exec.Cmd {
	command := exec.Command(must(os.Executable()), append(args, "--json", "-o", b.TempDir())...)
	command.Env = append(os.Environ(), asProgram+"=1")
	return command
}

func run(b *testing.B, args ...string) *result.Result {
	res := new(result.Result)
	if err := json.Unmarshal(must(program(b, append([]string{"run"}, args...)...).Output()), res); err != nil {
		b.Fatal(err)
	}
	return res
}

// The whole cost of a tick of an empty game at depth 7: with its checksum, its
// probes and its record, as the parent's clock sees it. Target: 3 µs and no
// allocation.
func BenchmarkEmptyGame(b *testing.B) {
	const ticks = 200_000
	for b.Loop() {
		p := start(b, "empty", 2, ticks)
		began := time.Now()
		must(p.Play(b.Context(), protocol.Play{To: ticks}))
		b.ReportMetric(float64(time.Since(began))/ticks, "ns/tick")
		b.ReportMetric(float64(run(b, "empty", "--pause=off").Tick.P50), "reported-ns/tick")
		b.ReportMetric(allocations(b, "empty"), "allocs/tick")
	}
}

// allocations counts those of the engine and the record, in this process.
func allocations(b *testing.B, name string) float64 {
	const ticks = 1000
	w, plans := must(games.Named(name).Open()), forced(ticks+1)
	e := must(engine.New(must(w.New(game.Setup{})), engine.Options{InputSize: w.InputSize, Window: plans.Window}))
	b.Cleanup(e.Close)
	cursor, record := plans.Cursor(), make([]byte, 0, 4096)
	return testing.AllocsPerRun(ticks, func() {
		t := must(e.Run(cursor.Next()))
		t.Checksum = must(e.Checksum())
		record = t.Append(record[:0])
	})
}

// A reported tick against the same work in a bare loop, in alternating blocks.
// Target: within 2%.
func BenchmarkAgainstBareLoop(b *testing.B) {
	for _, c := range []struct {
		name          string
		blocks, ticks int
	}{{"chain", 150, 8}, {"physics", 60, 4}, {"fighter", 100, 3}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				total := c.blocks * c.ticks
				p, bare := start(b, c.name, 1, total), newBareLoop(c.name, total)
				var ratios []float64
				for range c.blocks {
					ratios = append(ratios, reported(b, p, c.ticks)/bare.play(c.ticks))
				}
				b.ReportMetric(median(ratios), "reported/bare")
			}
		})
	}
}

// bareLoop is rollback with nothing of the engine's.
type bareLoop struct {
	game      game.Game
	plans     *plan.Cursor
	pass      game.Pass
	snapshots [9][]byte
}

func newBareLoop(name string, ticks int) *bareLoop {
	w := must(games.Named(name).Open())
	l := &bareLoop{game: must(w.New(must(w.Setup(1)))), plans: forced(ticks).Cursor(), pass: game.Pass{InputSize: game.PadSize}}
	for i := range l.snapshots {
		l.snapshots[i] = l.game.Save(nil)
	}
	return l
}

func (l *bareLoop) play(ticks int) float64 {
	frame, began := l.pass.Frame(), time.Now()
	for range ticks {
		p := l.plans.Next()
		if p.Restore != plan.NoRestore {
			must(0, l.game.Load(l.snapshots[p.Restore%len(l.snapshots)]))
		}
		for _, pass := range p.Passes {
			l.pass.Number, l.pass.Inputs, l.pass.Resimulating, l.pass.Confirmed = pass.Frame, pass.Inputs, !pass.New, pass.Frame < p.ConfirmTo
			l.game.Step(frame)
			slot := &l.snapshots[(pass.Frame+1)%len(l.snapshots)]
			*slot = l.game.Save((*slot)[:0])
		}
	}
	return float64(time.Since(began))
}

// Target: 1.6 times as fast on two workers as on one.
func BenchmarkFighterSpeedUp(b *testing.B) {
	const blocks, ticks = 75, 4
	for b.Loop() {
		one, two := start(b, "fighter", 1, blocks*ticks), start(b, "fighter", 2, blocks*ticks)
		var ratios []float64
		for range blocks {
			ratios = append(ratios, reported(b, one, ticks)/reported(b, two, ticks))
		}
		b.ReportMetric(median(ratios), "speed-up")
	}
}

// The path input, physics, camera is 700 µs a pass of 1,150 µs of work, and a
// tick has 8 passes. Target: within 5%.
func BenchmarkCriticalPath(b *testing.B) {
	path := filepath.Join(b.TempDir(), "known.toml")
	must(0, os.WriteFile(path, []byte(`task = [
  {name = "input", cost = "100us"},
  {name = "physics", cost = "400us", after = ["input"]},
  {name = "animation", cost = "300us", after = ["input"]},
  {name = "sound", cost = "150us"},
  {name = "camera", cost = "200us", after = ["physics", "animation"]},
]`), 0o600))
	for b.Loop() {
		res := run(b, path, "--ticks=200", "--pause=off", "--budget=off")
		b.ReportMetric(float64(res.CriticalPath.P50)/(8*700e3), "measured/known")
	}
}

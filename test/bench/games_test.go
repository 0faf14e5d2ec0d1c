package bench

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/server"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/test/internal/siege"
	"github.com/rbbench/rbbench/workloads"
)

const asProgram = "RBBENCH_BENCH_AS_PROGRAM"

var games = append(source.Catalog(workloads.All()),
	siege.Workload,
	spikyWorkload,
	workload("empty", func() game.Game { return empty{} }),
	workload("light", func() game.Game { return &chain{rounds: 2_000, world: make([]byte, 4<<10)} }),
	workload("chain", func() game.Game { return &chain{rounds: 60_000, world: make([]byte, 64<<10)} }),
)

func TestMain(m *testing.M) {
	server.ServeIfChild(games)
	if os.Getenv(asProgram) != "" {
		rbbench.Main(games...)
	}
	m.Run()
}

func workload(name string, create func() game.Game) game.Workload {
	return game.Workload{Name: name, Players: 2, InputSize: game.PadSize, New: func(game.Setup) (game.Game, error) { return create(), nil }}
}

type empty struct{}

func (empty) Step(*game.Frame)       {}
func (empty) Save(dst []byte) []byte { return dst }
func (empty) Load([]byte) error      { return nil }

// chain is latency-bound, so that its cost holds still.
type chain struct {
	rounds int
	world  []byte
}

func (c *chain) Step(f *game.Frame) {
	x := binary.LittleEndian.Uint64(c.world) + uint64(f.Pad(0).Buttons)
	for range c.rounds {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	binary.LittleEndian.PutUint64(c.world, x+1)
}
func (c *chain) Save(dst []byte) []byte { return append(dst, c.world...) }
func (c *chain) Load(src []byte) error  { copy(c.world, src); return nil }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func forced(ticks int) *plan.List {
	return plan.Forced(plan.Seeded(1, ticks, 2, game.PadSize, 60), ticks, 7)
}

// start begins a logged run at depth 7 in a game process.
func start(b *testing.B, source string, workers, ticks int) *process.Session {
	return startGame(b, protocol.Game{Source: source, Workers: workers}, ticks)
}

func startGame(b *testing.B, g protocol.Game, ticks int) *process.Session {
	g.Seed = 1
	p := must(process.Options{
		Starter: client.Start, Game: g, Plans: forced(ticks), Log: filepath.Join(b.TempDir(), "timings.bin"), Timeout: settings.DefaultTimeout,
	}.Start(b.Context()))
	b.Cleanup(p.Discard)
	return p
}

// reported plays some ticks and returns the sum of their reported times.
func reported(b *testing.B, p *process.Session, ticks int) (sum float64) {
	for _, t := range must(p.Play(b.Context(), protocol.Play{To: p.Next + ticks, Times: true})).Times {
		sum += float64(t.Tick)
	}
	return sum
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

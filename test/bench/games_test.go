package bench

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/workloads"
)

const asProgram = "RBBENCH_BENCH_AS_PROGRAM"

var games = append(catalog.Catalog(workloads.All()),
	workload("empty", func() game.Game { return empty{} }),
	workload("light", func() game.Game { return &chain{rounds: 2_000, world: make([]byte, 4<<10)} }),
	workload("chain", func() game.Game { return &chain{rounds: 60_000, world: make([]byte, 64<<10)} }),
)

func TestMain(m *testing.M) {
	child.ServeIfChild(games)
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
func start(b *testing.B, source string, workers, ticks int) *child.Process {
	return startGame(b, child.Game{Source: source, Workers: workers}, ticks)
}

func startGame(b *testing.B, g child.Game, ticks int) *child.Process {
	dir := b.TempDir()
	g.Seed, g.Plans = 1, filepath.Join(dir, "plans.bin")
	if err := os.WriteFile(g.Plans, forced(ticks).Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	p := must(child.Start(b.Context(), child.Options{
		Game: g, Log: filepath.Join(dir, "timings.bin"),
	}))
	b.Cleanup(func() { p.Close() })
	return p
}

// reported plays some ticks and returns the sum of their reported times.
func reported(b *testing.B, p *child.Process, ticks int) (sum float64) {
	for _, t := range must(p.Play(b.Context(), child.Play{To: p.Next + ticks, Times: true})).Times {
		sum += float64(t.Tick)
	}
	return sum
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

package bench

import (
	"math"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
)

// spikyFrame is the one frame of a spiky game that has its fault.
const spikyFrame = 24

// spikyWorkload has two tasks that share each pass's work evenly, and a fault in one of
// them. Work is counted in rounds of spin, so that every process does as much.
var spikyWorkload = game.Workload{
	Name: "spiky", Players: 2, InputSize: game.PadSize,
	Params: []game.Param{
		{Name: "fault", Default: "new_work", Choices: []string{"new_work", "more_work", "asleep", "locked", "mixed", "garbage", "handed_over"}},
		{Name: "pass", Default: "0", Max: math.MaxInt32},
		{Name: "spike", Default: "0", Max: math.MaxInt32},
		{Name: "spike_ns", Default: "0", Max: math.MaxInt32},
	},
	New: func(s game.Setup) (game.Game, error) {
		g := &spiky{fault: s.Get("fault"), pass: s.Int("pass"), spike: s.Int("spike"), wait: time.Duration(s.Int("spike_ns")), jobs: make(chan func())}
		go g.serve()
		return game.New(game.Spec{Save: empty{}.Save, Load: empty{}.Load, Tasks: []game.Task{{Name: "move", Run: g.moveUnits}, {Name: "rules", Run: g.applyRules}}})
	},
}

type spiky struct {
	fault       string
	pass, spike int
	wait        time.Duration
	jobs        chan func() // for the game's own thread
	mixer       sync.Mutex
	names       []string
}

//go:noinline
func spin(rounds int) uint64 {
	x := uint64(rounds) | 1
	for range rounds {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	runtime.KeepAlive(x)
	return x
}

// roundsIn is how many rounds of spin take d on this machine.
func roundsIn(d time.Duration) int {
	const trial = 200_000
	best := time.Hour
	for range 20 {
		start := time.Now()
		spin(trial)
		best = min(best, time.Since(start))
	}
	return int(d * trial / best)
}

func (g *spiky) serve() {
	for job := range g.jobs {
		job()
	}
}

func (g *spiky) moveUnits(*game.Frame) { spin(g.pass / 2) }

func (g *spiky) applyRules(f *game.Frame) {
	fault, pairs := "", g.pass/2
	if f.Number() == spikyFrame {
		fault = g.fault
	}
	if fault == "more_work" {
		pairs += g.spike
	}
	g.collideUnits(pairs)
	switch fault {
	case "new_work":
		g.spawnWave()
	case "asleep":
		g.awaitLevel()
	case "locked":
		g.startMixing()
		g.playSound()
	case "mixed":
		g.streamLevel()
	case "garbage":
		g.nameUnits()
	case "handed_over":
		done := make(chan uint64)
		g.jobs <- func() { done <- g.findPaths() }
		<-done
	}
}

//go:noinline
func (g *spiky) collideUnits(pairs int) uint64 {
	x := uint64(pairs) | 1
	for range pairs {
		x ^= x >> 29
		x *= 0x9e3779b97f4a7c15
	}
	return x
}

//go:noinline
func (g *spiky) spawnWave() { spin(g.spike) }

//go:noinline
func (g *spiky) awaitLevel() { time.Sleep(g.wait) }

// startMixing returns once the game's own thread has the lock.
func (g *spiky) startMixing() {
	g.mixer.Lock()
	g.jobs <- func() {
		time.Sleep(g.wait)
		g.mixer.Unlock()
	}
}

//go:noinline
func (g *spiky) playSound() {
	g.mixer.Lock()
	defer g.mixer.Unlock()
	spin(1)
}

// streamLevel waits for three quarters of its time.
//
//go:noinline
func (g *spiky) streamLevel() {
	time.Sleep(g.wait * 3 / 4)
	spin(g.spike / 4)
}

//go:noinline
func (g *spiky) nameUnits() {
	const units = 500
	g.names = nil
	for range units {
		g.names = append(g.names, strings.Repeat("unit", 256))
		spin(g.spike / units)
	}
}

//go:noinline
func (g *spiky) findPaths() uint64 {
	const units = 10
	var sum uint64
	for range units {
		sum += spin(g.spike / units)
	}
	return sum
}

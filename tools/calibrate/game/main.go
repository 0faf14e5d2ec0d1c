// Command game is what the gate is calibrated on: four systems in two chains,
// which run on one thread or two. Its parameters set the length of a tick and
// what bounds it. Building it with
//
//	-ldflags "-X main.change=5"
//
// makes collide do as much more of its usual work as adds 5% to a tick. In
// place of a percentage, the change may be sleep, lock or serial.
package main

import (
	"encoding/binary"
	"strconv"
	"sync"
	"time"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

var change = "0"

// The values of the parameter threads.
const (
	oneThread  = "1"
	twoThreads = "2"   // as tasks
	ownThreads = "own" // as goroutines that the game starts
)

// The second chain is shorter, so that the first sets the length of a parallel tick.
const secondChainPercent = 80

// nap is the sleep that a change adds to each tick.
const nap = time.Millisecond

type world struct {
	chains [2]chain
	// These are how many bodies a system updates in a frame.
	visits, collisions, secondVisits int
	shared                           sync.Mutex
}

func (w *world) first(f *game.Frame) {
	if change == "lock" {
		w.shared.Lock()
		defer w.shared.Unlock()
	}
	if change == "sleep" && !f.Resimulating() {
		flush()
	}
	c := &w.chains[0]
	x := integrate(c, uint64(f.Pad(0).Buttons)+1, w.visits)
	collide(c, x, w.collisions) // keeps nothing, so that all builds play alike
	binary.LittleEndian.PutUint64(c.state[:], x)
}

func (w *world) second(f *game.Frame) {
	if change == "lock" {
		w.shared.Lock()
		defer w.shared.Unlock()
	}
	c := &w.chains[1]
	x := animate(c, uint64(f.Pad(1).Buttons)+1, w.secondVisits)
	binary.LittleEndian.PutUint64(c.state[:], think(c, x, w.secondVisits))
}

//go:noinline
func flush() { time.Sleep(nap) }

func (w *world) inTurn(f *game.Frame) {
	w.first(f)
	w.second(f)
}

func (w *world) sideBySide(f *game.Frame) {
	var done sync.WaitGroup
	done.Go(func() { w.second(f) })
	w.first(f)
	done.Wait()
}

func (w *world) save(dst []byte) []byte {
	return append(append(dst, w.chains[0].state[:]...), w.chains[1].state[:]...)
}

func (w *world) load(src []byte) error {
	copy(w.chains[1].state[:], src[copy(w.chains[0].state[:], src):])
	return nil
}

func newGame(s game.Setup) (game.Game, error) {
	visits, threads := s.Int("visits"), s.Get("threads")
	w := &world{visits: visits, secondVisits: visits * secondChainPercent / 100}
	for i := range w.chains {
		w.chains[i].level = newLevel(s.Get("bound") == "memory")
	}
	tick := 2 * w.visits
	if threads == oneThread {
		tick += 2 * w.secondVisits
	}
	percent, _ := strconv.Atoi(change) // 0 for the changes that have names
	w.collisions = visits + tick*percent/100

	spec := game.Spec{Step: w.inTurn, Save: w.save, Load: w.load}
	switch {
	case threads == twoThreads && change == "serial":
		spec.Tasks = []game.Task{{Name: "first", Run: w.first}, {Name: "second", Run: w.second, After: []string{"first"}}}
	case threads == twoThreads:
		spec.Tasks = []game.Task{{Name: "first", Run: w.first}, {Name: "second", Run: w.second}}
	case threads == ownThreads && change != "serial":
		spec.Step = w.sideBySide
	}
	return game.New(spec)
}

func main() {
	rbbench.Main(game.Workload{Name: "calibration", Players: 2, InputSize: game.PadSize, New: newGame, Params: []game.Param{
		{Name: "visits", Description: "bodies that a system updates in a frame", Default: "7500", Min: 1, Max: 100_000_000},
		{Name: "threads", Description: "how the two chains run", Default: oneThread, Choices: []string{oneThread, twoThreads, ownThreads}},
		{Name: "bound", Description: "what limits the systems' speed", Default: "latency", Choices: []string{"latency", "memory"}},
	}})
}

package main

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
)

// matchTicks is how long a planted game should run, at depth 7 and 16.6 ms.
const matchTicks = 72

// plantedGame is a workload and the incidents that it should give.
type plantedGame struct {
	game.Workload
	Want []answer
	// Trend says that its tick time should be seen to grow.
	Trend bool
}

// spend computes for about d. Ordinary work and most faults both call it, as
// they call a maths library in a real game, so it is never the answer.
//
//go:noinline
func spend(d time.Duration) { churn(roundsIn(d)) }

func churn(rounds int) {
	x := uint64(rounds) | 1
	for range rounds {
		x = mix(x)
	}
	keepResult(x)
}

// mix is latency-bound, so its cost holds still on a shared machine.
func mix(x uint64) uint64 { return (x ^ x>>29) * 0x9e3779b97f4a7c15 }

//go:noinline
func keepResult(uint64) {}

func roundsIn(d time.Duration) int { return int(float64(d) * roundsPerNanosecond()) }

var roundsPerNanosecond = sync.OnceValue(func() float64 {
	const trial = 20_000
	best := time.Hour
	for range 200 {
		start := time.Now()
		churn(trial)
		best = min(best, time.Since(start))
	}
	return trial / float64(max(best, 1))
})

// world is the state of every planted game.
type world struct {
	next uint64 // the frame to come
	hash uint64
}

//go:noinline
func (w *world) advance(f *game.Frame, cost time.Duration) {
	w.next, w.hash = uint64(f.Number())+1, mix(w.hash+uint64(f.Pad(0).Buttons)+1)
	spend(cost)
}

func (w *world) save(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, w.next), w.hash)
}

func (w *world) load(src []byte) error {
	w.next, w.hash = binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint64(src[8:])
	return nil
}

const (
	passCost   = 250 * time.Microsecond
	faultCost  = 25 * time.Millisecond
	faultFrame = 40 // the frame of most faults
)

// plant makes a game from a function that changes a faultless one.
func plant(name string, change func(w *world, s *game.Spec), want ...answer) plantedGame {
	return plantedGame{Want: want, Workload: game.Workload{
		Name: name, Players: 1, InputSize: game.PadSize,
		New: func(game.Setup) (game.Game, error) {
			roundsPerNanosecond() // or it would be a first-time cost
			w := new(world)
			s := game.Spec{Step: func(f *game.Frame) { w.advance(f, passCost) }, Save: w.save, Load: w.load}
			change(w, &s)
			return game.New(s)
		},
	}}
}

// addFault adds a fault to every pass of one frame.
func addFault(frame int, s *game.Spec, fault func()) {
	step := s.Step
	s.Step = func(f *game.Frame) {
		step(f)
		if f.Number() == frame {
			fault()
		}
	}
}

// plantedInputs returns a frame's input in every planted game.
func plantedInputs(frame int) []byte {
	pad := game.Pad{Buttons: []game.Buttons{0, game.L, game.R | game.Y}[frame/10%3]}
	if frame == superFrame {
		pad.Buttons = superButtons
	}
	input := pad.Bytes()
	return input[:]
}

// faultyGames returns the games with faults.
func faultyGames() []plantedGame { return append(codeFaults(), otherFaults()...) }

// cleanGames returns games without a fault, at about 60% of the budget: one on a
// single thread and one of tasks.
func cleanGames() []plantedGame {
	const pass = 1250 * time.Microsecond
	return []plantedGame{
		plant("clean", func(w *world, s *game.Spec) { s.Step = func(f *game.Frame) { w.advance(f, pass) } }),
		plant("clean-tasks", func(w *world, s *game.Spec) {
			s.Tasks = []game.Task{
				{Name: "left", Run: func(f *game.Frame) { w.advance(f, pass) }},
				{Name: "right", Run: func(*game.Frame) { spend(pass) }},
			}
		}),
	}
}

// allWorkloads returns all the games, faulty and clean.
func allWorkloads() (workloads []game.Workload) {
	for _, g := range append(faultyGames(), cleanGames()...) {
		workloads = append(workloads, g.Workload)
	}
	return workloads
}

// Package planted holds small games, each with a known fault, against which
// super-pause is scored and tested.
package planted

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// Ticks is how long a planted game should run, at depth 7 and 16.6 ms.
const Ticks = 72

// Game is a workload and the incidents that it should give.
type Game struct {
	game.Workload
	Want []Answer
	// Trend says that its tick time should be seen to grow.
	Trend bool
}

// Answer is one expected incident. A Frame of NoFrame expects none.
type Answer struct {
	Frame    int
	Cause    result.Cause
	Function string // without its package
}

// NoFrame is the Frame of an incident that no one frame is to blame for.
const NoFrame = -1

// spend computes for about d. Ordinary work and most faults both call it, as
// they call a maths library in a real game, so it is never the answer.
//
//go:noinline
func spend(d time.Duration) { churn(rounds(d)) }

func churn(rounds int) {
	x := uint64(rounds) | 1
	for range rounds {
		x = mix(x)
	}
	keep(x)
}

// mix is latency-bound, so its cost holds still on a shared machine.
func mix(x uint64) uint64 { return (x ^ x>>29) * 0x9e3779b97f4a7c15 }

//go:noinline
func keep(uint64) {}

func rounds(d time.Duration) int { return int(float64(d) * roundsPerNanosecond()) }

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
	ordinary = 250 * time.Microsecond // a pass
	heavy    = 25 * time.Millisecond
	faulty   = 40 // the frame of most faults
)

// plant makes a game from a function that changes a faultless one.
func plant(name string, change func(w *world, s *game.Spec), want ...Answer) Game {
	return Game{Want: want, Workload: game.Workload{
		Name: name, Players: 1, InputSize: game.PadSize,
		New: func(game.Setup) (game.Game, error) {
			roundsPerNanosecond() // or it would be a first-time cost
			w := new(world)
			s := game.Spec{Step: func(f *game.Frame) { w.advance(f, ordinary) }, Save: w.save, Load: w.load}
			change(w, &s)
			return game.New(s)
		},
	}}
}

// at adds a fault to every pass of one frame.
func at(frame int, s *game.Spec, fault func()) {
	step := s.Step
	s.Step = func(f *game.Frame) {
		if step(f); f.Number() == frame {
			fault()
		}
	}
}

// Games returns the games with faults.
func Games() []Game { return append(codeFaults(), otherFaults()...) }

// Clean returns games without a fault, at about 60% of the budget: one on a
// single thread and one of tasks.
func Clean() []Game {
	const pass = 1250 * time.Microsecond
	return []Game{
		plant("clean", func(w *world, s *game.Spec) { s.Step = func(f *game.Frame) { w.advance(f, pass) } }),
		plant("clean-tasks", func(w *world, s *game.Spec) {
			s.Tasks = []game.Task{
				{Name: "left", Run: func(f *game.Frame) { w.advance(f, pass) }},
				{Name: "right", Run: func(*game.Frame) { spend(pass) }},
			}
		}),
	}
}

// Workloads returns all the games, faulty and clean.
func Workloads() (workloads []game.Workload) {
	for _, g := range append(Games(), Clean()...) {
		workloads = append(workloads, g.Workload)
	}
	return workloads
}

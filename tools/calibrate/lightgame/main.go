// Command lightgame is the game that the gate is calibrated on: four systems
// of about equal cost over 16 KiB of state. Building it with
//
//	-ldflags "-X main.extra=5"
//
// makes collide do as much more of its usual work as adds 5% to a tick.
package main

import (
	"encoding/binary"
	"strconv"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

var extra = "0" // percent

const (
	bodies = 2048
	// visits is how many bodies each system updates in a frame.
	visits  = 7500
	systems = 4
)

type world struct {
	state   [bodies * 8]byte
	collide int // its visits
}

func (w *world) body(i int) []byte { return w.state[i%bodies*8:] }

// Each system carries a value from body to body, so it is latency-bound, and
// its cost is in proportion to its visits.

//go:noinline
func integrate(w *world, x uint64) uint64 {
	for i := range visits {
		x = (x ^ x>>31 + binary.LittleEndian.Uint64(w.body(i))) * 0x9e3779b97f4a7c15
		binary.LittleEndian.PutUint64(w.body(i), x)
	}
	return x
}

// collide keeps nothing, so that builds with more of it do the same gameplay.
//
//go:noinline
func collide(w *world, x uint64) uint64 {
	for i := range w.collide {
		x = (x ^ x>>29 + binary.LittleEndian.Uint64(w.body(i*7))) * 0xbf58476d1ce4e5b9
	}
	return x
}

//go:noinline
func animate(w *world, x uint64) uint64 {
	for i := range visits {
		x = (x ^ x>>27 + binary.LittleEndian.Uint64(w.body(i*3))) * 0x94d049bb133111eb
	}
	return x
}

//go:noinline
func think(w *world, x uint64) uint64 {
	for i := range visits {
		x = (x ^ x>>33 + binary.LittleEndian.Uint64(w.body(i*5))) * 0xff51afd7ed558ccd
	}
	return x
}

func (w *world) Step(f *game.Frame) {
	x := integrate(w, uint64(f.Pad(0).Buttons)<<16|uint64(f.Pad(1).Buttons)+1)
	collide(w, x)
	binary.LittleEndian.PutUint64(w.body(0), think(w, animate(w, x)))
}

func (w *world) Save(dst []byte) []byte { return append(dst, w.state[:]...) }
func (w *world) Load(src []byte) error  { copy(w.state[:], src); return nil }

func main() {
	rbbench.Main(game.Workload{Name: "light", Players: 2, InputSize: game.PadSize, New: func(game.Setup) (game.Game, error) {
		percent, err := strconv.Atoi(extra)
		return &world{collide: visits + visits*systems*percent/100}, err
	}})
}

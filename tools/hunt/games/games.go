// Package games holds small games that each hide one spike behind some play, to
// score how well rbbench hunt and rbbench soak find it. Each state also has a
// clock, a generator and drifting scenery, which lead nowhere.
package games

import (
	"fmt"
	"unsafe"

	"github.com/rbbench/rbbench/game"
)

// Entry is a game and its answer.
type Entry struct {
	game.Workload
	// Planted is the function that holds the spike.
	Planted string
}

// Suite is the games that were known while the search was being written.
var Suite = []Entry{duelEntry, mazeEntry, minesEntry, vaultEntry, menuEntry, farmEntry, rallyEntry, siegeEntry}

// Fresh is the games that were written after the last change to the search.
var Fresh = []Entry{blocksEntry, anglerEntry, traderEntry}

// A round is one turn of a loop that waits for its own last result, so its time
// hardly depends on the machine's load. It takes about 2 ns.
//
// Each planted function has that loop in its own body: a profile would blame a
// shared helper, even an inlined one.
const (
	microsecond = 500 // rounds
	millisecond = 1000 * microsecond
	multiplier  = 0x9e3779b97f4a7c15
)

// load stands in for the work that these games leave out. It is not saved.
type load struct {
	result uint64 // keeps the loops from being optimised away
	spikes int    // how often the planted cost was paid
	dry    bool   // set by tests, which count the spikes and skip the work
}

// spike counts a spike, and returns how many rounds to spend on it.
func (l *load) spike(rounds int) int {
	l.spikes++
	if l.dry {
		return 0
	}
	return rounds
}

// animate is the cost of an ordinary frame.
//
//go:noinline
func (l *load) animate(rounds int) {
	if l.dry {
		return
	}
	x := l.result
	for range rounds {
		x = (x^x>>29)*multiplier + 1
	}
	l.result = x
}

func (l *load) work() *load { return l }

// plain saves and loads a state that has no pointers and no padding.
type plain[State any] struct {
	load
	s State
}

func (p *plain[State]) Save(dst []byte) []byte { return append(dst, bytesOf(&p.s)...) }
func (p *plain[State]) Load(src []byte) error  { return restore(&p.s, src) }

func bytesOf[T any](v *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v))
}

func restore[T any](v *T, src []byte) error {
	dst := bytesOf(v)
	if len(src) != len(dst) {
		return fmt.Errorf("the snapshot has %d bytes: want %d", len(src), len(dst))
	}
	copy(dst, src)
	return nil
}

// dice is a random generator.
type dice uint64

// roll returns a number from 0 to n-1.
func (d *dice) roll(n int) int {
	*d = *d*6364136223846793005 + 1442695040888963407
	return int(uint64(*d) >> 32 * uint64(n) >> 32)
}

type number interface {
	uint8 | int16 | int32 | float32 | float64
}

// drift moves scenery along, each piece at its own speed, with a gust for one of
// them. A piece that passes the edge comes back at a random place.
func drift[T number](scenery []T, speed, edge T, d *dice) {
	scenery[d.roll(len(scenery))] += speed
	for i := range scenery {
		scenery[i] += speed * T(1+i%3)
		if scenery[i] >= edge {
			scenery[i] = T(d.roll(int(edge) / 2))
		}
	}
}

// pressed returns the buttons that have just gone down, and notes which are held.
func pressed[T ~uint8 | ~uint16](held *T, now T) T {
	down := now &^ *held
	*held = now
	return down
}

// lean is -1, 0 or 1 for a stick, outside its dead zone.
func lean(stick int8) int32 { return max(-1, min(1, int32(stick)/40)) }

func near[T int16 | int32 | float64](a, b, reach T) bool { return max(a-b, b-a) <= reach }

// buttons describes buttons that lie in the first byte, from its lowest bit.
func buttons(names ...string) []game.Control {
	controls := make([]game.Control, len(names))
	for bit, name := range names {
		controls[bit] = game.Control{Name: name, Kind: game.Button, Bit: bit}
	}
	return controls
}

// Package siege is a game with three spikes in one step and no zones, and a maker of
// its clips.
package siege

import (
	"encoding/binary"
	"errors"

	"github.com/rbbench/rbbench/game"
)

// Event is what the first byte of player 1's input sets off.
type Event byte

// The events. Stall costs only the player's machine anything.
const (
	Explosion Event = iota + 1
	Path
	Wave
	Stall
	Panic
)

const (
	// usualRounds take some 20 µs, and spikeRounds some 20 ms.
	usualRounds, spikeRounds = 10_000, 10_000_000
	players, inputSize       = 2, 2
)

// Workload has its spikes unless the parameter "fixed" is "yes".
var Workload = game.Workload{
	Name: "siege", Description: "has three spikes", Players: players, InputSize: inputSize,
	Params: []game.Param{{Name: "fixed", Description: "leaves the spikes out", Default: "no", Choices: []string{"no", "yes"}}},
	New:    func(s game.Setup) (game.Game, error) { return &siege{fixed: s.Get("fixed") == "yes"}, nil },
}

type siege struct {
	sum   uint64
	fixed bool
	spent uint64 // keeps the work from being optimized away
}

func (s *siege) Step(f *game.Frame) {
	input := f.Input(0)
	s.sum = s.sum*31 + uint64(f.Input(1)[0])
	for range usualRounds {
		s.spent = (s.spent ^ s.spent>>29 + 1) * 0x9e3779b97f4a7c15
	}
	if s.fixed {
		return
	}
	if Event(input[0]) == Explosion {
		s.explode(int(input[1]))
	}
	if Event(input[0]) == Path {
		s.findPath()
	}
	if Event(input[0]) == Wave {
		s.spawnWave()
	}
	if Event(input[0]) == Panic {
		panic("planted panic")
	}
}

// explode shares its time between two functions, by a percentage.
func (s *siege) explode(debris int) {
	s.throwDebris(spikeRounds / 100 * debris)
	s.spreadFire(spikeRounds / 100 * (100 - debris))
}

func (s *siege) throwDebris(pieces int) {
	for range pieces {
		s.spent = (s.spent ^ s.spent>>27 + 2) * 0x9e3779b97f4a7c15
	}
}

func (s *siege) spreadFire(cells int) {
	for range cells {
		s.spent = (s.spent ^ s.spent>>28 + 3) * 0x9e3779b97f4a7c15
	}
}

func (s *siege) findPath() {
	for range spikeRounds {
		s.spent = (s.spent ^ s.spent>>30 + 4) * 0x9e3779b97f4a7c15
	}
}

func (s *siege) spawnWave() {
	for range spikeRounds {
		s.spent = (s.spent ^ s.spent>>31 + 5) * 0x9e3779b97f4a7c15
	}
}

func (s *siege) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, s.sum) }

func (s *siege) Load(src []byte) error {
	if len(src) != 8 {
		return errors.New("the state is not 8 bytes")
	}
	s.sum = binary.LittleEndian.Uint64(src)
	return nil
}

package main

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/rbbench/rbbench/game"
)

const (
	players = 2
	side    = 96 // of the map, in cells
	// suddenDeath is the frame, ten minutes in, on which the sea breaks in.
	suddenDeath = 10 * 60 * 60
)

// command is one player's input: the mouse.
type command struct {
	X, Y float32 // in cells
	Dig  bool
}

const commandSize = 9

var controls = []game.Control{
	{Name: "x", Kind: game.Range, Byte: 0, Type: game.Float32, Max: side - 1},
	{Name: "y", Kind: game.Range, Byte: 4, Type: game.Float32, Max: side - 1},
	{Name: "dig", Kind: game.Button, Byte: 8},
}

type digger struct {
	X, Y float32
	Gold int32
}

// world is plain data, so saving it is little more than a copy.
type world struct {
	Diggers [players]digger
	depth   [side * side]uint8 // how far each cell has been dug
	water   [side * side]uint8
}

func (w *world) Step(f *game.Frame) {
	for i := range w.Diggers {
		input := f.Input(i)
		float := func(at int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(input[at:])) }
		w.work(&w.Diggers[i], command{float(0), float(4), input[8] != 0})
	}
	if f.Number() == suddenDeath {
		w.floodTunnels()
	}
}

func (w *world) work(d *digger, c command) {
	const speed = 0.25
	d.X += min(max(c.X-d.X, -speed), speed)
	d.Y += min(max(c.Y-d.Y, -speed), speed)
	if cell := int(d.Y)*side + int(d.X); c.Dig && w.depth[cell] < math.MaxUint8 {
		w.depth[cell]++
		d.Gold += int32(cell % 3)
	}
}

// floodTunnels is the spike: it sweeps the whole map for each cell that the water
// could travel, where a queue would visit each cell once.
func (w *world) floodTunnels() {
	for x := range side {
		w.water[x] = 1
	}
	for range side * side {
		for cell := len(w.water) - 2; cell >= side; cell-- {
			if w.water[cell-side]|w.water[cell-1]|w.water[cell+1] != 0 {
				w.water[cell] = min(w.depth[cell], 1)
			}
		}
	}
}

func (w *world) Save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, &w.Diggers) // fails only for types without a fixed size
	return append(append(dst, w.depth[:]...), w.water[:]...)
}

func (w *world) Load(src []byte) error {
	if want := binary.Size(&w.Diggers) + len(w.depth) + len(w.water); len(src) != want {
		return fmt.Errorf("the state has %d bytes, and this build's has %d", len(src), want)
	}
	n, err := binary.Decode(src, binary.LittleEndian, &w.Diggers)
	n += copy(w.depth[:], src[n:])
	copy(w.water[:], src[n:])
	return err
}

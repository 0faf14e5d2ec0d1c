package controls

import (
	"math/bits"

	"github.com/rbbench/rbbench/game"
)

// Pad is the layout of the built-in pad, for its names. Without a description, its made-up
// play is plan.Seeded's.
var Pad, _ = New(padControls, game.PadSize) // a test checks them

var padControls = []game.Control{
	padButton("A", game.A), padButton("B", game.B), padButton("X", game.X), padButton("Y", game.Y),
	padButton("L", game.L), padButton("R", game.R), padButton("Z", game.Z), padButton("Start", game.Start),
	padButton("Left", game.Left), padButton("Right", game.Right), padButton("Up", game.Up), padButton("Down", game.Down),
	{Name: "StickX", Kind: game.Axis, Byte: 2}, {Name: "StickY", Kind: game.Axis, Byte: 3},
	{Name: "CStickX", Kind: game.Axis, Byte: 4}, {Name: "CStickY", Kind: game.Axis, Byte: 5},
	{Name: "Trigger", Kind: game.Axis, Byte: 6, Type: game.Uint8},
}

func padButton(name string, b game.Buttons) game.Control {
	bit := bits.TrailingZeros16(uint16(b))
	return game.Control{Name: name, Kind: game.Button, Byte: bit / 8, Bit: bit % 8, Menu: b == game.Start}
}

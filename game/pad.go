package game

import "encoding/binary"

// PadSize is the InputSize of a game that reads the built-in pad.
const PadSize = 8

// Buttons is a set of pad buttons. The bits are Slippi's.
type Buttons uint16

// The buttons of the built-in pad.
const (
	Left  Buttons = 0x0001
	Right Buttons = 0x0002
	Down  Buttons = 0x0004
	Up    Buttons = 0x0008
	Z     Buttons = 0x0010
	R     Buttons = 0x0020
	L     Buttons = 0x0040
	A     Buttons = 0x0100
	B     Buttons = 0x0200
	X     Buttons = 0x0400
	Y     Buttons = 0x0800
	Start Buttons = 0x1000
)

// Pad is the built-in input layout, which seeded inputs and Slippi recordings
// use: buttons (little-endian), stick, C-stick, trigger and a spare byte.
type Pad struct {
	Buttons          Buttons
	StickX, StickY   int8 // right and up are positive
	CStickX, CStickY int8
	Trigger          uint8
}

// Pad reads a player's input as the built-in pad. Missing bytes read as zero.
func (f *Frame) Pad(player int) Pad {
	var b [PadSize]byte
	copy(b[:], f.Input(player))
	return Pad{Buttons(binary.LittleEndian.Uint16(b[:])), int8(b[2]), int8(b[3]), int8(b[4]), int8(b[5]), b[6]}
}

// Bytes returns the pad as an input.
func (p Pad) Bytes() [PadSize]byte {
	return [PadSize]byte{byte(p.Buttons), byte(p.Buttons >> 8), byte(p.StickX), byte(p.StickY), byte(p.CStickX), byte(p.CStickY), p.Trigger}
}

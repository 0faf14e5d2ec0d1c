package libretro

import (
	"math"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

const (
	maxPorts = 8

	deviceJoypad = 1
	deviceAnalog = 5

	retroButtons = 16
	joypadMask   = 256 // the id that asks for all buttons at once

	// tiltAsDPad is how far a stick leans before it also presses the d-pad.
	tiltAsDPad = 48
)

// The RetroPad's buttons, by id.
const (
	retroB = iota
	retroY
	retroSelect
	retroStart
	retroUp
	retroDown
	retroLeft
	retroRight
	retroA
	retroX
	retroL
	retroR
	retroL2
	retroR2
)

// The analog device's indexes.
const (
	leftStick = iota
	rightStick
	analogButtons
	analogIndexes
)

var padButtons = [...]game.Buttons{
	retroB: game.B, retroY: game.Y, retroSelect: game.Z, retroStart: game.Start,
	retroUp: game.Up, retroDown: game.Down, retroLeft: game.Left, retroRight: game.Right,
	retroA: game.A, retroX: game.X, retroL: game.L, retroR: game.R,
}

// retroPad holds the answer to every question about one port.
type retroPad struct {
	buttons uint16
	analog  [analogIndexes][retroButtons]int16
}

// set holds p, less the RetroPad buttons whose bits are in unused.
func (r *retroPad) set(p game.Pad, unused uint16) {
	held := p.Buttons | asDPad(p.Buttons, p.StickX, game.Left, game.Right) | asDPad(p.Buttons, p.StickY, game.Down, game.Up)
	*r = retroPad{}
	for id, button := range padButtons {
		if held&button != 0 && unused>>id&1 == 0 {
			r.buttons |= 1 << id
			r.analog[analogButtons][id] = math.MaxInt16
		}
	}
	if unused>>retroR2&1 != 0 {
		p.Trigger = 0
	}
	if p.Trigger > math.MaxUint8/2 {
		r.buttons |= 1 << retroR2
	}
	r.analog[analogButtons][retroR2] = int16(int(p.Trigger) * math.MaxInt16 / math.MaxUint8)
	// libretro's Y axis points down.
	r.analog[leftStick][0], r.analog[leftStick][1] = axis(p.StickX), -axis(p.StickY)
	r.analog[rightStick][0], r.analog[rightStick][1] = axis(p.CStickX), -axis(p.CStickY)
}

// asDPad lets a stick steer games that have only a d-pad. The d-pad wins,
// since opposite directions at once break many of them.
func asDPad(held game.Buttons, tilt int8, negative, positive game.Buttons) game.Buttons {
	switch {
	case held&(negative|positive) != 0:
		return 0
	case tilt <= -tiltAsDPad:
		return negative
	case tilt >= tiltAsDPad:
		return positive
	}
	return 0
}

func axis(tilt int8) int16 {
	return int16(int(max(tilt, -math.MaxInt8)) * math.MaxInt16 / math.MaxInt8)
}

func (r *retroPad) read(device, index, id uint32) int16 {
	device &= 0xff // the rest is a subclass
	switch {
	case device == deviceJoypad && id == joypadMask:
		return int16(r.buttons)
	case device == deviceJoypad && id < retroButtons:
		return int16(r.buttons >> id & 1)
	case device == deviceAnalog && index < analogIndexes && id < retroButtons:
		return r.analog[index][id]
	}
	return 0
}

// inputDescriptor is struct retro_input_descriptor.
type inputDescriptor struct {
	port, device, index, id uint32
	label                   uintptr
}

// turboButtons finds a core's autofire buttons in a list that ends at an empty
// label. They are no part of the console, and their timer is often no part of
// the savestate.
func turboButtons(d *inputDescriptor) (turbo [maxPorts]uint16) {
	for ; d.label != 0; d = (*inputDescriptor)(unsafe.Add(unsafe.Pointer(d), unsafe.Sizeof(*d))) {
		if d.port < maxPorts && d.device == deviceJoypad && strings.Contains(strings.ToLower(dl.View(d.label)), "turbo") {
			turbo[d.port] |= 1 << d.id
		}
	}
	return turbo
}

package main

import (
	"encoding/binary"
	"math/rand/v2"
)

// The line to the other player, in ticks.
const (
	delay  = 3
	jitter = 4
	// window is the most frames that are ever predicted.
	window = delay + jitter
)

// hand stands in for a person with a mouse.
type hand struct {
	random *rand.Rand
	held   command
}

func (h *hand) input() []byte {
	const framesPerMove = 40
	if h.random.IntN(framesPerMove) == 0 {
		h.held = command{h.random.Float32() * (side - 1), h.random.Float32() * (side - 1), h.random.IntN(3) > 0}
	}
	input, _ := binary.Append(nil, binary.LittleEndian, h.held) // its size is fixed
	return input
}

// line brings the other player's inputs late, in order.
type line struct {
	remote  hand
	packets []packet
}

type packet struct {
	arrives int
	input   []byte
}

// receive is called once a tick, and returns the inputs that have arrived since.
func (l *line) receive(tick int) (inputs [][]byte) {
	l.packets = append(l.packets, packet{tick + delay + l.remote.random.IntN(jitter), l.remote.input()})
	for len(l.packets) > 0 && l.packets[0].arrives <= tick {
		inputs, l.packets = append(inputs, l.packets[0].input), l.packets[1:]
	}
	return inputs
}

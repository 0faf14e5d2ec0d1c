package replay

import (
	"fmt"
	"math"
)

const (
	maxFileSize   = 512 << 20
	maxInputBytes = 512 << 20 // of all passes together
	maxPasses     = 10_000_000
	maxPlayers    = 64
	maxInputSize  = 1024

	maxFrameNumber = math.MaxInt32
)

// frameOrder enforces the order of a recording's frames, for readers and the
// writer alike. It works in the file's own numbers.
type frameOrder struct {
	first, previous int64
	passes          int
}

// orderError is the error for a frame that cannot follow those before it.
type orderError struct{ error }

func (o *frameOrder) advance(frame int64) error {
	switch {
	case frame < -maxFrameNumber || frame > maxFrameNumber:
		return orderError{fmt.Errorf("frame %d is out of range: want a frame counter within ±%d, not a time or an id", frame, maxFrameNumber)}
	case o.passes == 0:
		o.first = frame
	case frame < o.first:
		return orderError{fmt.Errorf("frame %d is before the first frame, %d: keep the passes in the order they ran, and start at a frame that no rollback goes behind", frame, o.first)}
	case frame > o.previous+1:
		return orderError{fmt.Errorf("frame %d follows frame %d: want frame %d or a rollback; record every pass, resimulated ones too", frame, o.previous, o.previous+1)}
	}
	o.previous = frame
	o.passes++
	return nil
}

// builder collects passes, with all their inputs in one array.
type builder struct {
	Recording
	order  frameOrder
	inputs []byte
}

func (b *builder) stride() int { return b.Players * b.InputSize }

// addPass adds a pass and returns its inputs, zeroed. They stay valid until the
// next call.
func (b *builder) addPass(frame int64) ([]byte, error) {
	if len(b.Passes) == maxPasses {
		return nil, fmt.Errorf("more than %d passes: split the recording", maxPasses)
	}
	start := len(b.inputs)
	if start+b.stride() > maxInputBytes {
		return nil, fmt.Errorf("more than %d MiB of inputs: split the recording", maxInputBytes>>20)
	}
	if err := b.order.advance(frame); err != nil {
		return nil, err
	}
	b.Passes = append(b.Passes, Pass{Frame: int(frame - b.order.first)})
	b.inputs = append(b.inputs, make([]byte, b.stride())...)
	return b.inputs[start:], nil
}

func (b *builder) last() *Pass { return &b.Passes[len(b.Passes)-1] }

// confirm sets the last pass's confirmed frame, given in the file's numbers.
func (b *builder) confirm(frame int64) {
	p := b.last()
	p.Confirmed, p.HasConfirmed = int(min(max(frame-b.order.first, -1), maxFrameNumber)), true
}

func (b *builder) finish() *Recording {
	r := b.Recording
	r.FirstFrame = int(b.order.first)
	stride := b.stride()
	for i := range r.Passes {
		r.Passes[i].Inputs = b.inputs[i*stride : (i+1)*stride : (i+1)*stride]
	}
	return &r
}

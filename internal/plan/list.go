package plan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/rbbench/rbbench/internal/plan/wire"
)

// Limits on a list. They are far above real use, and bound the memory that a
// damaged file can ask for.
const (
	MaxTicks     = 10_000_000
	MaxDepth     = 600
	MaxPlayers   = 1024
	MaxInputSize = 4096
	MaxBytes     = 2 << 30
)

// The encoded form is the magic, five little-endian 32-bit words (version,
// players, input size, ticks, window), then the plans as varints. It is both
// what a result packs and what another build is handed, so it is versioned.
const (
	magic      = "rbplans\n"
	version    = 1
	headerSize = len(magic) + 5*4

	flagNew  = 1
	flagSave = 2
)

// List is a run's plans, one for each tick, and then the final plan, which is
// untimed and confirms every frame. It stays encoded, so that the measured process can map
// it and keep it off the game's heap.
type List struct {
	Players, InputSize int
	Ticks              int
	Window             int // snapshots that must be held at once
	data               []byte
}

// Bytes returns the encoded list.
func (l *List) Bytes() []byte { return l.data }

// Deepest returns the most frames that a tick resimulates.
func (l *List) Deepest() (depth int) {
	for c := l.Cursor(); c.Tick < l.Ticks; {
		depth = max(depth, len(c.Next().Passes)-1)
	}
	return depth
}

// LastInputs returns the inputs of a frame's last pass, or nil if it has none.
func (l *List) LastInputs(frame int) (inputs []byte) {
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		for _, pass := range c.Next().Passes {
			if pass.Frame == frame {
				inputs = pass.Inputs
			}
		}
	}
	return inputs
}

// Builder encodes plans.
type Builder struct {
	list   List
	newest int // the latest snapshot so far
	// loaded holds, for snapshots loaded since they were saved, the place of
	// the Keep flag in the last plan that loaded them.
	loaded map[int]int
}

// NewBuilder starts an empty list.
func NewBuilder(players, inputSize int) *Builder {
	return &Builder{
		list:   List{Players: players, InputSize: inputSize, Window: 2, data: make([]byte, headerSize)},
		loaded: map[int]int{},
	}
}

// Add appends a tick.
func (b *Builder) Add(p *Plan) {
	b.encode(p)
	b.list.Ticks++
}

func (b *Builder) encode(p *Plan) {
	l := &b.list
	if p.Restore != NoRestore {
		if keep, again := b.loaded[p.Restore]; again {
			l.data[keep] = 1
		}
		b.loaded[p.Restore] = len(l.data)
		delete(b.loaded, p.Restore-MaxDepth-1) // out of every window
	}
	l.data = wire.Append(append(l.data, 0), p.Restore, p.ConfirmFrom, p.ConfirmTo, len(p.Passes))
	for _, pass := range p.Passes {
		var flags byte
		if pass.New {
			flags |= flagNew
		}
		if pass.Save {
			flags |= flagSave
			b.newest = max(b.newest, pass.Frame+1)
			delete(b.loaded, pass.Frame+1)
		}
		l.data = append(append(wire.Append(l.data, pass.Frame), flags), pass.Inputs...)
	}
	if p.Restore != NoRestore {
		// The loaded snapshot outlives the tick, so that the tick can loop.
		l.Window = max(l.Window, b.newest-p.Restore+1)
	}
}

// Finish appends the final plan and returns the list.
func (b *Builder) Finish(final *Plan) *List {
	b.encode(final)
	l := &b.list
	header := append(l.data[:0], magic...)
	for _, word := range []int{version, l.Players, l.InputSize, l.Ticks, l.Window} {
		header = binary.LittleEndian.AppendUint32(header, uint32(word))
	}
	return l
}

var errDamaged = errors.New("the plans are damaged: copy the whole folder again, or repeat the run")

// Parse checks an encoded list and returns a view of it.
func Parse(data []byte) (*List, error) {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errDamaged
	}
	word := func(i int) int { return int(binary.LittleEndian.Uint32(data[len(magic)+4*i:])) }
	if v := word(0); v > version {
		return nil, fmt.Errorf("the plans have format %d and this rbbench reads up to %d: upgrade it", v, version)
	}
	l := &List{Players: word(1), InputSize: word(2), Ticks: word(3), Window: word(4), data: data}
	if word(0) < 1 || l.Players > MaxPlayers || l.InputSize > MaxInputSize || l.Ticks > MaxTicks || l.Window < 2 || l.Window > MaxDepth+2 {
		return nil, errDamaged
	}
	c, newest := l.Cursor(), 0
	for range l.Ticks + 1 {
		p := c.Next()
		bad := c.in.Bad || p.Restore < NoRestore || p.Restore > newest ||
			p.ConfirmFrom < 0 || p.ConfirmFrom > p.ConfirmTo || p.ConfirmTo > MaxTicks
		for _, pass := range p.Passes {
			bad = bad || pass.Frame < 0 || pass.Frame >= MaxTicks
			if pass.Save {
				newest = max(newest, pass.Frame+1)
			}
		}
		// A snapshot outside the window would silently load another one.
		if bad || p.Restore != NoRestore && newest-p.Restore >= l.Window {
			return nil, errDamaged
		}
	}
	if len(c.in.Data) > 0 {
		return nil, errDamaged
	}
	return l, nil
}

// Cursor reads a list in order, without allocating.
type Cursor struct {
	Tick  int // of the plan that Next returns
	width int
	in    wire.Reader
	plan  Plan
}

// Cursor returns a cursor at tick 0.
func (l *List) Cursor() *Cursor {
	return &Cursor{
		width: l.Players * l.InputSize,
		in:    wire.Reader{Data: l.data[headerSize:]},
		plan:  Plan{Passes: make([]Pass, 0, l.Window)},
	}
}

// Next returns the next plan, which is valid until the following call.
func (c *Cursor) Next() *Plan {
	c.Tick++
	p, in := &c.plan, &c.in
	p.Keep = c.flags() != 0
	p.Restore, p.ConfirmFrom, p.ConfirmTo = int(in.Int()), int(in.Int()), int(in.Int())
	p.Passes = p.Passes[:0]
	passes := in.Count()
	if passes > MaxDepth+1 {
		in.Bad, passes = true, 0
	}
	for range passes {
		frame, flags := int(in.Int()), c.flags()
		p.Passes = append(p.Passes, Pass{frame, in.Bytes(c.width), flags&flagNew != 0, flags&flagSave != 0})
	}
	return p
}

func (c *Cursor) flags() byte {
	if b := c.in.Bytes(1); b != nil {
		return b[0]
	}
	return 0
}

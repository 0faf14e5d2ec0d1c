package search

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// move is a way to make a trial's inputs.
type move string

const (
	moveHold    move = "hold"     // one gesture, or none, or the last one
	moveTaps    move = "taps"     // one gesture after another, of a few controls
	moveRhythm  move = "rhythm"   // the same few, over and over
	moveRepeat  move = "repeat"   // what led here, perhaps with one control changed
	moveRedo    move = "redo"     // the same, in place of the first time
	movePress   move = "press on" // a trial that was getting somewhere, once more
	moveBorrow  move = "borrow"   // what led to something new elsewhere
	moveSplice  move = "splice"   // a piece of a recording, or of a bot's play
	moveCross   move = "cross"    // a match from the start, with each player's part from another
	moveRandom  move = "random"   // a soak's match, from the start
	moveResumed move = "resumed"  // a piece of an earlier hunt's archive
)

// moves has each as many times as it is to be likely.
var moves = []move{moveHold, moveHold, moveHold, moveTaps, moveTaps, moveTaps, moveTaps, moveRhythm, moveRhythm, moveRepeat, moveRepeat, moveRepeat, moveBorrow, moveSplice}

// hands make up the inputs of trials.
type hands struct {
	cadence
	random *rand.Rand
	layout *controls.Layout // nil if only the inputs in recorded are known to be legal
	rest   []byte
	free   bool // of the cadence
	// recorded is real play, and helped the latest inputs that led to something new.
	recorded []plan.Inputs
	helped   [][]byte
	// credit is as a guide's, for them all. favoured is that of the guide at hand, or nil.
	// keys is the same for the trials that changed something for the first time.
	credit, favoured, keys []float32
}

const (
	mostHelped = 64
	// A trial with room for more presses than longTrial is likelier to be a repeat: made-up play
	// seldom keeps to the point for so long.
	longTrial = 6
)

func newHands(o Options, random *rand.Rand) *hands {
	h := &hands{random: random, layout: layoutOf(o), rest: o.Shape.Rest(), free: o.Superhuman, recorded: o.Recorded}
	h.cadence = newCadence(o.Shape, h.layout, o.Rate)
	return h
}

// layoutOf returns the game's own, or else as much of the built-in pad as its input holds.
func layoutOf(o Options) *controls.Layout {
	size := o.Shape.Size
	switch {
	case o.Shape.Controls != nil:
		return o.Shape.Controls
	case len(o.Recorded) > 0 && (o.OnlyRecorded || size != game.PadSize):
		return nil
	case size == game.PadSize:
		return controls.Pad
	}
	const buttonBytes = 2
	var guessed []game.Control
	for bit := range 8 * min(size, buttonBytes) {
		guessed = append(guessed, game.Control{Name: string(rune('a' + bit)), Kind: game.Button, Byte: bit / 8, Bit: bit % 8})
	}
	for _, f := range controls.Pad.Fields {
		if f.Byte >= buttonBytes && f.Byte < size {
			guessed = append(guessed, f.Control)
		}
	}
	layout, _ := controls.New(guessed, size) // a test checks every size
	return layout
}

func (h *hands) width() int { return h.players * h.size }

func (h *hands) oneIn(n int) bool { return h.random.IntN(n) == 0 }

// between includes both ends.
func (h *hands) between(least, most int) int { return least + h.random.IntN(max(0, most-least)+1) }

func (h *hands) noteHelp(inputs []byte) {
	if len(h.helped) < mostHelped {
		h.helped = append(h.helped, inputs)
	} else {
		h.helped[h.random.IntN(mostHelped)] = inputs
	}
}

// makeUp returns so many frames of inputs to follow a node.
// way, if any, is how a trial went on from there before, and other supplies another node.
func (h *hands) makeUp(from *node, frames int, way []byte, other func() *node) ([]byte, move) {
	m := moves[h.random.IntN(len(moves))]
	if frames > longTrial*h.gap && h.oneIn(3) {
		m = moveRepeat
	}
	if m == moveRepeat && from.frames == 0 || m == moveBorrow && len(h.helped) == 0 || m == moveSplice && len(h.recorded) == 0 {
		m = moveTaps
	}
	if way != nil && !h.oneIn(4) {
		m = moveRedo
	}
	inputs, paces := make([]byte, frames*h.width()), h.paces(from)
	restrained := inputs
	switch m {
	case moveRepeat:
		h.repeat(inputs, from)
	case moveRedo:
		cycle(inputs, way)
		h.vary(inputs[h.random.IntN(min(len(way), len(inputs))/h.width())*h.width():])
	case moveBorrow:
		if n := other(); n.frames > 0 && h.oneIn(2) {
			cycle(inputs, n.tail(h.between(frames/2+1, frames), h.width()))
		} else {
			cycle(inputs, h.helped[h.random.IntN(len(h.helped))])
		}
	case moveSplice:
		in := h.recorded[h.random.IntN(len(h.recorded))]
		cycle(inputs, in.From(h.random.IntN(max(1, in.Frames()-frames))).Bytes())
		restrained = inputs[:min(frames, h.gap)*h.width()] // the rest is a person's own pace
	default:
		h.play(inputs, paces, m)
	}
	h.restrainAll(paces, restrained)
	return inputs, m
}

// again returns so many frames of a pattern, to follow a node.
func (h *hands) again(from *node, pattern []byte, frames int) []byte {
	inputs := make([]byte, frames*h.width())
	cycle(inputs, pattern)
	h.restrainAll(h.paces(from), inputs)
	return inputs
}

// paces returns each player's at a node.
func (h *hands) paces(at *node) []pace {
	paces, history := make([]pace, h.players), at.tail(h.gap+1, h.width())
	for player := range paces {
		if paces[player], _ = h.after(h.rest, history, player); h.free {
			paces[player].press, paces[player].move = 0, 0
		}
	}
	return paces
}

func (h *hands) restrainAll(paces []pace, inputs []byte) {
	for player := 0; player < h.players && !h.free; player++ {
		h.restrain(paces[player], inputs, player)
	}
}

func cycle(inputs, pattern []byte) {
	for at := 0; at < len(inputs); {
		at += copy(inputs[at:], pattern)
	}
}

// repeat plays again what led to a node.
func (h *hands) repeat(inputs []byte, from *node) {
	frames, most := len(from.inputs)/h.width(), len(inputs)/h.width()
	if frames < h.gap || !h.oneIn(3) {
		frames = h.between(max(h.gap, most/h.between(1, 8)), max(most, 2*h.gap))
	}
	cycle(inputs, from.tail(frames, h.width()))
	if !h.oneIn(3) {
		h.vary(inputs)
	}
}

// vary has the sticks, one control or one player left alone or held, in case that was in the way.
func (h *hands) vary(inputs []byte) {
	if h.layout == nil {
		return
	}
	if h.oneIn(3) { // the same presses, standing still
		for at := 0; at < len(inputs); at += h.size {
			for _, f := range h.layout.Fields {
				if f.Kind == game.Axis {
					f.Set(inputs[at:at+h.size], f.Rest())
				}
			}
		}
		return
	}
	player, f := h.random.IntN(h.players), h.fields()[0]
	whole, value := h.players > 1 && h.oneIn(4), f.Rest()
	if h.oneIn(3) {
		value = h.valueOf(f)
	} else if at := h.draw(h.shares(inputs)); at >= 0 {
		f = h.layout.Fields[at]
		value = f.Rest()
	}
	for at := player * h.size; at < len(inputs); at += h.width() {
		if whole {
			copy(inputs[at:], h.rest)
		} else {
			f.Set(inputs[at:at+h.size], value)
		}
	}
}

// play has one player make a move while the others keep still, or all make it alike, or each
// make one of its own.
func (h *hands) play(inputs []byte, paces []pace, m move) {
	const (
		alone = iota
		alike
		ways = 4 // the others are each for itself
	)
	way, leader := h.random.IntN(ways), h.random.IntN(h.players)
	if h.oneIn(ways) {
		way = alone
	}
	track := make([]byte, len(inputs)/h.players)
	for i := range h.players {
		player := (leader + i) % h.players
		p := paces[player]
		switch {
		case i > 0 && way == alike:
		case i > 0 && way == alone && h.oneIn(2):
			cycle(track, p.input)
		case i > 0 && way == alone:
			cycle(track, h.letGo(p.input))
		case way == alike:
			for _, other := range paces {
				p.press = max(p.press, other.press)
			}
			fallthrough
		default:
			h.track(track, p, m)
		}
		for frame := range len(track) / h.size {
			copy(inputs[frame*h.width()+player*h.size:], track[frame*h.size:][:h.size])
		}
	}
}

// track fills in one player's inputs.
func (h *hands) track(track []byte, p pace, m move) {
	// Something may be held throughout, as one walks while firing.
	few, base := h.fields(), h.letGo(p.input)
	switch h.random.IntN(5) {
	case 0:
		base = h.gesture(h.fields(), base)
	case 1, 2:
		base = p.input
	}
	if m == moveHold {
		if !h.oneIn(5) {
			base = h.gesture(few, base)
		}
		cycle(track, base)
		return
	}
	next := func() []byte { return h.beat(h.gesture(few, base), base) }
	if m == moveRhythm {
		var bar []byte
		for range h.between(1, 3) {
			bar = append(bar, next()...)
		}
		next = func() []byte { return bar }
	}
	at := copy(track, bytes.Repeat(base, p.press))
	for at < len(track) {
		at += copy(track[at:], next())
	}
}

// beat is a gesture, and the time until the next. Buttons are let go before that.
func (h *hands) beat(gesture, base []byte) []byte {
	least := h.gap
	if h.free {
		least = h.between(2, h.gap)
	}
	frames := least
	if h.oneIn(2) {
		frames = h.between(least, 2*least)
	} else if h.oneIn(4) {
		const longest = 9 // a second and a half, as to charge a shot
		frames = h.between(least, longest*least)
	}
	down := frames - 1
	if frames <= 2*least && !h.oneIn(4) {
		down = h.between(1, frames/2)
	}
	beat := bytes.Repeat(gesture, frames)
	for at := down * h.size; at < len(beat); at++ {
		i := at % h.size
		beat[at] = beat[at]&^h.buttons[i] | base[i]&h.buttons[i]
	}
	return beat
}

// gesture returns base with one or more of some controls worked.
func (h *hands) gesture(fields []controls.Field, base []byte) []byte {
	if h.layout == nil {
		in := h.recorded[h.random.IntN(len(h.recorded))]
		return in.Player(h.random.IntN(in.Frames()), h.random.IntN(h.players))
	}
	input := slices.Clone(base)
	for more := true; more; more = h.oneIn(3) {
		f := fields[h.random.IntN(len(fields))]
		if f.Kind == game.Axis && f.Get(base) != f.Rest() && h.oneIn(3) {
			f.Set(input, f.Rest())
		} else {
			f.Set(input, h.valueOf(f))
		}
	}
	return input
}

func (h *hands) valueOf(f controls.Field) float64 {
	anywhere := f.Min + h.random.Float64()*(f.Max-f.Min)
	switch {
	case f.Kind == game.Button:
		return 1
	case f.Kind == game.Choice:
		return f.Min + float64(h.random.IntN(int(f.Max-f.Min)+1))
	case f.Kind == game.Axis && h.oneIn(5), f.Kind == game.Range && !h.oneIn(5):
		return anywhere
	case h.oneIn(2) && f.Min != f.Rest() || f.Max == f.Rest():
		return f.Min
	}
	return f.Max
}

// letGo returns an input with no hand on it. A cursor and a choice stay as they are.
func (h *hands) letGo(input []byte) []byte {
	if h.layout == nil {
		return input
	}
	input = slices.Clone(input)
	for _, f := range h.layout.Fields {
		if f.Kind == game.Button || f.Kind == game.Axis {
			f.Set(input, f.Rest())
		}
	}
	return input
}

// cross returns a match in which each player does what led to one of some nodes, and all arrive
// together. One with less to do waits, before it starts or before its last press.
func (h *hands) cross(nodes []*node) []byte {
	frames := 0
	for _, n := range nodes {
		frames = max(frames, n.frames)
	}
	inputs := bytes.Repeat(h.rest, frames*h.players)
	for player := range h.players {
		n := nodes[player%len(nodes)]
		own, split := n.tail(n.frames, h.width()), 0
		if h.oneIn(4) {
			split = max(0, n.frames-h.between(1, 2*h.gap))
		}
		for frame := range n.frames {
			to := frame
			if frame >= split {
				to += frames - n.frames
			}
			copy(inputs[to*h.width()+player*h.size:], own[frame*h.width()+player*h.size:][:h.size])
		}
		if !h.free && split > 0 {
			p, _ := h.after(h.rest, inputs[:split*h.width()], player)
			h.restrain(p, inputs[split*h.width():], player)
		}
	}
	return inputs
}

package soak

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
)

// match is one seed, depth and set of inputs.
type match struct {
	seed          uint64
	depth, frames int
	style         string
	inputs        plan.Inputs
}

// The styles of inputs.
const (
	human     = "human"
	mashing   = "mashing"
	idle      = "idle"
	mirrored  = "mirrored"
	held      = "held"
	recording = "recorded"
	spliced   = "spliced"
)

var madeUp = []string{human, mashing, idle, mirrored, held}

// The first match is short, to learn what a tick costs. A few are long, for
// faults that take a round to arise.
const firstLength, leastLength = 120, 60

var lengths = []int{300, 300, 600, 600, 600, 1200, 1200, 3600}

// match makes up the shard's match of some round. Shards take seeds in turn.
func (s *Soak) match(round int) match {
	o := s.options
	seed := o.Seed + uint64(round*o.Shards+o.Shard-1)
	random := rand.New(rand.NewPCG(seed, uint64(plan.MaxPlayers))) // a stream that no player has
	turn := round + o.Shard - 1
	m := match{seed: seed, depth: o.Rollback, frames: lengths[random.IntN(len(lengths))], style: madeUp[turn%len(madeUp)]}
	// The deepest rollback is the slowest, so it gets half of the matches.
	if round > 1 && round%2 == 0 && o.Rollback > 0 {
		m.depth = 1 + random.IntN(o.Rollback)
	}
	if s.recording != nil && round%2 == 1 {
		m.seed, m.style = o.Seed, spliced // the recording was played from that seed
		if round == 1 && o.Shard == 1 {
			m.style, m.frames = recording, s.recording.Frames()
		}
	}
	if s.start.State != nil {
		m.seed = o.Seed // the state was saved in a game that was set up with it
	}
	switch {
	case o.Ticks > 0:
		m.frames = o.Ticks
	case round == 0:
		m.frames = firstLength + m.depth
	case s.tickCost > 0:
		room := min(time.Until(s.deadline)*9/10, o.Time/3)
		m.frames = min(m.frames, max(leastLength+m.depth, int(room/s.tickCost)))
	}
	m.inputs = s.inputs(m, seed, random)
	return m
}

func (s *Soak) inputs(m match, seed uint64, random *rand.Rand) plan.Inputs {
	players, size, rate := s.shard.Settings.Players, s.shard.Settings.InputSize, s.options.Rate
	// Seeded spaces its presses by the rate, so another rate is another tempo.
	seeded := func(seed uint64, rate float64) plan.Inputs { return plan.Seeded(seed, m.frames, players, size, rate) }
	in := seeded(seed, rate)
	switch m.style {
	case mashing:
		in = seeded(seed, 1)
		more := seeded(^seed, 1)
		for frame := range m.frames {
			for player := range players {
				for i := range min(size, 2) { // the buttons
					in.Player(frame, player)[i] |= more.Player(frame, player)[i]
				}
			}
		}
	case held:
		in = seeded(seed, 8*rate)
	case idle:
		for player := range players {
			for frame, resting := 0, random.IntN(2) == 0; frame < m.frames; resting = !resting {
				for end := min(m.frames, frame+20+random.IntN(200)); frame < end; frame++ {
					if resting {
						clear(in.Player(frame, player))
					}
				}
			}
		}
	case mirrored:
		for frame := range m.frames {
			for player := range players {
				copy(in.Player(frame, player), in.Player(frame, 0))
			}
		}
	case recording, spliced:
		upTo := min(m.frames, s.recording.Frames())
		if m.style == spliced {
			upTo = random.IntN(upTo + 1)
		}
		for frame := range upTo {
			copy(in.Frame(frame), s.recording.Frame(frame))
		}
	}
	return in
}

// without returns a copy of the match that lacks the frames from up to to.
func (m match) without(from, to int) match {
	out := m
	out.frames -= to - from
	out.inputs = plan.NewInputs(out.frames, m.inputs.Players, m.inputs.Size)
	for frame := range out.frames {
		source := frame
		if frame >= from {
			source += to - from
		}
		copy(out.inputs.Frame(frame), m.inputs.Frame(source))
	}
	return out
}

// upTo returns a copy of at most the first frames.
func (m match) upTo(frames int) match { return m.without(min(frames, m.frames), m.frames) }

// everyone stands for all players.
const everyone = -1

// resting returns a copy in which a player's inputs are neutral from up to to.
func (m match) resting(player, from, to int) match {
	out := m.upTo(m.frames)
	for frame := from; frame < to; frame++ {
		if player == everyone {
			clear(out.inputs.Frame(frame))
		} else {
			clear(out.inputs.Player(frame, player))
		}
	}
	return out
}

// active counts the inputs that are not neutral.
func (m match) active() (n int) {
	for frame := range m.frames {
		for player := range m.inputs.Players {
			if slices.ContainsFunc(m.inputs.Player(frame, player), func(b byte) bool { return b != 0 }) {
				n++
			}
		}
	}
	return n
}

// bytes tells one match's inputs from another's.
func (m match) bytes() []byte {
	var b bytes.Buffer
	for frame := range m.frames {
		b.Write(m.inputs.Frame(frame))
		b.WriteByte('\n')
	}
	return b.Bytes()
}

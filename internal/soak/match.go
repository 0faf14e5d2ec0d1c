package soak

import (
	"bytes"
	"context"
	"math/rand/v2"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
)

// match is one seed, depth and set of inputs.
type match struct {
	seed          uint64
	depth, frames int
	style         string
	inputs        plan.Inputs
	start         plan.Start // which is never shrunk
	// lastTicks, unless 0, is how many frames at its end are ticks. The others join the lead-in.
	lastTicks int
	// pace is about the nanoseconds of one of those, or 0.
	pace float64
	// asCommand has the job come by the inputs itself, as a command with no recording does.
	asCommand bool
}

// The first match is short, to learn what a tick costs. A few are long, for
// faults that take a round to arise.
const firstLength, leastLength = 120, 60

var lengths = []int{300, 300, 600, 600, 600, 1200, 1200, 3600}

// match makes up the shard's match of some round. Shards take seeds in turn.
func (s *Soak) match(ctx context.Context, round int) (match, error) {
	o := s.options
	seed := o.Seed + uint64(round*o.Shards+o.Shard-1)
	random := rand.New(rand.NewPCG(seed, uint64(plan.MaxPlayers))) // a stream that no player has
	turn := round + o.Shard - 1
	m := match{start: s.start, seed: seed, depth: o.Rollback, frames: lengths[random.IntN(len(lengths))], style: madeUp[turn%len(madeUp)]}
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
	return s.withInputs(ctx, m, seed, random)
}

// untimed is how many of its first frames join the lead-in.
func (m match) untimed() int {
	if m.lastTicks == 0 {
		return 0
	}
	return max(0, m.frames-m.lastTicks)
}

// without returns a copy of the match that lacks the frames from up to to.
func (m match) without(from, to int) match {
	out := m
	out.frames -= to - from
	out.inputs = m.inputs.AtRest(out.frames)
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
	out, rest := m.upTo(m.frames), m.inputs.AtRest(1)
	for frame := from; frame < to; frame++ {
		if player == everyone {
			copy(out.inputs.Frame(frame), rest.Frame(0))
		} else {
			copy(out.inputs.Player(frame, player), rest.Player(0, player))
		}
	}
	return out
}

// active counts the inputs that are not neutral.
func (m match) active() (n int) {
	rest := m.inputs.Rest()
	for frame := range m.frames {
		for player := range m.inputs.Players {
			if !bytes.Equal(m.inputs.Player(frame, player), rest) {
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

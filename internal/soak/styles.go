package soak

import (
	"context"
	"math/rand/v2"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/process"
)

// The styles of inputs.
const (
	human     = "human"
	byBot     = "bot" // in place of human, for a game that has one
	mashing   = "mashing"
	idle      = "idle"
	mirrored  = "mirrored"
	held      = "held"
	recording = "recorded"
	spliced   = "spliced"
)

var madeUp = []string{human, mashing, idle, mirrored, held}

const (
	// Held inputs last slower times as long as a person's.
	slower = 8
	// A masher changes its input every mashFrames frames, or plays described controls as
	// if there were only mashRate frames in a second.
	mashFrames, mashRate = 2, 10
)

// withInputs returns m with the inputs of its style, which come from seed.
func (s *Soak) withInputs(ctx context.Context, m match, seed uint64, random *rand.Rand) (match, error) {
	var bot *plan.Inputs
	if o := s.options.Run; job.BotPlays(o) || s.recording == nil && o.LeadIn > 0 && s.controls != nil && s.controls.HasMenu() {
		o.Seed, o.Ticks, o.Rollback = m.seed, m.frames, m.depth
		j, err := job.New(s.env, o, nil)
		if err == nil {
			j, err = j.WithInputs(ctx)
		}
		if process.Crashed(err) { // the attempt meets it again, and keeps it as a failure
			m.style, m.inputs, m.asCommand = byBot, j.Match.Inputs, true
			return m, nil
		} else if err != nil {
			return m, err
		}
		if m.style != recording && m.style != spliced {
			m.start.LeadIn = j.Match.Start.LeadIn
		}
		if job.BotPlays(o) {
			bot = &j.Match.Inputs
		}
	}
	if bot == nil {
		m.inputs = s.madeUpInputs(m, seed)
	} else if m.inputs = botInputs(m, *bot, random); m.style == human {
		m.style = byBot
	}
	s.restyle(m, random)
	return m, nil
}

// madeUpInputs are at the tempo of m's style. Presses are spaced by the rate, so another
// rate is another tempo.
func (s *Soak) madeUpInputs(m match, seed uint64) plan.Inputs {
	players, size := s.shard.Settings.Players, s.shard.Settings.InputSize
	at := func(seed uint64, rate float64) plan.Inputs {
		return plan.MadeUp(s.controls, controls.Play{Seed: seed, Rate: rate}, m.frames, players, size)
	}
	switch {
	case m.style == held:
		return at(seed, slower*s.options.Rate)
	case m.style != mashing:
		return at(seed, s.options.Rate)
	case s.controls != nil:
		return at(seed, min(mashRate, s.options.Rate))
	}
	in, more := at(seed, 1), at(^seed, 1)
	for frame := range m.frames {
		for player := range players {
			for i := range min(size, 2) { // the pad's buttons
				in.Player(frame, player)[i] |= more.Player(frame, player)[i]
			}
		}
	}
	return in
}

// botInputs are at the tempo of m's style. Each is one that the bot gave for that player,
// as nothing else is known to be legal.
func botInputs(m match, played plan.Inputs, random *rand.Rand) plan.Inputs {
	in, from := played.AtRest(m.frames), 0
	for frame := range m.frames {
		switch {
		case m.style == held:
			from = frame / slower
		case m.style != mashing:
			from = frame
		case frame%mashFrames == 0:
			from = random.IntN(m.frames)
		}
		copy(in.Frame(frame), played.Frame(from))
	}
	return in
}

// restyle changes m's inputs for the styles that differ in more than their tempo.
func (s *Soak) restyle(m match, random *rand.Rand) {
	switch in := m.inputs; m.style {
	case idle:
		rest := in.Rest()
		for player := range in.Players {
			for frame, resting := 0, random.IntN(2) == 0; frame < m.frames; resting = !resting {
				for end := min(m.frames, frame+20+random.IntN(200)); frame < end; frame++ {
					if resting {
						copy(in.Player(frame, player), rest)
					}
				}
			}
		}
	case mirrored:
		for frame := range m.frames {
			for player := range in.Players {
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
}

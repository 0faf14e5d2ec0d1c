package job

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/plan"
)

// WithInputs returns the job with those of its inputs that take the game to decide: whether
// the lead-in needs one more tap, and what its bot plays. With an error, it returns j.
func (j Job) WithInputs(ctx context.Context) (Job, error) {
	if j.Match.draft == nil {
		return j, nil
	}
	played, err := j.unpause(ctx, *j.Match.draft) // first, as a bot may leave the menus to the made-up play
	if err == nil && BotPlays(j.Settings) {
		played, err = j.playBot(ctx, played)
	}
	if err != nil {
		return j, err
	}
	noteIllegal("the bot's play", played, j.Match.Start.Frame, j.Notes)
	return j.withPlayed(played)
}

// WithInputsOf is WithInputs without the game. It takes the inputs that were decided for
// other, if that is the same match in all but its build and how it is rolled back.
func (j Job) WithInputsOf(other Job) (Job, error) {
	s, t := j.Settings, other.Settings
	if j.Match.draft == nil || other.Match.played == nil || other.Match.played.Frames() != j.Match.draft.Frames() ||
		s.Seed != t.Seed || s.Rate != t.Rate || s.LeadIn != t.LeadIn || s.State != t.State || s.Content != t.Content || !slices.Equal(s.AllParams, t.AllParams) {
		return j, nil
	}
	return j.withPlayed(*other.Match.played)
}

// withPlayed plans the match again, on inputs that include the lead-in.
func (j Job) withPlayed(played plan.Inputs) (Job, error) {
	m := j.Match
	m.Inputs, m.draft, m.played = played, nil, &played
	if m = m.withLeadIn(j.Settings.LeadIn); BotPlays(j.Settings) {
		m.Guesses = m.Inputs
	}
	if m.given != nil {
		m.Inputs = *m.given
	}
	m, err := m.planned(j.Settings, j.Notes)
	if err == nil {
		j.Match = m
	}
	return j, err
}

package soak

import (
	"context"
	"errors"

	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/soak/search"
)

// starter returns what starts a game for the search, on one thread.
func (h *Hunt) starter() (func(context.Context) (search.Player, error), error) {
	j, err := h.jobOf(h.usual, true, h.scratch)
	if err != nil {
		return nil, err
	}
	o := j.TimedProcess()
	o.Game.Workers, o.Progress = 1, nil
	if o.Game.WarmUp == 0 { // which plays the job's plans
		o.Plans = plan.Straight(j.Match.Inputs, 1)
	}
	return func(ctx context.Context) (search.Player, error) {
		p, err := o.Start(ctx)
		if err != nil {
			return nil, err
		}
		return player{p}, nil
	}, nil
}

// player is a game process as the search sees it.
type player struct{ session *process.Session }

func (p player) Close() { p.session.Discard() }

func (p player) Explore(ctx context.Context, b *explore.Batch) (*explore.Report, error) {
	data, err := explore.Pack(b)
	if err != nil {
		return nil, err
	}
	reply, err := p.session.Do(ctx, protocol.Request{Explore: &protocol.Packed{Parts: [][]byte{data}}})
	if err != nil {
		return nil, err
	}
	if reply.Explored == nil || len(reply.Explored.Parts) != 1 {
		return nil, errors.New("the game's process gave no report of its trials")
	}
	return explore.Unpack[explore.Report](reply.Explored.Parts[0])
}

package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// A build that lacks Hello.Begins gets its start as part of its plans: those have the game's
// own frame numbers, and the lead-in as their first ticks. Its ticks and its log are
// renumbered here, so that no stage can tell.

// olderPlans returns the plans for such a build, if it can play the match at all.
func (p *child) olderPlans() (*plan.List, error) {
	switch start := p.options.From; {
	case start.Frame < 0 || start.Origin()+p.options.Plans.Ticks >= plan.MaxTicks:
		return nil, fmt.Errorf("%s was built with an older rbbench, which cannot play frames before 0 or after %d: upgrade rbbench in it", p.path, plan.MaxTicks)
	case start.LeadIn == nil && p.options.Plans.RestoresStart(): // only a pass can save a snapshot
		return nil, fmt.Errorf("%s: %w", p.path, process.ErrCannotRestoreStart)
	}
	return p.options.From.Before(p.options.Plans), nil
}

// beginOlder is begin for such a build.
func (p *child) beginOlder(ctx context.Context) error {
	start := p.options.From
	if start.State != nil {
		if err := p.loadIntoOlder(ctx, start.State); err != nil && ctx.Err() == nil {
			return process.RefuseState(start.State.File, err)
		} else if err != nil {
			return err
		}
	}
	_, err := p.mustDo(ctx, protocol.Request{Trace: &protocol.Trace{To: start.LeadInFrames()}})
	if crash := process.CrashIn(err); crash != nil {
		crash.Tick, crash.LeadIn = -1, true
	} else if err == nil {
		p.renumbered, p.ticksAhead = true, start.LeadInFrames()
	}
	return err
}

func (p *child) loadIntoOlder(ctx context.Context, state *plan.State) error {
	layout := p.info.Layout
	if slices.Contains(layout.Abilities, "slots") {
		return plan.ErrNoBytes
	}
	parts, err := state.Divide(len(layout.Parts), slices.Contains(layout.Abilities, "parts"))
	if err != nil {
		return err
	}
	skip := protocol.SkipTo{Inline: parts}
	if p.hello.Strides { // it is newer than the raw bytes that follow a message
		skip = protocol.SkipTo{Parts: parts}
	}
	_, err = p.mustDo(ctx, protocol.Request{SkipTo: &skip})
	return err
}

// doAhead is Do for a process whose plans have more ticks in front of the match.
func (p *child) doAhead(ctx context.Context, r protocol.Request) (*protocol.Reply, error) {
	switch {
	case r.Play != nil:
		r.Play = new(*r.Play)
		r.Play.To += p.ticksAhead
	case r.Loop != nil:
		r.Loop = new(*r.Loop)
		r.Loop.Tick += p.ticksAhead
	case !r.Finish && !r.Collect && r.Profile == "":
		return nil, fmt.Errorf("%s was built with an older rbbench, which can only be timed and profiled after a lead-in or a state: upgrade rbbench in it", p.path)
	}
	reply, err := p.exchange(ctx, r)
	if crash := process.CrashIn(err); crash != nil {
		crash.Tick -= p.ticksAhead
	} else if err == nil {
		reply.Next -= p.ticksAhead
	}
	return reply, err
}

// renumberLog has the frames of such a process's log count from the first tick.
func (p *child) renumberLog() error {
	log, origin := []byte(timing.Magic), p.options.From.Origin()
	err := timing.Read(p.options.Log, p.info.Layout, nil, func(_ int, t *timing.Tick) {
		for i := range t.Steps {
			t.Steps[i].Frame -= origin
		}
		log = t.Append(log)
	})
	return errors.Join(err, os.WriteFile(p.options.Log, log, 0o666))
}

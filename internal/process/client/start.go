package client

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// begin has a game that was just opened load its state and play its lead-in.
func (p *child) begin(ctx context.Context) error {
	if !p.begins {
		return fmt.Errorf("%s was built with an rbbench that cannot start from a state or play a lead-in: upgrade rbbench in it", p.path)
	}
	start, b := p.options.From, protocol.Begin{WarmUp: p.options.Game.WarmUp}
	var errs [2]error
	if b.Frame = start.Frame; start.State != nil {
		b.State, b.Parts = p.file("state"), start.State.Parts
		errs[0] = os.WriteFile(b.State, start.State.Bytes, 0o600)
	}
	if start.LeadIn != nil {
		b.LeadIn = p.file("lead-in")
		errs[1] = os.WriteFile(b.LeadIn, start.LeadIn.Bytes(), 0o600)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return tempdir.Unusable(err)
	}
	reply, err := p.Do(ctx, protocol.Request{Begin: &b})
	if err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	if err == nil {
		p.info.Footprint, p.info.StateSizes = reply.Footprint, reply.StateSizes
	} else if p.recorder.Position().Stage == flight.LoadingState && ctx.Err() == nil && !process.LacksMemory(err) {
		return process.RefuseState(start.State.File, err)
	}
	return err
}

package client

import (
	"context"
	"errors"
	"os"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// begin has a game that was just opened load its state and play its lead-in.
func (p *child) begin(ctx context.Context) error {
	if !p.hello.Begins {
		return p.beginOlder(ctx)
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
	reply, err := p.mustDo(ctx, protocol.Request{Begin: &b})
	if err == nil {
		p.info.Footprint, p.info.StateSizes = reply.Footprint, reply.StateSizes
	} else if p.recorder.Position().Stage == flight.LoadingState && ctx.Err() == nil && !process.LacksMemory(err) {
		refused := process.RefuseState(start.State.File, err)
		if p.options.Game.SaveMemory {
			refused.Cause += "; under --snapshot memory a state is a copy of the library's memory, from save-state, so for the bytes of its own save leave that flag out"
		}
		return refused
	}
	return err
}

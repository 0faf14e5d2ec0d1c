package job

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/tracing"
)

const (
	// lookFrames is how much of a match shows whether the game is being played.
	lookFrames = 60
	// An extra tap is kept if it has more than livelier times as much of the state change. A
	// paused game may still count frames, and store its inputs.
	livelier = 1.5
	// mostTapped is how many of the menu buttons are tried, as each takes a process.
	mostTapped = 4
)

// unpause returns made-up inputs whose lead-in does not end in a pause. The button that
// starts a match often pauses it too, and the lead-in taps on without knowing. So this
// tries one more tap of each menu button, and sees whether the game comes to life.
func (j Job) unpause(ctx context.Context, madeUp plan.Inputs) (plan.Inputs, error) {
	j.Notes.Stage("checking that the lead-in ends in play", 0)
	play := controls.Play{Rate: j.Settings.Rate, LeadIn: j.Settings.LeadIn}
	menus, best := madeUp.Controls.NewMenus(play, 0), madeUp
	most, err := j.liveliness(ctx, madeUp)
	for button := 0; button < min(menus.Buttons(), mostTapped) && err == nil; button++ {
		tapped := madeUp.StartingWith(nil)
		for frame := range play.LeadIn {
			menus.PressOnceMore(button, frame, tapped.Player(frame, 0))
		}
		var changed int
		if changed, err = j.liveliness(ctx, tapped); err == nil && float64(changed) > livelier*float64(most) {
			best, most = tapped, changed
		}
	}
	return best, ctx.Err() // any other failure is left for the match, which reports it in full
}

// liveliness counts the saved bytes that change at the start of the match. Of a game that
// gives no bytes, it only tells whether the checksum does.
func (j Job) liveliness(ctx context.Context, in plan.Inputs) (changed int, err error) {
	leadIn := j.Settings.LeadIn
	frames := min(lookFrames, in.Frames()-leadIn)
	o := j.onOneThread(plan.Straight(in.From(leadIn), frames))
	o.From.LeadIn = plan.Straight(in, leadIn)
	err = o.With(ctx, func(p *process.Session) error {
		probe := engine.Probe{Checksum: true, State: !slices.Contains(p.Layout.Abilities, "slots"), NoDump: true}
		before, err := p.Trace(ctx, protocol.Trace{Peek: &probe})
		if err != nil {
			return err
		}
		after, err := p.Trace(ctx, protocol.Trace{To: frames, Serial: true, Watch: engine.Watch{Look: engine.LookNone}, Probe: &probe})
		if err != nil {
			return err
		}
		if before.Inspection.Checksum != after.Inspection.Checksum {
			changed = 1
		}
		for i, part := range after.Inspection.Parts {
			if !p.Layout.Parts[i].Cosmetic {
				changed += len(tracing.ChangedBytes(before.Inspection.Parts[i], part))
			}
		}
		return nil
	})
	return changed, err
}

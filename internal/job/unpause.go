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
	// One in restShare of those frames, at their end, has no input.
	restShare = 4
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
	if madeUp.Controls == nil || !madeUp.Controls.HasMenu() || j.Settings.LeadIn == 0 {
		return madeUp, nil
	}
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

// liveliness counts the saved bytes that change at the start of the match. A game that gives
// no bytes scores one if its checksum changes, and another if its inputs have a part in that.
func (j Job) liveliness(ctx context.Context, in plan.Inputs) (changed int, err error) {
	frames := min(lookFrames, in.Frames()-j.Settings.LeadIn)
	// It ends at rest, so that a paused game that stores its inputs has forgotten them.
	played := in.AtRest(frames)
	for frame := range frames - frames/restShare {
		copy(played.Frame(frame), in.Frame(j.Settings.LeadIn+frame))
	}
	seen, err := j.look(ctx, in, played, frames)
	if err != nil {
		return 0, err
	}
	if changed = seen.changedBytes; seen.before != seen.after {
		changed++
	}
	if !seen.slots {
		return changed, nil
	}
	idle, err := j.look(ctx, in, in.AtRest(frames), frames)
	if idle.after != seen.after {
		changed++
	}
	return changed, err
}

// glimpse is what the first frames of a match did to the game.
type glimpse struct {
	before, after uint64 // checksums
	changedBytes  int
	slots         bool // so it has no bytes to count
}

// look plays the lead-in of some inputs, and then so many frames of others.
func (j Job) look(ctx context.Context, leadIn, match plan.Inputs, frames int) (seen glimpse, err error) {
	o := j.onOneThread(plan.Straight(match, frames))
	o.From.LeadIn = plan.Straight(leadIn, j.Settings.LeadIn)
	err = o.With(ctx, func(p *process.Session) error {
		seen.slots = slices.Contains(p.Layout.Abilities, "slots")
		probe := engine.Probe{Checksum: true, State: !seen.slots, NoDump: true}
		before, err := p.Trace(ctx, protocol.Trace{Peek: &probe})
		if err != nil {
			return err
		}
		after, err := p.Trace(ctx, protocol.Trace{To: frames, Serial: true, Watch: engine.Watch{Look: engine.LookNone}, Probe: &probe})
		if err != nil {
			return err
		}
		seen.before, seen.after = before.Inspection.Checksum, after.Inspection.Checksum
		for i, part := range after.Inspection.Parts {
			if !p.Layout.Parts[i].Cosmetic {
				seen.changedBytes += len(tracing.ChangedBytes(before.Inspection.Parts[i], part))
			}
		}
		return nil
	})
	return seen, err
}

package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	// tooShort a match, in frames, cannot be expected to show anything.
	tooShort = 30
	// forgetting is how many frames a game gets to forget other inputs. That outlasts held
	// buttons, their timers and a fighting game's buffer of a second.
	forgetting = 75
	// quickLook is the frames within which most games show that they heed their inputs.
	quickLook = 2 * forgetting
	// A lasting trace of at most faintTrace bytes, in a state of at least largeState, is
	// a menu's cursor or a count of presses.
	faintTrace, largeState = 3, 1 << 10
	// Above hugeState, the bytes are not fetched to be counted.
	hugeState = 16 << 20
)

// warn says so if the match could not have shown a desync.
func (v *verifier) warn(ctx context.Context) error {
	warning, err := v.weakness(ctx)
	if warning != "" {
		v.Warnings = append(v.Warnings, warning)
	}
	return unlessCrash(err) // under other inputs, so those matter
}

func (v *verifier) weakness(ctx context.Context) (string, error) {
	const cure = "check that the game has left its menus (--lead-in) and gets inputs that it understands (--control), or give it a recording with --inputs"
	switch {
	case v.frames < tooShort:
		return "", nil
	case slices.Min(v.Sums) == slices.Max(v.Sums) && v.rules.Bytes():
		return "nothing changes but the bytes that are ignored, so this run could not have shown a desync", nil
	case slices.Min(v.Sums) == slices.Max(v.Sums):
		return "the state never changes, so this run proves nothing: check that the game has started, and that Save or Checksum covers what Step changes", nil
	case v.Inputs.Players*v.Inputs.Size == 0:
		return "", nil
	case v.Inputs.Idle(v.frames):
		return "no player ever presses anything, so this run proves little: use other inputs", nil
	}
	var trace int
	for _, frames := range slices.Compact([]int{min(quickLook, v.frames), v.frames}) {
		var err error
		if trace, err = v.lastingTrace(ctx, frames); err != nil || trace > faintTrace || trace > 0 && v.footprint.State < largeState {
			return "", err
		}
	}
	if trace > 0 {
		return fmt.Sprintf("the inputs hardly reach the game: they leave a lasting trace in only %d of its %s, so this run proves little: %s",
			trace, wording.Count(int(v.footprint.State), "byte"), cure), nil
	}
	idle := verifier{subject: v.subject, Report: v.Report}
	idle.Inputs = v.Inputs.AtRest(v.frames)
	m, err := idle.compare(ctx, trial{plans: plan.Straight(idle.Inputs, v.frames)}, v.frames)
	switch {
	case err != nil:
		return "", err
	case m == nil:
		return "the state is the same with no input at all, so this run proves little: check that the game reads its inputs, and has left its menus (--lead-in)", nil
	case v.frames < forgetting || v.frames < quickLook && m.frame >= lateFrom(v.frames):
		return "", nil // in so short a match, too few of the inputs came early enough to tell
	}
	return "the inputs hardly reach the game: it stores them, but they leave no lasting trace, so this run proves little: " + cure, nil
}

// lateFrom is the first of the frames whose inputs lastingTrace keeps.
func lateFrom(frames int) int { return max(frames-forgetting, frames/2) }

// forgetful is the end of some frames that were played with no input but in the last ones.
type forgetful struct {
	frames int
	*engine.Inspection
}

// playForgetful returns nil if there is nothing to forget.
func (v *verifier) playForgetful(ctx context.Context, frames int) (*forgetful, error) {
	if v.quickLook != nil && v.quickLook.frames == frames {
		return v.quickLook, nil
	}
	late, from := v.Inputs.AtRest(frames), lateFrom(frames)
	if v.Inputs.Idle(from) && frames == v.frames {
		return nil, nil
	}
	for frame := from; frame < frames; frame++ {
		copy(late.Frame(frame), v.Inputs.Frame(frame))
	}
	probe := engine.Probe{Checksum: true, State: v.countsBytes(), NoDump: true}
	end, err := v.inspect(ctx, trial{plans: plan.Straight(late, frames), look: engine.LookNone, workers: v.straightWorkers}, frames-1, probe)
	if err != nil {
		return nil, err
	}
	return &forgetful{frames, end}, nil
}

func (v *verifier) countsBytes() bool {
	return !v.has("slots") && v.footprint.State >= largeState && v.footprint.State <= hugeState
}

// lookBeside begins the quick look while the straight run goes on, if there are cores and memory
// for both. Otherwise, or if it fails, the look is made afterwards.
func (v *verifier) lookBeside(ctx context.Context) (wait func()) {
	frames, threads := min(quickLook, v.frames), 1
	if len(v.Layout.Tasks) > 1 {
		threads = v.straightWorkers
	}
	// The straight run's own state serves to compare with, if it is to be saved at all.
	if stops := v.errands.Checkpoints; v.countsBytes() && (len(stops) > 0 || v.errands.Survey != nil) {
		v.errands.Checkpoints = slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(stops), frames))))
	}
	// An engine may keep files in a fixed place, and two at once would then seem to desync.
	if v.game.Native || v.game.Game.Program != nil {
		return func() {}
	}
	if v.frames < tooShort || v.Inputs.Idle(v.frames) || v.sideBySide([]trial{v.straight}, machine.FreeMemory()) <= threads {
		return func() {}
	}
	beside, done := *v, make(chan *forgetful)
	beside.straightWorkers = 0
	go func() {
		look, _ := beside.playForgetful(ctx, frames)
		done <- look
	}()
	return func() { v.quickLook = <-done }
}

// stateBefore returns the straight run's bytes before a frame.
func (v *verifier) stateBefore(ctx context.Context, frame int) ([][]byte, error) {
	if i := slices.IndexFunc(v.Fetched.Checkpoints, func(c job.Checkpoint) bool { return c.Frame == frame }); i >= 0 {
		return v.Fetched.Checkpoints[i].Parts, nil
	}
	seen, err := v.inspect(ctx, v.unobserved(), frame-1, engine.Probe{Checksum: true, State: true, NoDump: true})
	if err != nil {
		return nil, err
	}
	return seen.Parts, nil
}

// lastingTrace plays some frames with no input but in the last ones, and returns how many
// bytes then differ from the straight run's. Any difference that it cannot count is large.
func (v *verifier) lastingTrace(ctx context.Context, frames int) (int, error) {
	const large = faintTrace + 1
	other, err := v.playForgetful(ctx, frames)
	switch {
	case err != nil || other != nil && other.Checksum == v.Sums[frames-1]:
		return 0, err
	case other == nil || !v.countsBytes():
		return large, nil
	case other.Parts == nil: // the state has grown since the look began
		v.quickLook = nil
		return v.lastingTrace(ctx, frames)
	}
	straight, err := v.stateBefore(ctx, frames)
	if err != nil {
		return 0, err
	}
	differing := 0
	for i, part := range v.Layout.Parts {
		a, b := v.rules.Mask(part.Name, straight[i]), v.rules.Mask(part.Name, other.Parts[i])
		for at := 0; at < max(len(a), len(b)) && differing < large && !part.Cosmetic; at++ {
			if at >= min(len(a), len(b)) || a[at] != b[at] {
				differing++
			}
		}
	}
	if differing == 0 { // the checksum sees more than the bytes do
		return large, nil
	}
	return differing, nil
}

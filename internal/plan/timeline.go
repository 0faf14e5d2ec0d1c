package plan

import (
	"bytes"
	"slices"

	"github.com/rbbench/rbbench/result"
)

// Timeline plans the ticks of a machine that predicts inputs and learns the
// true ones later. It knows which snapshots the machine holds, and so how far
// back each correction has to go.
type Timeline struct {
	Causes result.RollbackCauses

	window  int
	saving  Saving
	builder *Builder
	plan    Plan
	// held lists the snapshots that are right as far as is known. The first is
	// the newest that no input still to come can make wrong.
	held []int
	// used is a ring of the inputs of each recent frame's last pass.
	used Inputs
}

// News is what a machine knows as a tick starts.
type News struct {
	// Inputs is its best knowledge of every frame up to the new one.
	Inputs Inputs
	// The frames before Known are final.
	Known int
	// Wrong is the first frame that was simulated wrongly, and Revisit the
	// first to simulate again anyway. Each is the new frame if there is none.
	Wrong, Revisit int
}

// NewTimeline starts a machine that can go back window frames.
func NewTimeline(players, inputSize, window int, saving Saving) *Timeline {
	if window == 0 {
		saving = Saving{}
	}
	return &Timeline{
		window: window, saving: saving, builder: NewBuilder(players, inputSize),
		held: []int{0}, used: NewInputs(window+1, players, inputSize),
	}
}

// Frame is the next new frame.
func (t *Timeline) Frame() int { return t.builder.list.Ticks }

// Tick plans the next tick. No more frames than the window, the new one among
// them, may be predicted. The plan is valid until the following call.
func (t *Timeline) Tick(n News) *Plan {
	frame := t.Frame()
	known, from := min(n.Known, frame+1), frame
	switch {
	case n.Wrong < frame:
		t.Causes.Misprediction++
		from = t.newestUpTo(min(n.Wrong, n.Revisit))
	case n.Revisit < frame:
		t.Causes.RemoteInput++
		from = t.newestUpTo(n.Revisit)
	}
	// Unless this tick passes the confirmed frame and saves it, the next must
	// still be able to reach the snapshot before it.
	if base := t.newestUpTo(known); known <= from && frame+1-base > t.window && t.window > 0 {
		if from == frame {
			t.Causes.Exhaustion++
		}
		from = t.newestUpTo(base)
	}
	p := &t.plan
	p.Advance(n.Inputs, from, frame, 0)
	t.saving.choose(p.Passes, known)
	for _, pass := range p.Passes {
		t.updateHeld(pass)
	}
	// A frame is confirmed once no restore can go back before its end.
	p.ConfirmTo = known
	if t.window > 0 {
		p.ConfirmTo = t.newestUpTo(known)
		t.held = slices.Delete(t.held, 0, slices.Index(t.held, p.ConfirmTo))
	}
	t.builder.Add(p)
	return p
}

func (t *Timeline) newestUpTo(frame int) int {
	i, _ := slices.BinarySearch(t.held, frame+1)
	return t.held[i-1]
}

// updateHeld follows a pass. Only a change of inputs makes the later snapshots
// wrong, so they outlast a rollback that was made just to stay within the window.
func (t *Timeline) updateHeld(pass Pass) {
	at, isHeld := slices.BinarySearch(t.held, pass.Frame+1)
	if used := t.used.Frame(pass.Frame % (t.window + 1)); !bytes.Equal(used, pass.Inputs) {
		t.held, isHeld = t.held[:at], false
		copy(used, pass.Inputs)
	}
	if pass.Save && !isHeld {
		t.held = slices.Insert(t.held, at, pass.Frame+1)
	}
}

// Finish ends the run by correcting it from the frame wrong, if that has been
// simulated, and confirming the rest.
func (t *Timeline) Finish(truth Inputs, wrong int) *List {
	if wrong < t.Frame() {
		wrong = t.newestUpTo(wrong)
	}
	return t.builder.Finish(final(truth, t.plan.ConfirmTo, wrong, t.Frame()))
}

// FirstDifference returns the first frame from from up to to in which a and b
// differ, or else to.
func FirstDifference(a, b Inputs, from, to int) int {
	for ; from < to; from++ {
		if !bytes.Equal(a.Frame(from), b.Frame(from)) {
			return from
		}
	}
	return to
}

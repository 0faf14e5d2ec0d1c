// Package plan says, as plain data, what each tick of a run does.
//
// Snapshot f is the state before frame f. A pass of frame f may be followed by
// a save, which makes snapshot f+1; snapshot 0 exists from the start.
package plan

// NoRestore is the Restore of a tick that goes on from the live state.
const NoRestore = -1

// Plan is one tick.
type Plan struct {
	Restore int // the snapshot to load first
	// Keep says that a later tick loads the same snapshot, which matters to
	// a game whose load consumes it. The Builder works it out.
	Keep   bool
	Passes []Pass
	// The tick ends by confirming frames from ConfirmFrom up to ConfirmTo.
	ConfirmFrom, ConfirmTo int
}

// Pass is one simulation of one frame.
type Pass struct {
	Frame  int
	Inputs []byte // as they were known or predicted then
	New    bool   // the frame's first pass, which is also the one rendered
	Save   bool
}

// Resimulate turns p into the plan that follows it. That simulates and saves the
// frames from from up to end, after a restore if there are several, and confirms
// those before confirmTo.
func (p *Plan) Resimulate(in Inputs, from, end, confirmTo int) {
	*p = Plan{Restore: NoRestore, Passes: p.Passes[:0], ConfirmFrom: p.ConfirmTo, ConfirmTo: max(p.ConfirmTo, confirmTo)}
	if from < end-1 {
		p.Restore = from
	}
	for frame := from; frame < end; frame++ {
		p.Passes = append(p.Passes, Pass{Frame: frame, Inputs: in.Frame(frame), Save: true})
	}
}

// Advance is Resimulate for a tick that ends with the first pass of a new frame.
func (p *Plan) Advance(in Inputs, from, newFrame, confirmTo int) {
	p.Resimulate(in, from, newFrame+1, confirmTo)
	p.Passes[len(p.Passes)-1].New = true
}

// final returns the plan that ends a run of so many frames. It simulates again
// those from redo on, if there are any, and confirms all from confirmed on.
func final(truth Inputs, confirmed, redo, frames int) *Plan {
	p := &Plan{Restore: NoRestore, ConfirmFrom: confirmed, ConfirmTo: frames}
	for frame := redo; frame < frames; frame++ {
		p.Restore, p.Passes = redo, append(p.Passes, Pass{Frame: frame, Inputs: truth.Frame(frame)})
	}
	return p
}

// Forced plans the worst case: tick t resimulates min(t, depth) frames,
// simulates frame t, saves after every pass and confirms frame t-depth.
func Forced(in Inputs, ticks, depth int) *List {
	return ForcedWith(in, ticks, depth, Saving{Strategy: SaveAll})
}

// Straight plans a run that never saves or restores.
func Straight(in Inputs, ticks int) *List { return ForcedWith(in, ticks, 0, Saving{}) }

// ForcedWith is Forced under any save strategy.
func ForcedWith(in Inputs, ticks, depth int, saving Saving) *List {
	b := NewBuilder(in.Players, in.Size)
	var p Plan
	for tick := range ticks {
		p.Advance(in, max(0, tick-depth), tick, tick-depth+1)
		saving.choose(p.Passes, p.ConfirmTo)
		b.Add(&p)
	}
	return b.Finish(final(in, p.ConfirmTo, ticks, ticks))
}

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
		first := max(0, tick-depth)
		p = Plan{Restore: NoRestore, Passes: p.Passes[:0], ConfirmFrom: first, ConfirmTo: max(0, tick-depth+1)}
		if first < tick {
			p.Restore = first
		}
		for frame := first; frame <= tick; frame++ {
			save := saving.saves(frame-first, tick-first, p.ConfirmTo-1-first)
			p.Passes = append(p.Passes, Pass{Frame: frame, Inputs: in.Frame(frame), New: frame == tick, Save: save})
		}
		b.Add(&p)
	}
	return b.Finish(&Plan{Restore: NoRestore, ConfirmFrom: p.ConfirmTo, ConfirmTo: ticks})
}

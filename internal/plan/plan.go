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

// Strategy says which passes are followed by a save.
type Strategy string

// The strategies.
const (
	SaveAll Strategy = "all"
	// SaveConfirmed saves only after the confirmed frame, which is all that a
	// rollback needs.
	SaveConfirmed Strategy = "confirmed"
	// SaveSpeculative also saves half-way and after the new frame, in ticks
	// shallow enough to have the time.
	SaveSpeculative Strategy = "speculative"

	saveNothing Strategy = "nothing"
)

// The deepest ticks that have time for each speculative save.
const (
	midpointDepth = 5
	lastDepth     = 3
)

// saves reports whether the pass at a place in a tick of some depth is saved.
func (s Strategy) saves(place, depth int, confirmed bool) bool {
	switch s {
	case SaveAll:
		return true
	case SaveSpeculative:
		return confirmed || depth <= midpointDepth && place == depth/2 || depth <= lastDepth && place == depth
	}
	return s == SaveConfirmed && confirmed
}

// Forced plans the worst case: tick t resimulates min(t, depth) frames,
// simulates frame t, saves after every pass and confirms frame t-depth.
func Forced(in Inputs, ticks, depth int) *List { return ForcedWith(in, ticks, depth, SaveAll) }

// Straight plans a run that never saves or restores.
func Straight(in Inputs, ticks int) *List { return ForcedWith(in, ticks, 0, saveNothing) }

// ForcedWith is Forced under any save strategy.
func ForcedWith(in Inputs, ticks, depth int, strategy Strategy) *List {
	b := NewBuilder(in.Players, in.Size)
	var p Plan
	for tick := range ticks {
		first := max(0, tick-depth)
		p = Plan{Restore: NoRestore, Passes: p.Passes[:0], ConfirmFrom: first, ConfirmTo: max(0, tick-depth+1)}
		if first < tick {
			p.Restore = first
		}
		for frame := first; frame <= tick; frame++ {
			save := strategy.saves(frame-first, tick-first, frame < p.ConfirmTo)
			p.Passes = append(p.Passes, Pass{Frame: frame, Inputs: in.Frame(frame), New: frame == tick, Save: save})
		}
		b.Add(&p)
	}
	return b.Finish(&Plan{Restore: NoRestore, ConfirmFrom: p.ConfirmTo, ConfirmTo: ticks})
}

package plan

// Mispredicted plans a run in which every pass of a frame that is not yet
// confirmed has wrong inputs, from another place in guesses after each rollback.
// When depth frames are unconfirmed, the true inputs of half of them arrive.
func Mispredicted(in, guesses Inputs, ticks, depth int) *List {
	const stride = 37 // frames between those places
	b, used := NewBuilder(in.Players, in.Size), NewInputs(ticks, in.Players, in.Size)
	var p Plan
	for tick := range ticks {
		first, confirmTo := tick, p.ConfirmTo
		if tick-confirmTo >= depth {
			first, confirmTo = confirmTo, confirmTo+(depth+1)/2
		}
		for frame := first; frame <= tick; frame++ {
			if frame < confirmTo {
				copy(used.Frame(frame), in.Frame(frame))
			} else {
				copy(used.Frame(frame), guesses.Frame((frame+stride*(confirmTo+1))%guesses.Frames()))
			}
		}
		p.Advance(used, first, tick, confirmTo)
		b.Add(&p)
	}
	return b.Finish(final(in, p.ConfirmTo, FirstDifference(in, used, p.ConfirmTo, ticks), ticks))
}

// Unrendered plans a run that never rolls back, but whose every pass is taken
// for a resimulation and confirmed lag frames later.
func Unrendered(in Inputs, ticks, lag int) *List {
	b := NewBuilder(in.Players, in.Size)
	var p Plan
	for tick := range ticks {
		p.Resimulate(in, tick, tick+1, tick-lag+1)
		b.Add(&p)
	}
	return b.Finish(final(in, p.ConfirmTo, ticks, ticks))
}

// Reloaded plans a run that never goes back, but loads each snapshot as soon as it is saved.
func Reloaded(in Inputs, ticks int) *List {
	b := NewBuilder(in.Players, in.Size)
	var p Plan
	for tick := range ticks {
		p.Advance(in, tick, tick, tick+1)
		p.Restore = tick
		b.Add(&p)
	}
	return b.Finish(final(in, p.ConfirmTo, ticks, ticks))
}

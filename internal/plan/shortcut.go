package plan

import "slices"

// Stretch is the ticks from From up to To.
type Stretch struct{ From, To int }

// Shortcut returns plans that reach a tick without rolling back, and are l's own from there on.
func (l *List) Shortcut(first int) *List { return l.Only(Stretch{first, l.Ticks}) }

// Only returns plans that are l's own in some stretches, which are in order, and after the
// last. The ticks before each stretch simulate every frame once, with the inputs that l last
// gave it by then, so the state and the snapshots that matter are the same.
func (l *List) Only(kept ...Stretch) *List {
	loaded := map[int]bool{} // the snapshots that any tick from the first kept one on loads
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		if p := c.Next(); c.Tick > kept[0].From {
			loaded[p.Restore] = true
		}
	}
	b, c := NewBuilder(l.Players, l.InputSize), l.Cursor()
	b.list.Window = l.Window
	for _, s := range kept {
		b.addStraight(c, min(s.From, l.Ticks), loaded)
		for c.Tick < min(s.To, l.Ticks) {
			b.Add(c.Next())
		}
	}
	for c.Tick < l.Ticks {
		b.Add(c.Next())
	}
	return b.Finish(c.Next())
}

// addStraight adds c's ticks before end without their rollbacks. The first one makes up for
// those that would have corrected earlier frames.
func (b *Builder) addStraight(c *Cursor, end int, loaded map[int]bool) {
	var ticks []Plan
	latest := map[int][]byte{} // by frame, its last inputs
	var corrected []int        // the frames that were first simulated before these ticks
	for c.Tick < end {
		p := c.Next()
		// A tick that saved still does, so that the snapshots' memory is in use as before.
		saves := slices.ContainsFunc(p.Passes, func(pass Pass) bool { return pass.Save })
		short := Plan{Restore: NoRestore, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmTo}
		for _, pass := range p.Passes {
			if _, met := latest[pass.Frame]; pass.New {
				short.Passes = append(short.Passes, Pass{Frame: pass.Frame, New: true, Save: saves})
			} else if !met {
				corrected = append(corrected, pass.Frame)
			}
			latest[pass.Frame] = pass.Inputs
		}
		ticks = append(ticks, short)
	}
	slices.Sort(corrected)
	for _, frame := range slices.Backward(corrected) {
		ticks[0].Restore, ticks[0].Passes = frame, slices.Insert(ticks[0].Passes, 0, Pass{Frame: frame})
	}
	for _, p := range ticks {
		for i, pass := range p.Passes {
			p.Passes[i].Inputs, p.Passes[i].Save = latest[pass.Frame], pass.Save || loaded[pass.Frame+1]
		}
		b.Add(&p)
	}
}

// Passes counts the passes of all ticks.
func (l *List) Passes() (passes int) {
	for c := l.Cursor(); c.Tick < l.Ticks; {
		passes += len(c.Next().Passes)
	}
	return passes
}

// Settled returns, for each tick, how many frames are never simulated again from there on.
func (l *List) Settled() []int {
	settled := make([]int, l.Ticks+1)
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		tick := c.Tick
		settled[tick] = tick
		if p := c.Next(); p.Restore != NoRestore {
			settled[tick] = p.Restore
		}
	}
	for tick := l.Ticks - 1; tick >= 0; tick-- {
		settled[tick] = min(settled[tick], settled[tick+1])
	}
	return settled
}

package plan

import "slices"

// Shortcut returns plans that reach a tick without rolling back, and are l's own from
// there on. Each frame before it is simulated once, with the inputs that l last gave
// it by then, so the state and the snapshots that matter are the same.
func (l *List) Shortcut(first int) *List {
	latest := map[int][]byte{}   // by frame, its inputs before first
	loaded := map[int]bool{}     // the snapshots from before first that are loaded later
	savedLater := map[int]bool{} // by snapshot
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		before := c.Tick < first
		p := c.Next()
		if !before && p.Restore != NoRestore && !savedLater[p.Restore] {
			loaded[p.Restore] = true
		}
		for _, pass := range p.Passes {
			if before {
				latest[pass.Frame] = pass.Inputs
			} else if pass.Save {
				savedLater[pass.Frame+1] = true
			}
		}
	}
	b, c := NewBuilder(l.Players, l.InputSize), l.Cursor()
	b.list.Window = l.Window
	for c.Tick < min(first, l.Ticks) {
		p := c.Next()
		// A tick that saved still does, so that the snapshots' memory is in use as before.
		saves := slices.ContainsFunc(p.Passes, func(pass Pass) bool { return pass.Save })
		short := Plan{Restore: NoRestore, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmTo}
		for _, pass := range p.Passes {
			if pass.New {
				short.Passes = append(short.Passes, Pass{Frame: pass.Frame, Inputs: latest[pass.Frame], New: true, Save: saves || loaded[pass.Frame+1]})
			}
		}
		b.Add(&short)
	}
	for c.Tick < l.Ticks {
		b.Add(c.Next())
	}
	return b.Finish(c.Next())
}

// Passes counts the passes of all ticks.
func (l *List) Passes() (passes int) {
	for c := l.Cursor(); c.Tick < l.Ticks; {
		passes += len(c.Next().Passes)
	}
	return passes
}

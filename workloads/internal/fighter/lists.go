package fighter

// Technique: dense lists. On most frames no arrow of the pool is in use, and a
// list of those that are spares every task a walk over the rest. The list is
// not saved, so fixUp rebuilds it.

// listed reports whether an arrow belongs in liveArrows.
func (w *world) listed(a *arrow) bool { return a.state != spent || !w.denseLists }

func (w *world) listLiveArrows() {
	w.liveArrows = w.liveArrows[:0]
	for i := range w.arrows {
		if w.listed(&w.arrows[i]) {
			w.liveArrows = append(w.liveArrows, int32(i))
		}
	}
}

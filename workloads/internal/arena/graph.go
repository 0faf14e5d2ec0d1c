package arena

import "github.com/rbbench/rbbench/game"

// tasks is one frame of the server. The present is recorded before any request
// is judged, so the newest frame of a history is what a rewind reverts to.
func (w *world) tasks() []game.Task {
	each := func(n int, run func(f *game.Frame, i int)) *game.Split {
		return &game.Split{Len: func() int { return n }, Chunks: 4, Run: func(f *game.Frame, lo, hi int) {
			for i := lo; i < hi; i++ {
				run(f, i)
			}
		}}
	}
	validate := w.validateEach
	if w.batched {
		validate = w.validateBatched
	}
	return []game.Task{
		{Name: "shoot", Run: w.shoot},
		{Name: "move", After: []string{"shoot"}, Run: w.move},
		{Name: "animate", After: []string{"move"}, Split: each(len(w.players), w.animate)},
		{Name: "record", After: []string{"animate"}, Split: each(len(w.actors), func(f *game.Frame, i int) { w.actors[i].record(f.Number()) })},
		{Name: "validate", After: []string{"record"}, Run: validate},
		{Name: "damage", After: []string{"validate"}, Run: w.applyHits},
	}
}

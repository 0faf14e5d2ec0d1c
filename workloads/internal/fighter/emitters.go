package fighter

import "github.com/rbbench/rbbench/game"

// Technique: parallel emitters. A system writes only to itself, so any number
// can move at once. Starting and ending them touches what they share, and
// stays in exclusive tasks.

func (w *world) overSystems(slots []*system, chunks int) *game.Split {
	if !w.parallelEmitters {
		chunks = 1
	}
	return upTo(len(slots), chunks, func(f *game.Frame, lo, hi int) { w.moveSystems(f, slots[lo:hi]) })
}

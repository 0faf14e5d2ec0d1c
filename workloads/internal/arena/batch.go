package arena

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// validateBatched (--set rewind=batched) goes back to the earliest request and
// works forward. Requests at one moment share a rewind, and the world returns
// to the present just once. A hit is stored by its ray, so the sort does not
// change the order in which damage is done.
func (w *world) validateBatched(f *game.Frame) {
	requests := w.queue.requests
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.at, b.at) })
	for i, r := range requests {
		if i == 0 || r.at != requests[i-1].at {
			w.rewind(r.at)
		}
		w.judge(r)
	}
	w.revert(f.Number())
}

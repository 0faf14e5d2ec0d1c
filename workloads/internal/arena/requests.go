package arena

import "github.com/rbbench/rbbench/game"

// The queue of hit requests. Weapons only ask. Every request of a frame is
// judged before any damage is done, so the order of judging cannot matter, and
// two players can kill each other.

// request asks what some rays meet at a moment.
type request struct {
	at     moment
	lo, hi int32 // its rays, and their hits
}

type queue struct {
	requests []request
	rays     []ray
	hits     []hit // for each ray
	rewinds  int   // that the requests took
}

func newQueue(players int) queue {
	most := players * (maxBolts + pellets + 1)
	return queue{requests: make([]request, 0, most), rays: make([]ray, 0, most), hits: make([]hit, 0, most)}
}

func (q *queue) clear() { *q = queue{requests: q.requests[:0], rays: q.rays[:0], hits: q.hits[:0]} }

func (w *world) enqueue(frame int, at moment, rays ...ray) {
	q := &w.queue
	lo := len(q.rays)
	q.rays, q.hits = append(q.rays, rays...), q.hits[:lo+len(rays)]
	q.requests = append(q.requests, request{w.withinHistory(at, frame), int32(lo), int32(len(q.rays))})
}

// validateEach (--set rewind=each) takes the world back and forth for every
// request, as a weapon does that rewinds for itself.
func (w *world) validateEach(f *game.Frame) {
	for _, r := range w.queue.requests {
		w.rewind(r.at)
		w.judge(r)
		w.revert(f.Number())
	}
}

func (w *world) rewind(at moment) {
	w.queue.rewinds++
	for i := range w.actors {
		w.actors[i].rewind(at)
	}
}

func (w *world) judge(r request) {
	for i := r.lo; i < r.hi; i++ {
		w.queue.hits[i] = w.trace(&w.queue.rays[i])
	}
}

func (w *world) revert(frame int) {
	for i := range w.actors {
		w.actors[i].revert(frame)
	}
}

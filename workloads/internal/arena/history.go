package arena

// Per-actor histories. An actor keeps a ring of recent frames for each value
// that was registered on it, and knows nothing of their types.

// actor is something that a shot can meet in the past.
type actor struct {
	tracks []track
	// moved, if set, updates what hangs on the tracked values after they change.
	moved func()

	life  *life  // in the present
	lives []life // in each frame of the ring
	shown life   // at the moment it was rewound to; absent unless it is rewound
	dirty bool   // it has been rewound since it was last reverted
}

func newActor(present *life, frames int) actor {
	return actor{life: present, lives: make([]life, frames)}
}

// track is the history of one value. Its arguments are slots of the ring.
type track interface {
	record(slot int)
	seek(from, to int, fraction float32)
	revert(present int)
	bytes() []byte
}

// blend writes the value that lies a fraction of the way between two frames.
// It is all that a type needs in order to have a history.
type blend[T any] func(dst, from, to *T, fraction float32)

// register gives an actor a history of *source, which a rewind writes to
// *target. The two may be the same. T must have no pointers and no padding.
func register[T any](a *actor, source, target *T, between blend[T]) {
	a.tracks = append(a.tracks, &history[T]{source, target, between, make([]T, len(a.lives))})
}

type history[T any] struct {
	source, target *T
	between        blend[T]
	frames         []T
}

func (h *history[T]) record(slot int) { h.frames[slot] = *h.source }
func (h *history[T]) bytes() []byte   { return bytesOf(h.frames) }

func (h *history[T]) seek(from, to int, fraction float32) {
	if from == to {
		*h.target = h.frames[from]
	} else {
		h.between(h.target, &h.frames[from], &h.frames[to], fraction)
	}
}

func (h *history[T]) revert(present int) {
	if h.target == h.source {
		*h.target = h.frames[present]
	}
}

func (a *actor) slot(frame int) int { return ringSlot(frame, len(a.lives)) }

// ringSlot is a frame's place in a ring. A match may start before frame 0, as Slippi's do.
func ringSlot(frame, size int) int { return (frame%size + size) % size }

// record keeps the present. That of an absent actor is kept too, since it may
// be rewound to when it existed and must then come back.
func (a *actor) record(frame int) {
	slot := a.slot(frame)
	a.lives[slot] = *a.life
	for _, t := range a.tracks {
		t.record(slot)
	}
}

// rewind shows the actor as it was at a moment within its history.
func (a *actor) rewind(at moment) {
	from, to := a.locate(at)
	if a.shown == absent {
		return
	}
	for _, t := range a.tracks {
		t.seek(from, to, at.fraction())
	}
	a.dirty = true
	if a.moved != nil {
		a.moved()
	}
}

// revert brings the actor back to the frame that it recorded last.
func (a *actor) revert(frame int) {
	a.shown = absent
	if !a.dirty {
		return
	}
	slot := a.slot(frame)
	for _, t := range a.tracks {
		t.revert(slot)
	}
	a.dirty = false
	if a.moved != nil {
		a.moved()
	}
}

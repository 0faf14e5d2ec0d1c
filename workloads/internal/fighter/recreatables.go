package fighter

// Technique: recreatables. Most resimulated frames create just what they
// created before. An object that a restore undoes is therefore kept, under the
// hash of all that went into making it, and handed back if that comes up again.

func (c *cue) hash() uint32 {
	h := uint32(c.kind)
	for _, n := range [...]int32{c.born, c.count, c.variant, int32(c.at.x), int32(c.at.y), int32(c.at.z)} {
		h = hash(h, uint32(n))
	}
	return h
}

// recreate returns the system that was made from c, as new, or nil.
func (w *world) recreate(c cue) *system {
	h := c.hash()
	s := w.systems.recreatable.take(func(s *system) bool { return s.hash == h && s.built == c })
	if s != nil {
		s.restart()
	}
	return s
}

// volley is the last storm's arrows as they were loosed. Gameplay may reuse it
// though it is outside the snapshot, because the order is all that it depends
// on, and is compared whole.
type volley struct {
	order  stormOrder
	arrows []arrow
}

// recreateVolley reports whether it could loose an order's arrows. If not, it
// expects them to be kept.
func (w *world) recreateVolley(o stormOrder) bool {
	if !w.recreatables || w.lastVolley.order != o {
		w.lastVolley.order = o
		return false
	}
	copy(w.arrows, w.lastVolley.arrows)
	return true
}

func (w *world) keepVolley(lo, hi int) {
	if w.recreatables {
		copy(w.lastVolley.arrows[lo:hi], w.arrows[lo:hi])
	}
}

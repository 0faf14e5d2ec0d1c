package fighter

import "slices"

// shelf holds particle systems that are in no slot.
type shelf []*system

func (w *world) initShelves() {
	p := &w.systems
	room := len(p.slots) + 2*sparkSlots
	for _, s := range []*shelf{&p.pool, &p.graveyard, &p.recreatable, &p.cached} {
		*s = make(shelf, 0, room)
	}
	w.fillPool()
}

func (l *shelf) put(s *system) { *l = append(*l, s) }

// take removes the first system that matches, or returns nil.
func (l *shelf) take(match func(*system) bool) *system {
	i := slices.IndexFunc(*l, match)
	if i < 0 {
		return nil
	}
	s := (*l)[i]
	*l = slices.Delete(*l, i, i+1)
	return s
}

func (w *world) freeAll(l *shelf, match func(*system) bool) {
	for s := l.take(match); s != nil; s = l.take(match) {
		w.free(s)
	}
}

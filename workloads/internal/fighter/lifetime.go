package fighter

import "github.com/rbbench/rbbench/game"

// Technique: deferred deletion. A rollback crosses the birth and the death of
// objects. The plain answer is to delete them all at a restore and build what
// the snapshot lists. It is cheaper to leave alone those that it still lists,
// and to keep the dead until their death is confirmed.

// restoreSystems makes the slots match the cues that were loaded.
func (w *world) restoreSystems() {
	p := &w.systems
	for slot, s := range p.slots {
		if s != nil && (s.cue != p.cues[slot] || !w.deferDeletion) {
			w.undo(s)
			p.slots[slot] = nil
		}
	}
	for slot, c := range p.cues {
		if c.count == 0 || p.slots[slot] != nil {
			continue
		}
		p.slots[slot] = p.graveyard.take(func(s *system) bool { return s.cue == c })
		if p.slots[slot] == nil {
			p.slots[slot], _ = w.create(c)
		}
	}
}

func (w *world) spawn(f *game.Frame, slot int, c cue) {
	s, cached := w.create(c)
	w.systems.cues[slot], w.systems.slots[slot] = c, s
	if w.cache && f.Resimulating() {
		observeHit(f, "particle cache hit rate", cached)
	}
}

// create finds a system for a cue, in the cheapest way that is on.
func (w *world) create(c cue) (s *system, cached bool) {
	s = w.fromCache(c)
	cached = s != nil
	if s == nil {
		s = w.recreate(c)
	}
	if s == nil {
		s = w.build(c)
	}
	s.cue = c
	return s, cached
}

// retire deals with a system whose time is up.
func (w *world) retire(s *system) {
	if w.deferDeletion {
		w.systems.graveyard.put(s)
	} else {
		w.free(s)
	}
}

// undo deals with a system that a restore removes.
func (w *world) undo(s *system) {
	switch {
	case w.cache:
		w.systems.cached.put(s)
	case w.recreatables:
		w.systems.recreatable.put(s)
	default:
		w.free(s)
	}
}

// releaseSystems runs as a frame is confirmed, and frees what no rollback can
// ask for any more.
func (w *world) releaseSystems(f *game.Frame) {
	p, frame := &w.systems, int32(f.Number())
	w.freeAll(&p.graveyard, func(s *system) bool { return s.cue.ends() <= frame })
	w.freeAll(&p.recreatable, func(s *system) bool { return s.cue.born <= frame })
	w.freeAll(&p.cached, func(s *system) bool { return s.cue.born+looseFrames <= frame })
}

package fighter

// Technique: the predictive particle cache. A system that a restore undoes
// keeps its particles, which are neither saved nor simulated again. If the
// resimulation asks for roughly the same thing, the system carries on as though
// nothing had happened. Only what gameplay never reads can be this loose.

const (
	looseFrames = 3   // how much sooner or later a matching cue may come
	loosePlace  = one // the side of a cell in which all places match
)

func (c *cue) looseHash() uint32 {
	return hash(hash(uint32(c.kind), uint32(c.variant)), hash(uint32(c.at.x/loosePlace), uint32(c.at.y/loosePlace)))
}

// fromCache returns the match that is nearest in time, or nil.
func (w *world) fromCache(c cue) *system {
	h := c.looseHash()
	for slack := range int32(looseFrames + 1) {
		if s := w.systems.cached.take(func(s *system) bool {
			return max(s.cue.born-c.born, c.born-s.cue.born) == slack && s.cue.looseHash() == h
		}); s != nil {
			return s
		}
	}
	return nil
}

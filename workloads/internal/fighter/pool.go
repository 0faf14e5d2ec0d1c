package fighter

// Technique: a pool. Systems are allocated before the match, so that starting
// one neither waits for the allocator nor feeds the garbage collector.

func (w *world) fillPool() {
	if !w.pool {
		return
	}
	all := make([]system, len(w.systems.slots))
	for i := range all {
		w.systems.pool.put(&all[i])
	}
}

// allocate falls back on the heap, as the shelves hold more the deeper the window.
func (w *world) allocate() *system {
	pool := &w.systems.pool
	if len(*pool) == 0 {
		return new(system)
	}
	s := (*pool)[len(*pool)-1] // the likeliest to be in the processor's cache
	*pool = (*pool)[:len(*pool)-1]
	return s
}

func (w *world) free(s *system) {
	if w.pool {
		w.systems.pool.put(s)
	}
}

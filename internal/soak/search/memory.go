package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/machine"
)

const (
	// archiveShare of the limit is for nodes and cells. Go's collector takes as much again.
	archiveShare = 1.0 / 16
	// spareShare is left for what is not counted, such as the programs' own code.
	spareShare = 0.15
	// A searcher may grow to twice its first size and slack more, beside its snapshots.
	slack = 24 << 20
	// fullPlays is how many processes judging a suspect may have at once.
	fullPlays = 3
	// A searcher is worth having with room for leastKept snapshots.
	leastKept = 16
)

// memory keeps a search within its limit.
type memory struct {
	keeps    bool  // snapshots, as a game of slots cannot
	share    int64 // the most that a searcher may hold
	census   periodic
	censuses int
}

// hire starts one process, and by its size decides how many there are to be, and with what room.
func (s *Search) hire(ctx context.Context) error {
	first := new(searcher)
	s.searchers = []*searcher{first}
	if err := s.open(ctx, first); err != nil {
		return err
	}
	r, err := first.player.Explore(ctx, new(explore.Batch))
	if err != nil {
		return err
	}
	const copies = 8 // of the state, in the engine's slots and for comparing
	own := 2*r.Resident + copies*r.StateBytes + slack
	free := int64(float64(s.o.Memory)*(1-spareShare-2*archiveShare)) - machine.Resident() - fullPlays*(r.Resident+int64(s.window)*r.StateBytes)
	count := min(int64(s.o.Searchers), max(1, free/(own+leastKept*r.StateBytes)))
	room := free/count - own
	s.progress.Cramped = room < 2*r.StateBytes
	s.memory.keeps, s.memory.share = r.StateBytes > 0 && !s.progress.Cramped, own+max(0, room)
	for len(s.searchers) < int(count) {
		s.searchers = append(s.searchers, new(searcher))
	}
	for _, by := range s.searchers {
		by.room = int(max(0, room))
	}
	return nil
}

// outgrown reports whether a process has to go, as one that leaks does now and then. The next
// has less room for snapshots, in case the game has merely grown.
func (s *Search) outgrown(by *searcher) bool {
	if by.resident <= s.memory.share {
		return false
	}
	by.room = max(by.room/2, min(by.room, slack))
	return true
}

// census counts the archive, and makes the largest guides coarser if it is over its share. It
// returns the memory that all processes hold.
func (s *Search) census() (resident int64) {
	s.memory.censuses++
	states, size := 0, 0
	count := func(cells []*cell) {
		size += cellBytes * len(cells)
		for _, c := range cells {
			for n := c.node; n != nil && n.counted != s.memory.censuses; n = n.parent {
				n.counted, states, size = s.memory.censuses, states+1, size+nodeBytes+len(n.inputs)
			}
		}
	}
	for _, g := range s.watch.guides {
		count(g.cells)
	}
	for _, o := range s.costs.all {
		count(o.ladder)
	}
	s.progress.States = states
	if float64(size) > archiveShare*float64(s.o.Memory) {
		const coarsenedShare = 4
		largest := slices.SortedFunc(slices.Values(s.watch.guides), func(a, b *guide) int { return cmp.Compare(len(b.cells), len(a.cells)) })
		for _, g := range largest[:(len(largest)+coarsenedShare-1)/coarsenedShare] {
			g.span = max(1, g.span/2)
			g.finest = g.span
			g.fit()
		}
	}
	resident = machine.Resident()
	for _, by := range s.searchers {
		resident += by.resident
	}
	return resident
}

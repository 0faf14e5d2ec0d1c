package explore

import (
	"fmt"
	"slices"

	"github.com/edsrzf/mmap-go"
)

// mostKept bounds the shelf's index, which is on the heap.
const mostKept = 1 << 14

// shelf keeps snapshots in a fixed room, and drops the oldest to make more. The room is off
// the heap, where it would make a Go game's collections rarer than they really are.
type shelf struct {
	room    mmap.MMap
	next    int // where the next snapshot goes
	byName  map[Snapshot]*kept
	byAge   []*kept
	dropped []Snapshot
}

type kept struct {
	name       Snapshot
	start, end int
	sizes      []int // of its parts
}

// open gives a shelf its room, unless it has some. That lasts as long as the process.
func (s *shelf) open(room int) (err error) {
	if s.room != nil || room == 0 {
		return nil
	}
	if s.room, err = mmap.MapRegion(nil, room, mmap.COPY, mmap.ANON, 0); err != nil {
		return fmt.Errorf("cannot reserve %d bytes for snapshots (%w): lower --memory", room, err)
	}
	s.byName = map[Snapshot]*kept{}
	return nil
}

// get returns a snapshot's parts, which are valid until the next get or put. One that is
// near its end is kept anew, so those in use stay.
func (s *shelf) get(name Snapshot) ([][]byte, bool) {
	k := s.byName[name]
	if k == nil {
		return nil, false
	}
	const nearShare = 8
	if ahead := (k.start - s.next + len(s.room)) % len(s.room); ahead < len(s.room)/nearShare {
		old := s.room[k.start:k.end]
		k = s.reserve(name, k.sizes, len(old))
		copy(s.room[k.start:], old)
	}
	return s.parts(k), true
}

// put keeps some parts, and returns their copy, which is valid as get's are.
func (s *shelf) put(name Snapshot, parts [][]byte) [][]byte {
	var sizes []int
	total := 0
	for _, part := range parts {
		sizes, total = append(sizes, len(part)), total+len(part)
	}
	if total == 0 || total >= len(s.room) {
		s.dropped = append(s.dropped, name)
		return cloneAll(nil, parts)
	}
	copies := s.parts(s.reserve(name, sizes, total))
	for i, part := range parts {
		copy(copies[i], part)
	}
	return copies
}

func (s *shelf) reserve(name Snapshot, sizes []int, total int) *kept {
	delete(s.byName, name) // its old place is then given up in silence
	if s.next+total > len(s.room) {
		s.dropBefore(len(s.room))
		s.next = 0
	}
	k := &kept{name, s.next, s.next + total, sizes}
	s.dropBefore(k.end)
	s.next = k.end
	s.byName[name], s.byAge = k, append(s.byAge, k)
	return k
}

// dropBefore frees the room from next up to an offset, and a place in the index.
func (s *shelf) dropBefore(end int) {
	for len(s.byAge) > 0 {
		k := s.byAge[0]
		if inTheWay := k.start >= s.next && k.start < end; !inTheWay && len(s.byAge) < mostKept {
			return
		}
		if s.byAge = s.byAge[1:]; s.byName[k.name] == k {
			delete(s.byName, k.name)
			s.dropped = append(s.dropped, k.name)
		}
	}
}

func (s *shelf) parts(k *kept) (parts [][]byte) {
	at := k.start
	for _, size := range k.sizes {
		parts, at = append(parts, s.room[at:at+size:at+size]), at+size
	}
	return parts
}

// takeDropped returns those dropped since it was last called, and not kept again.
func (s *shelf) takeDropped() []Snapshot {
	dropped := slices.DeleteFunc(s.dropped, func(name Snapshot) bool { return s.byName[name] != nil })
	s.dropped = nil
	return dropped
}

// cloneAll copies parts into the buffers of into.
func cloneAll(into, parts [][]byte) [][]byte {
	for len(into) < len(parts) {
		into = append(into, nil)
	}
	for i, part := range parts {
		into[i] = append(into[i][:0], part...)
	}
	return into
}

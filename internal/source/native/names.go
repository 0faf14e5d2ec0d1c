package native

import (
	"hash/maphash"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Past these limits a new name is copied each time it is used.
const (
	maxNames     = 2048
	maxNameBytes = 128 << 10
)

// names holds the names of zones, fenceposts, observations and effects.
var names nameTable

// nameTable turns views of C strings into lasting strings. It goes by their text, as
// a game may format many names in one buffer. A known name takes no lock, and
// a new one no allocation.
type nameTable struct {
	seed  maphash.Seed
	slots [2 * maxNames]atomic.Pointer[string] // open addressing, at most half full

	mu    sync.Mutex
	known []string
	bytes []byte
}

func (t *nameTable) init() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.seed, t.known, t.bytes = maphash.MakeSeed(), make([]string, 0, maxNames), make([]byte, 0, maxNameBytes)
	}
}

func (t *nameTable) of(name string) string {
	if name == "" {
		return "(unnamed)"
	}
	if known := t.slot(name).Load(); known != nil && *known == name {
		return *known
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	slot := t.slot(name)
	if slot.Load() == nil {
		if len(t.known) == maxNames || len(t.bytes)+len(name) > maxNameBytes {
			return strings.Clone(name)
		}
		t.bytes = append(t.bytes, name...)
		t.known = append(t.known, unsafe.String(&t.bytes[len(t.bytes)-len(name)], len(name)))
		slot.Store(&t.known[len(t.known)-1])
	}
	return *slot.Load()
}

// slot finds the slot that holds name, or the empty one where it belongs.
func (t *nameTable) slot(name string) *atomic.Pointer[string] {
	for i := maphash.String(t.seed, name); ; i++ {
		slot := &t.slots[i%uint64(len(t.slots))]
		if known := slot.Load(); known == nil || *known == name {
			return slot
		}
	}
}

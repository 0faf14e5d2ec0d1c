package engine

import "sync"

// nameTable numbers names in the order that the workers first use them. Its
// memory is set aside at the start, so it adds no allocation to the game's count.
type nameTable struct {
	mu    sync.Mutex
	names []string
	ids   map[string]int
}

func (t *nameTable) init(size int) {
	t.names, t.ids = make([]string, 0, size), make(map[string]int, size)
}

// id returns a name's number. A new name gets none once there are limit names.
func (t *nameTable) id(name string, limit int) (id int, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	id, found = t.ids[name]
	if !found && len(t.names) < limit {
		id, found = len(t.names), true
		t.names, t.ids[name] = append(t.names, name), id
	}
	return id, found
}

package game

// Spec lists everything a game can offer. There are two ways to fill it in.
//
// A three-method [Game] adds methods named like the fields:
//
//	Tasks() []game.Task
//	Parts() []game.Part
//	FixUp()
//	SaveSlot(slot int)
//	LoadSlot(slot int) error
//	Checksum() uint64
//	Dump(dst []byte) []byte
//
// A game that has no use for Step, Save or Load passes a Spec to [New].
//
// rbbench prints the abilities it found, so a mistyped method shows.
type Spec struct {
	// Step simulates a frame. Tasks, if there are any, run in its place.
	Step  func(f *Frame)
	Tasks []Task

	// Save and Load handle the state as one piece. Parts, if there are any,
	// are used in their place, and slots in place of either.
	Save  func(dst []byte) []byte
	Load  func(src []byte) error
	Parts []Part

	// FixUp runs alone after every restore, to rebuild what was not saved.
	FixUp func()

	// SaveSlot and LoadSlot suit pointer-rich games that clone their state
	// into slots of their own, numbered from 0. LoadSlot may consume the
	// slot: it is saved again before it is loaded again. Slots need Checksum.
	SaveSlot func(slot int)
	LoadSlot func(slot int) error

	// Checksum hashes the live gameplay state, in place of rbbench's hash of
	// the saved bytes.
	Checksum func() uint64

	// Dump appends the live gameplay state as text, a "name = value" line for
	// each field, so that a desync can be shown field by field.
	Dump func(dst []byte) []byte
}

// When says on which passes a task runs.
type When int

const (
	// EveryPass tasks run on resimulated and new frames alike. Only they may
	// change gameplay state.
	EveryPass When = iota
	// RenderOnly tasks run on the new frame of each tick.
	RenderOnly
	// OnConfirm tasks run once for each frame, after the tick's passes, when
	// its inputs become final. They read only what that frame queued, and
	// Frame.Input is not available to them.
	OnConfirm
)

// Task is one node of a frame's graph. Tasks that are not ordered, directly
// or through other tasks, may run at the same time.
type Task struct {
	Name  string
	After []string // tasks that must finish first
	// Exclusive names resources that one task at a time may use. Tasks that
	// share one always run in the same order: as declared, dependencies first.
	Exclusive []string
	Priority  int // of the tasks that are ready, the highest starts first
	When      When

	// Run does the work. Set Run or Split.
	Run   func(f *Frame)
	Split *Split
}

// Split spreads a task over an index range.
type Split struct {
	// Len gives the size of the range. It is called once for each chunk,
	// possibly at the same time, after the task's dependencies have run.
	Len func() int
	// Run handles the indexes from lo up to but not including hi. It is not
	// called for an empty range.
	Run func(f *Frame, lo, hi int)
	// Chunks is the number of pieces, whatever the number of workers. 0 is 8.
	Chunks int
}

// Chunks is the number of pieces in which the task runs.
func (t Task) Chunks() int {
	switch {
	case t.Split == nil:
		return 1
	case t.Split.Chunks <= 0:
		return 8
	}
	return t.Split.Chunks
}

// RunChunk runs one of the task's pieces, counted from 0.
func (t Task) RunChunk(f *Frame, chunk int) {
	if t.Split == nil {
		t.Run(f)
		return
	}
	n, chunks := t.Split.Len(), t.Chunks()
	if lo, hi := n*chunk/chunks, n*(chunk+1)/chunks; lo < hi {
		t.Split.Run(f, lo, hi)
	}
}

// Part is a named piece of the state. Parts are saved and loaded in
// parallel, so no two may touch the same memory.
type Part struct {
	Name     string
	Cosmetic bool // restored, but left out of the checksum
	Save     func(dst []byte) []byte
	Load     func(src []byte) error // must not keep src
}

// SpecOf returns what g offers.
func SpecOf(g Game) Spec {
	if c, ok := g.(*composed); ok {
		return c.spec
	}
	s := Spec{Step: g.Step, Save: g.Save, Load: g.Load}
	if m, ok := g.(interface{ Tasks() []Task }); ok {
		s.Tasks = m.Tasks()
	}
	if m, ok := g.(interface{ Parts() []Part }); ok {
		s.Parts = m.Parts()
	}
	if m, ok := g.(interface{ FixUp() }); ok {
		s.FixUp = m.FixUp
	}
	if m, ok := g.(interface{ SaveSlot(int) }); ok {
		s.SaveSlot = m.SaveSlot
	}
	if m, ok := g.(interface{ LoadSlot(int) error }); ok {
		s.LoadSlot = m.LoadSlot
	}
	if m, ok := g.(interface{ Checksum() uint64 }); ok {
		s.Checksum = m.Checksum
	}
	if m, ok := g.(interface{ Dump([]byte) []byte }); ok {
		s.Dump = m.Dump
	}
	return s
}

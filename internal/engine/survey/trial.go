package survey

import (
	"bytes"
	"fmt"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// A ring of ringBytes is far out of any cache, so a larger one is timed with fewer
	// slots. So is one whose lap would take over longestLap.
	ringBytes  = 256 << 20
	longestLap = 50 * time.Millisecond
	// The ways take turns, so that the machine's drift is the same for all.
	leastRounds, mostRounds = 3, 15
)

// Cost is the time of one save and of one restore, in nanoseconds.
type Cost struct {
	Save    int64 `json:"save"`
	Restore int64 `json:"restore"`
}

// Trial is what each way of keeping a part's snapshots took, all parts being kept so at once.
type Trial struct {
	// Own is the game's own save, and OwnDeltas that followed by a comparison. Neither has
	// a restore, and a program has neither.
	Own       int64 `json:"own"`
	OwnDeltas int64 `json:"own_deltas"`
	// Copy is a plain copy of the part, and Kept one of the bytes that are not left out.
	Copy Cost `json:"copy"`
	Kept Cost `json:"kept"`
	// Deltas compares in place of copying.
	Deltas Cost `json:"deltas"`
}

// standIn is a part's bytes with a ring of their own.
type standIn struct {
	save    func(dst []byte) []byte // the game's, or nil
	kept    int
	live    []byte
	image   []byte // the newest snapshot, for deltas
	scratch []byte
	ring    [][]byte
	logs    []undoLog // in the ring's memory
	// stirred is, by slot, the blocks that a frame changes.
	stirred [][]int
}

// newStandIn keeps sample, and changes it.
func newStandIn(sample []byte, c *census, slots int) *standIn {
	s := &standIn{kept: len(sample), live: sample, image: bytes.Clone(sample), logs: make([]undoLog, slots), stirred: make([][]int, slots)}
	// Each block changes as often as it did in the match. What is left over of a
	// block's share goes to the next, so that rare changes add up too.
	owed := 0
	for block := 0; block*result.DeltaBlock < len(sample); block++ {
		for slot := range slots {
			if owed += c.blockChanges(block); owed >= max(1, c.frames) {
				owed, s.stirred[slot] = owed-c.frames, append(s.stirred[slot], block)
			}
		}
	}
	return s
}

// allocate makes the ring, with the room to spare that the engine gives a save.
func (s *standIn) allocate() {
	buffer := func() []byte { return append(make([]byte, 0, len(s.live)+len(s.live)/4+pageBytes), s.live...) }
	for slot := range s.logs {
		s.ring = append(s.ring, buffer())
		s.logs[slot].old = s.ring[slot]
	}
	if s.save != nil {
		s.scratch = buffer()
	}
}

// stir does to state what a frame would.
func (s *standIn) stir(state []byte, slot int) {
	for _, block := range s.stirred[slot] {
		state[min(block*result.DeltaBlock+result.DeltaBlock/2, len(state)-1)]++
	}
}

// way is one way of keeping snapshots. Its restore, if it has one, is given the newest slot.
type way struct {
	save, restore func(s *standIn, slot int)
	// ownSave says that it runs the game's save, whose state cannot be stirred.
	ownSave bool
	note    func(*Trial, Cost)
}

// ways lists them, for restores that go back past so many saves.
func ways(undone int) []way {
	back := func(s *standIn, slot, by int) int { return (slot + len(s.ring) - by%len(s.ring)) % len(s.ring) }
	loaded := func(s *standIn, slot int) []byte { return s.ring[back(s, slot, min(undone, len(s.ring)-1))] }
	return []way{{
		save:    func(s *standIn, slot int) { copy(s.ring[slot], s.live) },
		restore: func(s *standIn, slot int) { copy(s.live, loaded(s, slot)) },
		note:    func(t *Trial, c Cost) { t.Copy = c },
	}, {
		save: func(s *standIn, slot int) { s.save(s.ring[slot][:0]) }, ownSave: true,
		note: func(t *Trial, c Cost) { t.Own = c.Save },
	}, {
		save:    func(s *standIn, slot int) { copy(s.ring[slot], s.live[:s.kept]) },
		restore: func(s *standIn, slot int) { copy(s.live[:s.kept], loaded(s, slot)) },
		note:    func(t *Trial, c Cost) { t.Kept = c },
	}, {
		save: func(s *standIn, slot int) { s.logs[slot].save(s.image, s.live) },
		restore: func(s *standIn, slot int) {
			for by := range undone {
				s.logs[back(s, slot, by)].undo(s.image)
			}
			copy(s.live, s.image)
		},
		note: func(t *Trial, c Cost) { t.Deltas = c },
	}, {
		save: func(s *standIn, slot int) { s.logs[slot].save(s.image, s.save(s.scratch[:0])) }, ownSave: true,
		note: func(t *Trial, c Cost) { t.OwnDeltas = c.Save },
	}}
}

// bench runs a step on every part at once, as the engine does.
type bench struct {
	parts []*standIn
	pool  *scheduler.Pool
	graph *scheduler.Graph
	spans []scheduler.Span
	work  func(part int)
	beat  func()
}

// step runs do on every part, and leaves their times in the spans.
func (b *bench) step(do func(*standIn, int), slot int) error {
	b.beat()
	b.work = func(part int) { do(b.parts[part], slot) }
	return b.pool.Run(b.graph, b.spans)
}

// lap saves into every slot, and then restores. It returns each part's mean, as the
// save that follows a restore finds other things in the caches than the rest do.
func (b *bench) lap(w way) ([]Cost, error) {
	costs, slots := make([]Cost, len(b.parts)), len(b.parts[0].ring)
	for slot := range slots {
		for _, s := range b.parts {
			if w.ownSave {
				s.stir(s.image, slot)
			} else {
				s.stir(s.live, slot)
			}
		}
		if err := b.step(w.save, slot); err != nil {
			return nil, err
		}
		for part, span := range b.spans {
			costs[part].Save += span.End - span.Start
		}
	}
	b.graph.Tune(b.spans)
	for part := range costs {
		costs[part].Save /= int64(slots)
	}
	if w.restore == nil {
		return costs, nil
	}
	err := b.step(w.restore, slots-1)
	for part, span := range b.spans {
		costs[part].Restore = span.End - span.Start
	}
	return costs, err
}

// runTrial times every way, on as many workers as the game had.
func runTrial(parts []*standIn, r Request, beat func()) (_ []Trial, err error) {
	b := &bench{parts: parts, spans: make([]scheduler.Span, len(parts)), beat: beat}
	tasks := make([]scheduler.Task, len(parts))
	for i := range parts {
		tasks[i] = scheduler.Task{Name: fmt.Sprint("part ", i), Run: func(_, _ int) { b.work(i) }}
	}
	if b.graph, err = scheduler.Compile(tasks); err != nil {
		return nil, err
	}
	b.pool = scheduler.NewPool(scheduler.Options{Workers: min(max(1, r.Workers), len(parts))})
	defer b.pool.Close()
	b.pool.Wake()

	type timed struct {
		way
		saves, restores [][]int64 // by part
	}
	var all []timed
	for _, w := range ways(r.Undone) {
		if !w.ownSave || parts[0].save != nil {
			all = append(all, timed{w, make([][]int64, len(parts)), make([][]int64, len(parts))})
		}
	}
	end := scheduler.Now() + int64(r.Timing)
	for round := 0; round < leastRounds || round < mostRounds && scheduler.Now() < end; round++ {
		for _, t := range all {
			// The first lap leaves the caches as this way would.
			if _, err := b.lap(t.way); err != nil {
				return nil, err
			}
			costs, err := b.lap(t.way)
			if err != nil {
				return nil, err
			}
			for part, c := range costs {
				t.saves[part], t.restores[part] = append(t.saves[part], c.Save), append(t.restores[part], c.Restore)
			}
		}
	}
	trials := make([]Trial, len(parts))
	for _, t := range all {
		for i := range trials {
			t.note(&trials[i], Cost{result.Summarize(t.saves[i]).P50, result.Summarize(t.restores[i]).P50})
		}
	}
	return trials, nil
}

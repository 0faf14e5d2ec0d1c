package search

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
)

const (
	// On the way to a node, a snapshot is kept about every checkpointFrames.
	checkpointFrames = 100
	// No trial begins at a node once so many from it have crashed.
	mostCrashes = 2
)

// searcher is one game process, and what the search knows of it.
type searcher struct {
	player  Player // nil until it is started, and after a crash
	room    int
	kept    map[explore.Snapshot]bool
	version int     // of the words that it watches
	words   []*word // those
	claims  []*claim
	pressed []pressing // the most promising last
	// objectives go with its measures.
	objectives [][2]*objective
	resident   int64
}

func (by *searcher) close() {
	if by.player != nil {
		by.player.Close()
	}
	*by = searcher{room: by.room}
}

// distance is how many frames it must play to reach a node.
func (by *searcher) distance(n *node) int {
	from := n
	for from.parent != nil && !by.kept[from.name] {
		from = from.parent
	}
	return n.frames - from.frames
}

// errand is one group of a batch, and why it is played.
type errand struct {
	from   *node
	trials [][]byte
	moves  []move // by trial
	// These are as in explore.Group.
	first, stride int
	saveAll       bool

	// It was chosen for a cell of a guide or an objective, or it plays a claim again, or presses on.
	cell      *cell
	guide     *guide
	objective *objective
	claim     *claim
	pressing  *pressing
	opens     bool // it is one of the openings
}

// only returns e with just one of its trials.
func (e errand) only(trial int) errand {
	e.trials, e.moves = e.trials[trial:trial+1], e.moves[trial:trial+1]
	return e
}

// work has one searcher play batches until the search is stopped.
func (s *Search) work(ctx context.Context, by *searcher, done func() bool) error {
	for stopped := false; !stopped; {
		if err := s.open(ctx, by); err != nil {
			return err
		}
		var (
			errands []errand
			batch   *explore.Batch
		)
		s.locked(func() {
			errands = s.nextErrands(by)
			batch = s.batchOf(by, errands)
		})
		report, err := by.player.Explore(ctx, batch)
		crash := process.CrashIn(err)
		if err != nil && crash == nil {
			return err
		}
		s.locked(func() {
			if crash != nil {
				s.crashed(errands, crash)
			} else {
				s.absorb(by, errands, report)
			}
			s.upkeep()
			s.stopped = s.stopped || done()
			stopped = s.stopped
			if crash != nil || s.outgrown(by) {
				by.close() // its next batch starts another process
			}
		})
	}
	return nil
}

func (s *Search) open(ctx context.Context, by *searcher) (err error) {
	if by.player == nil {
		by.player, err = s.o.Start(ctx)
		by.kept, by.version = map[explore.Snapshot]bool{}, -1
	}
	return err
}

func (s *Search) batchOf(by *searcher, errands []errand) *explore.Batch {
	b := &explore.Batch{Room: by.room, Dump: s.schedule.dump, Unconfirmed: s.unconfirmed, Ceiling: s.ceiling()}
	if by.version != s.watch.version {
		by.version, by.words, b.Rewatch = s.watch.version, s.watch.words, true
		for _, w := range by.words {
			b.Watch = append(b.Watch, w.id)
		}
	}
	for _, e := range errands {
		from, way := e.from.since(func(n *node) bool { return by.kept[n.name] })
		g := explore.Group{From: from.name, Frame: from.frames, First: e.first, Stride: e.stride, SaveAll: e.saveAll, Trials: e.trials}
		if e.pressing != nil && e.claim == nil { // a claim may play only a part of the stride
			g.KeepEnd = e.pressing.end
		}
		var inputs []byte
		for _, n := range way {
			if inputs = append(inputs, n.inputs...); n == e.from || s.memory.keeps && len(inputs) >= checkpointFrames*s.width {
				g.Legs, inputs, by.kept[n.name] = append(g.Legs, explore.Leg{Inputs: inputs, Keep: n.name}), nil, s.memory.keeps
			}
		}
		b.Groups = append(b.Groups, g)
	}
	return b
}

// ceiling is a pass that makes every tick far over budget. Play that has come to that has made
// its point, and would only slow the search.
func (s *Search) ceiling() float32 {
	const farOver = 3
	if s.usualPass.usual == 0 {
		return 0
	}
	return farOver * max(s.limit/float32(s.window), s.usualPass.usual)
}

func (s *Search) crashed(errands []errand, crash *process.Crash) {
	group, trial := explore.Locate(max(0, crash.Tick))
	e := errands[min(group, len(errands)-1)]
	trial = min(max(trial, 0), len(e.trials)-1)
	e.from.crashes++
	if errands[0].opens { // which has a batch to itself
		s.schedule.opened++
	}
	// The match ends a little after the crash, or where the trial does.
	frames := min(max(0, crash.Frame-s.o.Origin+1-e.from.frames), len(e.trials[trial])/s.width)
	s.suspects.add(Crashed, e.from, e.trials[trial][:frames*s.width], crash)
}

// usable reports whether trials may begin at a node.
func (s *Search) usable(n *node) bool {
	ceiling := s.ceiling()
	return n.frames+leastFrames <= s.o.Longest && n.crashes < mostCrashes && (ceiling == 0 || n.pace < ceiling)
}

// Try plays a match from its start, and returns its longest predicted tick and how many frames
// lead up to that. A tick over enough is timed twice. Run must have been called, and be over.
func (s *Search) Try(ctx context.Context, in plan.Inputs, enough float64) (tick float64, frames int, err error) {
	by := s.searchers[0]
	e := errand{from: s.start, trials: [][]byte{in.Bytes()}, first: s.window, stride: s.window, saveAll: s.schedule.saveShare > 0}
	var t timings
	for plays := 0; plays == 0 || plays == 1 && tick >= enough; plays++ {
		if err := s.open(ctx, by); err != nil {
			return 0, 0, err
		}
		batch := s.batchOf(by, []errand{e})
		batch.Ceiling, batch.Blind = 0, true
		report, err := by.player.Explore(ctx, batch)
		if err != nil {
			by.close()
			return 0, 0, err
		}
		if trial := &report.Groups[0].Trials[0]; plays == 0 {
			t = timings{passes: trial.Passes, looks: trial.Looks}
		} else {
			t.fold(trial)
		}
		ticks := t.ticks(s.start, s.window, s.usualRestore.usual)
		look := slices.IndexFunc(ticks, func(tick float32) bool { return float64(tick) >= enough })
		if look < 0 {
			look = slices.Index(ticks, slices.Max(ticks))
		}
		tick, frames = float64(ticks[look]), t.looks[look].Frames
	}
	return tick, frames, nil
}

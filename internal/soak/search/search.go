// Package search looks for the play that makes a game slow.
//
// It keeps an archive of states, each known by the inputs that lead to it, and plays short
// trials on from them. A state joins the archive if it is new or costly. What is new comes
// from the saved state alone: see watch.go and guide.go. What is costly is in costs.go, where
// to go on from in odds.go, and with what inputs in moves.go. The game's processes only play
// what they are told: see internal/engine/explore.
//
// Nothing here is a verdict. The search names suspects, which its caller plays in full.
package search

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/plan"
)

// Player is a running game that plays batches. A failure of the game's is a *process.Crash,
// and the end of it.
type Player interface {
	Explore(context.Context, *explore.Batch) (*explore.Report, error)
	Close()
}

// Options describe a search.
type Options struct {
	// Start sets up one more game, at the start of its match.
	Start func(context.Context) (Player, error)
	// Searchers is how many are to run, if Memory has room for them.
	Searchers int
	Memory    int64
	// Time is about how long the search will go on, and Now its clock.
	Time time.Duration
	Now  func() time.Duration
	Seed [2]uint64

	// Shape is inputs of the game's, with no frames.
	Shape plan.Inputs
	Rate  float64
	// Random makes up one of a soak's matches.
	Random func(frames int) plan.Inputs
	// Recorded is real play to take pieces from. With OnlyRecorded, no input is made up
	// unless the game describes its controls.
	Recorded     []plan.Inputs
	OnlyRecorded bool
	Superhuman   bool
	// Origin is the game's number for the first frame.
	Origin int
	// Longest is the most frames in a match.
	Longest int
	// Earlier is an archive to go on from, or nil.
	Earlier *Archive

	Depth int
	// Budget is the limit on a tick, or 0. Period stands in for it in judging what is large.
	Budget, Period int64
	// Limits are those on other measures, by their names in budgets.
	Limits map[string]int64
}

// Search is one under way. Only its searchers use it while Run is running.
type Search struct {
	o      Options
	width  int // of a frame's inputs
	window int // the passes in a tick
	limit  float32
	random *rand.Rand
	hands  *hands

	mu        sync.Mutex
	searchers []*searcher
	stopped   bool
	now       time.Duration

	start *node
	named explore.Snapshot
	watch watch
	costs costs
	// usualPass, usualSave and usualRestore are among the costs.
	usualPass, usualSave, usualRestore *objective
	suspects                           suspects
	schedule                           schedule
	odds                               odds
	surprises                          []*node // where words first changed
	resumed                            []*node // not yet played again
	memory                             memory

	unconfirmed bool
	randomWorst float32
	progress    Progress
	changed     []*guide // scratch
}

// Progress is what a search has done so far.
type Progress struct {
	Searchers, Trials, Frames int
	// Moves counts the trials by how their inputs were made.
	Moves map[string]int
	// States is the size of the archive, and Novel counts the trials that reached a new state.
	States, Novel int
	// Stepping is the time in the game's own steps, and Random the time in random play, of all searchers.
	Stepping, Random time.Duration
	// Worst is the longest predicted tick, and RandomWorst that of random play, in nanoseconds.
	Worst, RandomWorst int64
	// Words is how many words of the state are being watched.
	Words int
	// Unplayed counts the stretches of an earlier archive that have yet to be played again.
	Unplayed int
	// Memory is the most that the search's processes have held together, where that is known.
	Memory int64
	// Cramped says that the memory limit leaves no room for snapshots.
	Cramped bool
}

// New prepares a search. The caller must Close it.
func New(o Options) *Search {
	s := &Search{
		o: o, width: o.Shape.Players * o.Shape.Size, window: o.Depth + 1, limit: float32(o.Budget),
		random: rand.New(rand.NewPCG(o.Seed[0], o.Seed[1])), start: &node{name: explore.Start}, costs: newCosts(),
		watch:    watch{met: map[explore.Word]bool{}, classes: map[class]int{}},
		progress: Progress{Moves: map[string]int{}},
	}
	if o.Budget == 0 {
		s.limit = float32(o.Period)
	}
	s.hands, s.schedule.stride = newHands(o, s.random), leastStride
	s.suspects = suspects{search: s, scale: 1, limits: map[*objective]float32{}}
	usual := s.costs.of([]string{explore.PassName, budget.Save, budget.Restore})
	s.usualPass, s.usualSave, s.usualRestore = usual[0][1], usual[1][1], usual[2][0]
	s.resume(o.Earlier)
	return s
}

// Close ends the search's processes.
func (s *Search) Close() {
	for _, by := range s.searchers {
		by.close()
	}
}

// Run searches until done says to stop, which it is asked after every batch. It may use the
// search meanwhile. A crash before the first frame is an error.
func (s *Search) Run(ctx context.Context, done func() bool) error {
	if s.searchers == nil {
		if err := s.hire(ctx); err != nil {
			return err
		}
	}
	s.stopped = false
	errs := make([]error, len(s.searchers))
	var running sync.WaitGroup
	for i, by := range s.searchers {
		running.Go(func() {
			errs[i] = s.work(ctx, by, done)
			s.locked(func() { s.stopped = true })
		})
	}
	running.Wait()
	s.progress.Memory = max(s.progress.Memory, s.census())
	if err := ctx.Err(); err != nil {
		return err
	}
	return cmp.Or(errs...)
}

func (s *Search) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.o.Now()
	work()
}

// Progress returns the figures so far.
func (s *Search) Progress() Progress {
	p := s.progress
	p.Searchers, p.Words, p.Worst, p.RandomWorst = len(s.searchers), len(s.watch.words), int64(s.costs.tick.record), int64(s.randomWorst)
	p.Random, p.Unplayed = s.schedule.random, len(s.resumed)
	return p
}

// Match is some play from the start.
type Match struct {
	Inputs plan.Inputs
	// What it was chosen for happens in its last Lately frames, each of which takes about Pace
	// nanoseconds. Tick is the longest predicted for those, or 0.
	Lately     int
	Pace, Tick float64
	end        *node
}

// matchOf returns the play that leads to a node, and then more.
func (s *Search) matchOf(n *node, more []byte, tick float32) Match {
	data := append(n.tail(n.frames, s.width), more...)
	return Match{
		Inputs: s.o.Shape.AtRest(len(data) / s.width).StartingWith(data),
		Lately: 2 * s.schedule.stride, Pace: float64(max(n.pace+n.save, s.usualPass.usual)), Tick: float64(tick), end: n,
	}
}

// worstCell returns the tick's highest that has not been measured, or one of the start.
func (s *Search) worstCell() *cell {
	worst, tick := &cell{node: s.start}, s.costs.tick
	for _, c := range append(slices.Clip(tick.ladder), cmp.Or(tick.best, worst)) {
		if c.first[0] > worst.first[0] && !c.node.measured {
			worst = c
		}
	}
	return worst
}

// Worst returns the match with the longest predicted tick, of those that have not been Measured.
// Its Tick is 0 if there is none.
func (s *Search) Worst() Match {
	c := s.worstCell()
	return s.matchOf(c.node, nil, c.first[0])
}

// WorstSize returns that match's Tick, its Pace and its length, without the cost of its inputs.
func (s *Search) WorstSize() (tick, pace float64, frames int) {
	c := s.worstCell()
	return float64(c.first[0]), float64(c.node.pace + c.node.save), c.node.frames
}

// UsualTick is the predicted nanoseconds of a tick in random play.
func (s *Search) UsualTick() float64 { return float64(s.costs.tick.usual) }

// Newest returns a match that leads to a state which has been little tried, or as much of one
// as takes some time to play.
func (s *Search) Newest(most time.Duration) Match {
	n := s.choose().from
	for n.parent != nil && time.Duration(float32(n.frames)*n.pace) > most {
		n = n.parent
	}
	return s.matchOf(n, nil, 0)
}

// SkipConfirmations leaves the confirmation tasks out from now on, and reports whether that is news.
func (s *Search) SkipConfirmations() (news bool) {
	news, s.unconfirmed = !s.unconfirmed, true
	return news
}

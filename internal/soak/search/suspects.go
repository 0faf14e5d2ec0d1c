package search

import (
	"math"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/process"
)

// Suspect is a match that may show a failure, if it is played in full in a fresh process.
type Suspect struct {
	Match
	Reason Reason
	Crash  *process.Crash
	kind   *slowKind
}

// Reason is why a match is suspected.
type Reason int

// The reasons.
const (
	// Slow is for a tick that should be over budget.
	Slow Reason = iota
	// SlowOnce is for one that was so in a single play. That is mostly the machine's doing,
	// but may be a cost that each process pays only once.
	SlowOnce
	// OverLimit is for a cost that has a budget of its own.
	OverLimit
	// Crashed is for a crash or a hang.
	Crashed
	// Differed is for two plays of the same inputs that gave different checksums.
	Differed
)

const (
	// A tick is suspected from this share of the budget, as a rollback may cost more than its passes.
	nearShare = 0.9
	// A slow match is held back while the search makes it slower, since one at the very edge
	// would not fail reliably. It is ripe at clearShare of the budget, or after growthPause
	// with no gain. One that is slow throughout takes long to judge, and a searcher that shares a
	// core with another finds it slower than it is, so that waits for steadyShare or steadyPause.
	clearShare, steadyShare  = 1.4, 2.3
	growthPause, steadyPause = time.Second, 3 * time.Second
	// Two brief spikes in one measure pass for the same if they are within likeShare in size.
	likeShare = 0.3
	// A known kind is looked at again after firstRetry, and then ever more seldom, in case
	// another cause is like it.
	firstRetry = 8 * time.Second
	// mostPending bounds the suspects that wait.
	mostPending = 8
)

// slowKind is the slow ticks that seem to have one cause.
type slowKind struct {
	blame
	best     *node // or nil, if none is waiting
	tick     float32
	improved time.Duration
	// Once it has been judged, only a tick over least is of interest, or any after retry.
	least        float32
	retry, pause time.Duration
}

type suspects struct {
	search *Search
	kinds  []*slowKind
	// scale is a tick's real time over its predicted one, if that is more than 1.
	scale          float32
	pending, spare []*Suspect
	limits         map[*objective]float32 // the values at which each was last suspected
}

// wants reports whether a look's tick is slow enough, and unlike those that are known.
func (p *suspects) wants(t *timings, look int, tick float32) (blame, bool) {
	s := p.search
	if s.o.Budget == 0 || tick*p.scale < nearShare*s.limit {
		return blame{}, false
	}
	b, own := blameFor(t, look, tick, s.window)
	if !own {
		return b, false
	}
	k := p.kindOf(b)
	return b, k == nil || k.best != nil && tick > k.tick*tickRung && !p.isClear(k) || k.best == nil && (tick > k.least || s.now > k.retry)
}

func (p *suspects) isClear(k *slowKind) bool {
	if k.steady {
		return k.tick*p.scale >= steadyShare*p.search.limit
	}
	return k.tick*p.scale >= clearShare*p.search.limit
}

func (k *slowKind) patience() time.Duration {
	if k.steady {
		return steadyPause
	}
	return growthPause
}

func (p *suspects) kindOf(b blame) *slowKind {
	for _, k := range p.kinds {
		if k.measure == b.measure && k.steady == b.steady && (b.steady || math.Abs(float64(b.excess/k.excess-1)) < likeShare) {
			return k
		}
	}
	return nil
}

func (p *suspects) addSlow(b blame, tick float32, n *node) {
	k := p.kindOf(b)
	if k == nil {
		k = &slowKind{blame: b, pause: firstRetry}
		p.kinds = append(p.kinds, k)
	}
	k.best, k.tick, k.improved = n, tick, p.search.now
}

// addSlowOnce keeps the first few, which are the likeliest to be first-time costs.
func (p *suspects) addSlowOnce(tick float32, e errand, frames int) {
	if len(p.spare) < mostPending && tick > p.search.limit {
		p.spare = append(p.spare, &Suspect{Match: p.search.matchOf(e.from, e.trials[0][:frames*p.search.width], tick), Reason: SlowOnce})
	}
}

func (p *suspects) add(reason Reason, n *node, more []byte, crash *process.Crash) {
	list := &p.pending
	if reason == Differed {
		list = &p.spare
	}
	if len(*list) < mostPending && (reason != Differed || !slices.ContainsFunc(*list, func(s *Suspect) bool { return s.Reason == Differed })) {
		*list = append(*list, &Suspect{Match: p.search.matchOf(n, more, 0), Reason: reason, Crash: crash})
	}
}

// checkLimits suspects a new record that may break a budget other than the tick's.
func (p *suspects) checkLimits(o *objective, n *node) {
	const again = 1.5 // times the last suspect's
	s, value := p.search, o.record
	limit, limited := s.o.Limits[o.measure]
	if o.steady && !isOfRestores(o.measure) {
		value *= float32(s.window)
	}
	if limited && o.measure != budget.Tick && value > float32(limit) && value > again*p.limits[o] {
		p.limits[o] = value
		p.add(OverLimit, n, nil, nil)
	}
}

// ripe returns a kind whose match should be judged now. Those that have been before are spare work.
func (p *suspects) ripe(spare, last bool) *slowKind {
	s := p.search
	for _, k := range p.kinds {
		if k.best != nil && (spare || k.tick > k.least) && (last || p.isClear(k) || s.now-k.improved > k.patience()) {
			return k
		}
	}
	return nil
}

// HasSuspect reports whether NextSuspect would return one.
func (s *Search) HasSuspect(spare bool) bool {
	p := &s.suspects
	return len(p.pending) > 0 || p.ripe(spare, false) != nil || spare && len(p.spare) > 0
}

// HasPending reports whether the next suspect is a crash or a cost over its own limit.
func (s *Search) HasPending() bool { return len(s.suspects.pending) > 0 }

// NextSuspect returns the next match to judge, or nil. With spare, that may be one that is
// unlikely to show anything new. With last, none is held back to grow.
func (s *Search) NextSuspect(spare, last bool) (next *Suspect) {
	p := &s.suspects
	switch k := p.ripe(spare, last); {
	case len(p.pending) > 0:
		next, p.pending = p.pending[0], p.pending[1:]
	case k != nil:
		next = &Suspect{Match: s.matchOf(k.best, nil, k.tick), Reason: Slow, kind: k}
		k.best, k.least, k.retry, k.pause = nil, math.MaxFloat32, s.now+k.pause, 2*k.pause
		// The plays that made it are among those that were slow once.
		p.spare = slices.DeleteFunc(p.spare, func(once *Suspect) bool {
			return once.Reason == SlowOnce && math.Abs(once.Tick/next.Tick-1) < likeShare
		})
	case spare && len(p.spare) > 0:
		next, p.spare = p.spare[0], p.spare[1:]
	}
	return next
}

// Cleared says that a suspect's longest tick really took so many nanoseconds, and broke no budget.
func (s *Search) Cleared(suspect *Suspect, measured int64) {
	const leastGain = 1.05
	if k := suspect.kind; k != nil {
		k.least = float32(suspect.Tick) * max(leastGain, s.limit/float32(max(measured, 1)))
	}
}

// Measured says what the longest tick of a match really took.
func (s *Search) Measured(m Match, measured int64) {
	const most = 2 // any more is a cost that the search does not see, and not a factor
	s.suspects.scale, m.end.measured = float32(min(max(1, float64(measured)/m.Tick), most)), true
}

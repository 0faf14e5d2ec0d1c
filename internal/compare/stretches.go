package compare

import (
	"math/rand/v2"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
)

const (
	// A stretch has at least stretchTicks and lasts stretchTime, or its own noise would
	// outweigh the time that it saves. At a 12 ms tick, 15 ticks tell as much as 30.
	stretchTicks, stretchTime = 15, 100 * time.Millisecond
	// Beyond maxStretches, most of a pair's time goes on reaching its stretch.
	maxStretches = 8
	// warmTicks roll back before a stretch, untimed, to fill the caches and snapshots.
	warmTicks = 2
	// A stretch tells less than a whole match, so it must take under worthShare of the time.
	worthShare = 0.6
)

// stretch is the part of the match that a pair times: the ticks from from up to to.
// Those before lead are played with no rollback.
type stretch struct {
	plans          *plan.List
	lead, from, to int
}

func (s stretch) isWhole() bool { return s.from == 0 && s.to == s.plans.Ticks }

// stretches cuts a match into equal stretches, and hands them out so that they cover
// it evenly. A process has a speed of its own, above all in a memory-bound game, and
// only more processes can average that out.
type stretches struct {
	plans *plan.List
	count int   // 0 if they would save too little
	left  []int // of this round
}

func (s *stretches) whole() stretch { return stretch{plans: s.plans, to: s.plans.Ticks} }

// learn works out, from a whole match, whether stretches would save time. ticks
// is the time of one side's ticks.
func (s *stretches) learn(p played, ticks time.Duration) {
	count := min(maxStretches, s.plans.Ticks/stretchTicks, int(ticks/stretchTime))
	if s.count > 0 || count == 0 {
		return
	}
	// On average half of the match lies before a stretch, at one pass a tick.
	share := 1/float64(count) + float64(s.plans.Ticks)/2/float64(s.plans.Passes())
	if float64(p.starting)+share*float64(p.playing) < worthShare*float64(p.starting+p.playing) {
		s.count = count
	}
}

// next returns a stretch, or the whole match if that is nearly as quick.
func (s *stretches) next() stretch {
	if s.count == 0 {
		return s.whole()
	}
	if len(s.left) == 0 {
		s.left = rand.Perm(s.count)
	}
	i := s.left[0]
	s.left = s.left[1:]
	return s.at(i)
}

func (s *stretches) bounds(i int) (from, to int) {
	return i * s.plans.Ticks / s.count, (i + 1) * s.plans.Ticks / s.count
}

func (s *stretches) at(i int) stretch {
	from, to := s.bounds(i)
	lead := max(0, from-warmTicks)
	return stretch{s.plans.Shortcut(lead), lead, from, to}
}

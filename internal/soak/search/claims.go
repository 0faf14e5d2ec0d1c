package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A time counts once it has been as long in so many plays.
	playsToBelieve = 3
	// A claim for several frames in a row is steadyOdds times as likely to hold as one for a single frame.
	steadyOdds = 8
	// mostClaims bounds those that wait for a searcher. The least promising go.
	mostClaims = 16
	// Claims take up to claimShare of the time, and up to urgentShare if they are for
	// urgentPart of the budget or more.
	claimShare, urgentShare, urgentPart = 0.06, 0.35, 0.25
)

// claim is a trial whose times would set a record, if they are no noise.
type claim struct {
	errand  errand // of one trial
	timings timings
	promise float32
	urgent  bool
}

// weigh looks at the costs of a trial. It believes sizes at once, and times once they have come
// back. Until then it asks the same process for another play.
func (s *Search) weigh(by *searcher, e errand, t *timings) {
	b := s.branch(e.from, e.trials[0], t.passes)
	ticks := t.ticks(e.from, s.window, s.usualRestore.usual)
	c, end := claim{errand: e}, 0
	for look, l := range t.looks {
		believed := t.plays >= playsToBelieve
		// A pile-up that is being pressed on is slow to play again, and no noise is so even.
		even := e.pressing != nil && e.pressing.lives > 0 && t.isEven(look, ticks[look], s.window)
		claims := func(o *objective, value float32) {
			promise := value / max(o.bar, leastCost)
			if o.steady {
				promise *= steadyOdds
			}
			c.promise, c.urgent, end = max(c.promise, promise), c.urgent || value > urgentPart*s.limit, l.Frames
		}
		see := func(o *objective, value float32) {
			if t.plays == 1 && e.moves[0] == moveRandom {
				o.observe(value)
			}
			switch {
			case !o.beatenBy(value):
			case believed || o.exact() || even && (o.steady || o == s.costs.tick):
				s.raise(e, o, value, b.at(l.Frames))
			case e.pressing == nil || e.pressing.lives == 0:
				claims(o, value)
			}
		}
		t.each(look, see)
		see(s.costs.tick, ticks[look])
		if e.moves[0] == moveRandom && ticks[look] > s.randomWorst*tickRung {
			if believed {
				s.randomWorst = ticks[look]
			} else {
				c.urgent, end = true, l.Frames
			}
		}
		switch kind, wanted := s.suspects.wants(t, look, ticks[look]); {
		case wanted && (believed || even):
			s.suspects.addSlow(kind, ticks[look], b.at(l.Frames))
		case wanted:
			claims(s.costs.tick, ticks[look])
			if t.plays == 1 && !kind.steady {
				s.suspects.addSlowOnce(ticks[look], e, l.Frames)
			}
		}
	}
	if end > 0 {
		c.errand.trials, c.errand.claim, c.timings = [][]byte{e.trials[0][:end*s.width]}, nil, *t
		c.promise *= float32(t.plays * t.plays)
		by.claims = append(by.claims, &c)
		slices.SortStableFunc(by.claims, func(a, b *claim) int { return cmp.Compare(b.rank(), a.rank()) })
		by.claims = by.claims[:min(len(by.claims), mostClaims)]
	}
}

func (c *claim) rank() float32 {
	if c.errand.moves[0] == moveRandom && c.urgent {
		return math.MaxFloat32 // or random play would seem to do worse than it does
	}
	return c.promise
}

func (s *Search) raise(e errand, o *objective, value float32, n *node) {
	const gain = 0.25
	o.raise(value, n)
	if o == e.objective {
		o.own = min(1, o.own+gain)
	} else if o.steady {
		o.own = max(o.own, gain)
	}
	s.hands.noteHelp(n.inputs)
	s.suspects.checkLimits(o, n)
}

package bisect

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

const (
	// A probe for a slowdown first gets the time of firstPairs pairs of processes.
	// One that is halfway would never decide, so it cannot have all of --max-time.
	firstPairs = 12
	// While it could be like good and like bad, it is made again for longerBy times
	// as long. tries bounds that, and the judgements of a budget.
	longerBy, tries = 4, 3
	// Under spikeOnly, a general slowdown does not end a comparison before a spike
	// is proved. A higher threshold would raise the bar for a spike too.
	spikeOnly = 0.25
	// A spike may be in other ticks where a commit plays another match, and a busy
	// machine may hide some of its ticks. So one with this share of the excess is
	// taken for the same.
	movedSpikeShare = 0.5
)

// reading says whether a commit has the symptom.
type reading struct {
	skip *Skip
	bad  bool
	// For a slowdown: the loss against the base, and whether it is surely above zero.
	loss   float64
	slower bool
}

func lossOf(change float64) float64 { return math.Log1p(change) }
func changeOf(loss float64) float64 { return math.Expm1(loss) }

// read tells whether head is like base, or has the symptom. For a slowdown, that
// is about the given loss.
func (s *search) read(ctx context.Context, base, head Commit, loss float64) (reading, error) {
	switch s.Symptom {
	case Slowdown:
		return s.readSlowdown(ctx, base, head, loss)
	case Spike:
		return s.readSpike(ctx, base, head)
	}
	return s.readBudget(ctx, head)
}

// readEnds is read for a span whose first commit is not known to be like good.
func (s *search) readEnds(ctx context.Context, sp span, loss float64) (reading, error) {
	if s.Symptom == BrokenBudget {
		if r, err := s.readBudget(ctx, sp.first()); err != nil || r.skip != nil || r.bad {
			return reading{skip: r.skip}, err
		}
	}
	return s.read(ctx, sp.first(), sp.last(), loss)
}

func (s *search) readSlowdown(ctx context.Context, base, head Commit, loss float64) (reading, error) {
	pair := max(1, time.Duration(s.Overall.Elapsed)/time.Duration(max(1, len(s.Overall.Pairs))))
	q := Question{Kind: Compare, Base: base.Hash, Head: head.Hash, Threshold: changeOf(loss / 2), MaxTime: firstPairs * pair}
	for try := 1; ; try++ {
		a, err := s.ask(ctx, q)
		if err != nil || a.Skip != nil {
			return reading{skip: a.Skip}, err
		}
		c := a.Comparison
		measured := fmt.Sprintf("%s (%s to %s)", Percent(c.Change), Percent(c.Low), Percent(c.High))
		if c.Low > 0 || c.High < changeOf(loss) || try == tries {
			r := reading{bad: c.Change > q.Threshold, loss: lossOf(c.Change), slower: c.Low > 0}
			return s.tell(r, measured), nil
		}
		fmt.Fprintf(s.log, "  %s: measuring for longer\n", measured)
		q.MaxTime *= longerBy
	}
}

func (s *search) spikeThreshold() float64 { return max(s.scenario.threshold, spikeOnly) }

func (s *search) readSpike(ctx context.Context, base, head Commit) (reading, error) {
	a, err := s.ask(ctx, Question{Kind: Compare, Base: base.Hash, Head: head.Hash, Threshold: s.spikeThreshold()})
	switch c := a.Comparison; {
	case err != nil || a.Skip != nil:
		return reading{skip: a.Skip}, err
	case s.hasSpike(c):
		return s.tell(reading{bad: true}, "has the spike"), nil
	case c.Verdict == result.Pass || len(c.Spikes) > 0:
		return s.tell(reading{}, "lacks the spike"), nil
	default:
		return s.undecided(head, c.Reason), nil
	}
}

// hasSpike reports whether c has the bad commit's worst spike, or one like it.
func (s *search) hasSpike(c *result.Comparison) bool {
	sought := s.Overall.Spikes[0]
	return slices.ContainsFunc(c.Spikes, func(found result.Spike) bool {
		asLarge := float64(found.Head-found.Base) >= movedSpikeShare*float64(sought.Head-sought.Base)
		return slices.Contains(found.Ticks, sought.Tick) || asLarge
	})
}

func (s *search) readBudget(ctx context.Context, head Commit) (reading, error) {
	for try := 1; ; try++ {
		a, err := s.ask(ctx, Question{Kind: Judge, Head: head.Hash, Budget: s.Budget})
		switch verdict := s.budgetVerdict(a); {
		case err != nil || a.Skip != nil:
			return reading{skip: a.Skip}, err
		case len(a.Checks) == 0:
			return s.tell(reading{}, "lacks what "+s.Budget+" limits"), nil
		case verdict != result.Inconclusive:
			return s.tell(reading{bad: verdict == result.Fail}, s.Budget+" "+a.Checks[0].Reason), nil
		case try == tries:
			return s.undecided(head, s.Budget+" "+a.Checks[0].Reason), nil
		}
		fmt.Fprintf(s.log, "  %s %s: measuring again\n", s.Budget, a.Checks[0].Reason)
	}
}

// budgetVerdict is an answer's verdict on the broken budget. What a commit does
// not have keeps its budget.
func (s *search) budgetVerdict(a Answer) result.Verdict {
	if i := slices.IndexFunc(a.Checks, func(c result.Check) bool { return c.Name == s.Budget }); i >= 0 {
		return a.Checks[i].Verdict
	}
	return result.Pass
}

func (s *search) undecided(head Commit, why string) reading {
	skip := Skip{Commit: head.Hash, Cause: Undecided, Detail: why}
	s.skip(skip)
	return reading{skip: &skip}
}

// tell logs a reading, and returns it.
func (s *search) tell(r reading, evidence string) reading {
	side := "good"
	if r.bad {
		side = "bad"
	}
	fmt.Fprintf(s.log, "  %s: %s\n", side, evidence)
	return r
}

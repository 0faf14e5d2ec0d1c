package bisect

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// attempts is how often a spike or a broken budget is searched for. One wrong
// answer leads to an innocent commit, which its confirmation then clears.
const attempts = 2

// history is the shape of a repository, as baseref.History gives it.
type history interface {
	Line(ctx context.Context, from, to string) ([]Commit, error)
	Fork(ctx context.Context, a, b string) (string, error)
}

// scenario is what the search knows of one way to play the game.
type scenario struct {
	name      string
	threshold float64
	budgeted  bool
}

// search fills in a Bisection.
type search struct {
	*Bisection
	history  history
	probe    prober
	log      io.Writer
	scenario scenario // in which the symptom shows
}

// span is commits of which each is a parent of the next. The first is like good,
// and the last is worse.
type span struct {
	line []Commit
	// loss is the logarithm of the ratio of the last one's tick to the first's, so
	// that the losses of neighbouring spans add up.
	loss float64
}

func (sp span) first() Commit { return sp.line[0] }
func (sp span) last() Commit  { return sp.line[len(sp.line)-1] }

// run searches the line from the good commit to the bad one.
func (s *search) run(ctx context.Context, line []Commit, scenarios []scenario) error {
	if err := s.findSymptom(ctx, scenarios); err != nil || s.Symptom == "" {
		return err
	}
	var err error
	if s.Symptom == Slowdown {
		err = s.explainSlowdown(ctx, span{line, lossOf(s.Overall.Change)})
	} else {
		err = s.findFirst(ctx, span{line: line})
	}
	if err == nil {
		s.conclude()
	}
	return err
}

// findFirst finds the commit that brought a symptom which a commit has or lacks.
func (s *search) findFirst(ctx context.Context, whole span) error {
	for attempt := 0; attempt < attempts && len(s.Steps) == 0; attempt++ {
		gap, _, err := s.locate(ctx, whole)
		if err != nil {
			return err
		}
		a, guilty, err := s.confirmFirst(ctx, gap)
		if err != nil {
			return err
		}
		if guilty {
			s.Steps = append(s.Steps, confirmed(gap, a))
		}
	}
	return nil
}

// confirmFirst reports whether a gap's end has the symptom and its start lacks it.
func (s *search) confirmFirst(ctx context.Context, gap span) (_ Answer, guilty bool, _ error) {
	if s.Symptom == Spike {
		a, err := s.confirm(ctx, gap, s.spikeThreshold())
		return a, err == nil && a.Skip == nil && s.hasSpike(a.Comparison), err
	}
	// A gate judges only its head by the budgets.
	fmt.Fprintf(s.log, "making sure of %s\n", Title(gap.first()))
	if before, err := s.readBudget(ctx, gap.first()); err != nil || before.bad {
		return Answer{}, false, err
	}
	a, err := s.confirm(ctx, gap, s.scenario.threshold)
	return a, s.budgetVerdict(a) == result.Fail, err
}

// locate finds where the symptom begins in a span, and follows a merge into the
// branch that brought it. rest is the lines before and after that gap.
func (s *search) locate(ctx context.Context, sp span) (gap span, rest [][]Commit, err error) {
	gap, rest, err = s.narrow(ctx, sp)
	if err != nil || len(gap.line) > 2 {
		return gap, rest, err
	}
	for _, parent := range gap.last().Parents {
		if parent == gap.first().Hash {
			continue
		}
		branch, guilty, err := s.examineBranch(ctx, gap, parent)
		if err != nil {
			return gap, rest, err
		}
		if guilty {
			inner, innerRest, err := s.locate(ctx, branch)
			return inner, append(rest, innerRest...), err
		}
	}
	return gap, rest, nil
}

// narrow halves a span until only skipped commits are left inside it. Every
// probe is against the span's first commit, so their errors do not add up.
func (s *search) narrow(ctx context.Context, sp span) (gap span, rest [][]Commit, err error) {
	low, high := 0, len(sp.line)-1
	lowLoss, highLoss := 0.0, sp.loss
	for {
		offset, found := s.pick(sp.line[low : high+1])
		if !found {
			return span{sp.line[low : high+1], highLoss - lowLoss}, [][]Commit{sp.line[:low+1], sp.line[high:]}, nil
		}
		at := low + offset
		fmt.Fprintf(s.log, "%s left: trying %s\n", wording.Count(high-low, "commit"), Title(sp.line[at]))
		r, err := s.read(ctx, sp.first(), sp.line[at], sp.loss)
		switch {
		case err != nil:
			return gap, nil, err
		case r.skip != nil && r.skip.Commit != sp.line[at].Hash:
			return gap, nil, fmt.Errorf("commit %s ran before, and now %s: %s", Short(r.skip.Commit), r.skip.Cause.Words(), r.skip.Detail)
		case r.skip != nil:
		case r.bad:
			high, highLoss = at, r.loss
		default:
			low, lowLoss = at, r.loss
		}
	}
}

// pick returns the next commit to try inside a line: the middle of the longest
// run without a skipped one, since a broken commit's neighbours often are too.
func (s *search) pick(line []Commit) (at int, found bool) {
	longest, run := 0, 0
	for i := 1; i < len(line)-1; i++ {
		run++
		if s.isSkipped(line[i]) {
			run = 0
		}
		if run > longest {
			longest, at = run, i-run/2
		}
	}
	return at, longest > 0
}

// examineBranch reports whether the branch that a merge took in, up to its tip,
// has the symptom by itself.
func (s *search) examineBranch(ctx context.Context, merge span, tip string) (branch span, guilty bool, err error) {
	fork, err := s.history.Fork(ctx, merge.first().Hash, tip)
	if err != nil || fork == "" {
		return branch, false, err
	}
	if branch.line, err = s.history.Line(ctx, fork, tip); err != nil {
		return branch, false, err
	}
	fmt.Fprintf(s.log, "%s is a merge: trying its branch\n", Short(merge.last().Hash))
	for len(branch.line) > 1 {
		switch {
		case s.isSkipped(branch.first()):
			branch.line = branch.line[1:]
		case s.isSkipped(branch.last()):
			branch.line = branch.line[:len(branch.line)-1]
		default:
			r, err := s.readEnds(ctx, branch, merge.loss)
			if err != nil || r.skip == nil {
				return span{branch.line, r.loss}, r.bad, err
			}
		}
	}
	return branch, false, nil
}

// confirm gates the end of a gap against its start, in fresh measurements.
func (s *search) confirm(ctx context.Context, gap span, threshold float64) (Answer, error) {
	fmt.Fprintf(s.log, "confirming %s against %s\n", Title(gap.last()), Short(gap.first().Hash))
	return s.ask(ctx, Question{Kind: Confirm, Base: gap.first().Hash, Head: gap.last().Hash, Threshold: threshold, Budget: s.Budget})
}

func confirmed(gap span, a Answer) Step {
	return Step{Commits: gap.line[1:], Change: a.Comparison.Change, Function: a.Function, Result: a.Result, Comparison: a.Comparison, Checks: a.Checks}
}

// ask puts a question in the scenario, and notes a commit that it skips.
func (s *search) ask(ctx context.Context, q Question) (Answer, error) {
	q.Scenario = s.scenario.name
	a, err := s.probe(ctx, q)
	if err == nil && a.Skip != nil {
		s.skip(*a.Skip)
	}
	return a, err
}

func (s *search) skip(skip Skip) {
	fmt.Fprintf(s.log, "  %s %s\n", Short(skip.Commit), skip.Cause.Words())
	if !s.isSkipped(Commit{Hash: skip.Commit}) {
		s.Skipped = append(s.Skipped, skip)
	}
}

func (s *search) isSkipped(c Commit) bool {
	return slices.ContainsFunc(s.Skipped, func(skip Skip) bool { return skip.Commit == c.Hash })
}

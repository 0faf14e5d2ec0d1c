package bisect

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/result"
)

// findSymptom takes the first scenario in which the bad commit is worse than the
// good one. If there is none, it gives the search its outcome.
func (s *search) findSymptom(ctx context.Context, scenarios []scenario) error {
	outcome, reason := NoWorse, ""
	for _, s.scenario = range scenarios {
		s.Scenario = s.scenario.name
		fmt.Fprintf(s.log, "%smeasuring the bad commit %s against the good one, %s\n", s.inScenario(), Short(s.Bad.Hash), Short(s.Good.Hash))
		doubt, err := s.findBrokenBudget(ctx)
		if err == nil && s.Symptom == "" {
			err = s.compareEnds(ctx)
		}
		if err != nil || s.Symptom != "" {
			return err
		}
		if s.Overall.Verdict != result.Pass {
			doubt = s.Overall.Reason
		}
		if outcome == NoWorse && doubt != "" {
			outcome, reason = Unsure, "cannot tell whether the bad commit is worse than the good one: "+s.inScenario()+doubt
		}
	}
	if outcome == NoWorse && len(scenarios) > 1 {
		reason = fmt.Sprintf("the bad commit is no worse than the good one in any of %d scenarios", len(scenarios))
	} else if outcome == NoWorse {
		reason = "the bad commit is no worse than the good one: " + s.Overall.Reason
	}
	if len(scenarios) > 1 {
		s.Scenario, s.Overall = "", nil
	}
	s.end(outcome, reason)
	return nil
}

// findBrokenBudget looks for a budget that the bad commit breaks and the good one
// keeps. doubt is why that could not be ruled out, if it could not.
func (s *search) findBrokenBudget(ctx context.Context) (doubt string, err error) {
	if !s.scenario.budgeted {
		return "", nil
	}
	bad, err := s.askOfEnds(ctx, Question{Kind: Judge, Head: s.Bad.Hash})
	if err != nil {
		return "", err
	}
	for _, c := range bad.Checks {
		if c.Verdict == result.Inconclusive {
			doubt = "in the bad commit, " + c.Name + " " + c.Reason
		}
		if c.Verdict != result.Fail {
			continue
		}
		good, err := s.askOfEnds(ctx, Question{Kind: Judge, Head: s.Good.Hash, Budget: c.Name})
		switch {
		case err != nil:
			return "", err
		case len(good.Checks) == 0 || good.Checks[0].Verdict == result.Pass:
			s.Symptom, s.Budget, s.Overall = BrokenBudget, c.Name, nil
			fmt.Fprintf(s.log, "  %s %s\n", c.Name, c.Reason)
			return "", nil
		case good.Checks[0].Verdict == result.Fail:
			s.notice("the good commit breaks the budget " + c.Name + " too: to find where that began, give an earlier --good")
		default:
			doubt = "in the good commit, " + c.Name + " " + good.Checks[0].Reason
		}
	}
	return doubt, nil
}

// compareEnds looks for a new spike, or else a slowdown.
func (s *search) compareEnds(ctx context.Context) error {
	a, err := s.askOfEnds(ctx, Question{Kind: Compare, Base: s.Good.Hash, Head: s.Bad.Hash, Threshold: s.scenario.threshold})
	if err != nil {
		return err
	}
	c := a.Comparison
	fmt.Fprintf(s.log, "  %s\n", c.Reason)
	s.Overall = c
	// A loss that is certain can be found, even if it is not certain to be over the threshold.
	slower := c.Verdict != result.Pass && c.Low > 0 && c.Change > c.Threshold
	// A large slowdown would end a probe before it could prove a spike.
	if len(c.Spikes) > 0 && (!slower || c.High < s.spikeThreshold()) {
		s.Symptom = Spike
		if slower {
			s.notice("the bad commit is also slower in general, by " + Percent(c.Change) + ": if the spike's commit does not account for that, bisect again on each side of it")
		}
	} else if slower {
		s.Symptom = Slowdown
	}
	return nil
}

// askOfEnds is ask for the two commits that cannot be skipped.
func (s *search) askOfEnds(ctx context.Context, q Question) (Answer, error) {
	a, err := s.ask(ctx, q)
	if err != nil || a.Skip == nil {
		return a, err
	}
	flag := "--good"
	if a.Skip.Commit == s.Bad.Hash {
		flag = "--bad"
	}
	return a, fmt.Errorf("%s: commit %s %s, and both ends must: mend the cause, or name a commit near it\n%s", flag, Short(a.Skip.Commit), a.Skip.Cause.Words(), a.Skip.Detail)
}

func (s *search) notice(text string) {
	if text = s.inScenario() + text; !slices.Contains(s.Notices, text) {
		s.Notices = append(s.Notices, text)
	}
}

// inScenario starts a sentence.
func (s *search) inScenario() string {
	if s.scenario.name == "" {
		return ""
	}
	return "scenario " + s.scenario.name + ": "
}

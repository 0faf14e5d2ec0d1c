package bisect

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
)

// conclude gives a search that has found a symptom its outcome.
func (s *search) conclude() {
	spread := s.isSpread()
	if len(s.Steps) == 0 || !spread && s.Steps[0].Comparison == nil {
		s.end(Unsure, s.inScenario()+"the bad commit is worse, but no commit was confirmed to be why: run again on a quieter machine, or with more --ticks")
		return
	}
	largest := s.Steps[0]
	s.Comparison, s.Function = largest.Comparison, largest.Function
	if len(largest.Commits) == 1 && largest.Comparison != nil {
		s.Commit = largest.Commits[0].Hash
	}
	switch {
	case spread:
		s.end(Spread, fmt.Sprintf("%sthe slowdown of %s is spread over several commits; the largest share, %.0f%%, is in %s",
			s.inScenario(), Percent(s.Overall.Change), 100*largest.Share, largest.Place()))
	case s.Commit == "":
		s.end(Ambiguous, fmt.Sprintf("%sone of %s %s; skipped commits hide which", s.inScenario(), largest.Place(), s.harm(largest)))
	default:
		s.end(Found, s.inScenario()+largest.Place()+" "+s.harm(largest))
		if len(largest.Commits[0].Parents) > 1 {
			s.notice("that commit is a merge, and its branch was not seen to be worse by itself: look at how the two sides work together, and at any conflicts")
		}
	}
}

// harm says what a confirmed step did, as the end of a sentence about its commit.
func (s *search) harm(step Step) string {
	var text string
	switch c := step.Comparison; s.Symptom {
	case Slowdown:
		text = fmt.Sprintf("made the tick %.1f%% slower", 100*c.Change)
	case Spike:
		text = fmt.Sprintf("made tick %d take %s in place of %s", c.Spikes[0].Tick, wording.Duration(c.Spikes[0].Head), wording.Duration(c.Spikes[0].Base))
	default:
		text = "broke the budget " + s.Budget
	}
	if step.Function != "" {
		text += ", in " + wording.Function(step.Function)
	}
	return text
}

func (b *Bisection) end(outcome Outcome, reason string) {
	b.Outcome, b.Verdict, b.Reason = outcome, outcome.verdict(), reason
}

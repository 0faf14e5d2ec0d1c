package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// neutralKeys must not change gameplay.
var neutralKeys = []string{"rollback", "workers", "save", "save_midpoint", "save_last", "paced", "effects", "net"}

// answerSweep draws the conclusion from the variants. unstable lists the values
// whose checksum differed between rounds.
func answerSweep(s *result.Sweep, unstable []string) {
	name := s.Key
	group, member, isMember := strings.Cut(s.Key, ".")
	if isMember {
		name = member
	}
	desync := sweepDesync(s, name, slices.Contains(neutralKeys, group), unstable)
	s.Desync = desync != ""
	crashed := slices.IndexFunc(s.Variants, func(v result.Variant) bool { return v.Crash != nil })
	switch {
	case crashed >= 0:
		v := s.Variants[crashed]
		s.Answer = fmt.Sprintf("at %s %s %v", name, v.Value, &process.Crash{Crash: *v.Crash})
	case s.Desync:
		s.Answer = desync
	case s.Interrupted:
		s.Answer = "interrupted, so there is no answer: the figures are those measured until then"
	default:
		fastest := slices.MinFunc(s.Variants, func(a, b result.Variant) int { return cmp.Compare(a.Tick.P50, b.Tick.P50) })
		s.Fastest = fastest.Value
		speed := fmt.Sprintf("the fastest is %s %s (median tick %s)", name, fastest.Value, wording.Duration(fastest.Tick.P50))
		switch bought := switchAnswer(s, name); {
		case slices.ContainsFunc(s.Variants, func(v result.Variant) bool { return v.Settings.Net != "" }):
			s.Answer = strings.TrimPrefix(bought+"; "+networkAnswer(s, name), "; ")
		case bought != "" && fastest.Settings.Budget == 0:
			s.Answer = bought
		case bought != "":
			s.Answer = bought + "; " + fitAnswer(s, name)
		case fastest.Settings.Budget == 0:
			s.Answer = speed
		case s.Key == "rollback":
			s.Answer = deepestAnswer(s)
		default:
			s.Answer = fitAnswer(s, name) + "; " + speed
		}
		if doubtful := valuesWith(s, result.Inconclusive); len(doubtful) > 0 {
			s.Answer += fmt.Sprintf("; in doubt at %s %s, where waiting for a core could explain the slow ticks", name, strings.Join(doubtful, ", "))
		}
	}
}

func sweepDesync(s *result.Sweep, name string, neutral bool, unstable []string) string {
	if len(unstable) > 0 {
		return fmt.Sprintf("desync: at %s %s the final checksum differs between two identical runs", name, unstable[0])
	}
	if !neutral {
		return ""
	}
	finished := slices.DeleteFunc(slices.Clone(s.Variants), func(v result.Variant) bool { return v.FinalChecksum == "" })
	for _, v := range finished {
		first := finished[slices.IndexFunc(finished, func(other result.Variant) bool { return sameInputs(v, other) })]
		if v.FinalChecksum != first.FinalChecksum {
			return fmt.Sprintf("desync: the final checksum at %s %s differs from that at %[1]s %[3]s", name, v.Value, first.Value)
		}
	}
	return ""
}

// deepestAnswer needs the variants in order of depth. A depth counts only if no
// shallower one fails, since a game meets all depths up to its limit.
func deepestAnswer(s *result.Sweep) string {
	limit, last := s.Variants[0].Settings.Budget, s.Variants[len(s.Variants)-1].Settings.Rollback
	for _, v := range s.Variants {
		if v.Verdict == result.Fail {
			break
		} else if v.Verdict == result.Pass {
			s.Deepest = &v.Settings.Rollback
		}
	}
	for _, v := range s.Variants {
		if v.Tick.P90 > limit {
			break
		}
		s.DeepestOrdinary = &v.Settings.Rollback
	}
	depth := func(n int) string {
		if n == last {
			return fmt.Sprint(n, ", the deepest tried")
		}
		return fmt.Sprint(n)
	}
	budget := wording.Duration(limit)
	text := fmt.Sprintf("no rollback fits %s, not even %s", budget, s.Variants[0].Value)
	if s.Deepest != nil {
		text = fmt.Sprintf("the deepest rollback that fits %s is %s", budget, depth(*s.Deepest))
	} else if s.Variants[0].Verdict == result.Inconclusive {
		text = "no rollback was seen to fit " + budget
	} else if s.DeepestOrdinary != nil && len(valuesWith(s, result.Fail)) == len(s.Variants) {
		text = fmt.Sprintf("no rollback fits %s: a spike breaks it at every depth", budget)
	}
	if s.DeepestOrdinary != nil && (s.Deepest == nil || *s.DeepestOrdinary > *s.Deepest) {
		text += "; ordinary ticks (9 in 10) fit up to depth " + depth(*s.DeepestOrdinary)
	}
	return text
}

func fitAnswer(s *result.Sweep, name string) string {
	limit := s.Variants[0].Settings.Budget
	budget := wording.Duration(limit)
	if slices.ContainsFunc(s.Variants, func(v result.Variant) bool { return v.Settings.Budget != limit }) {
		budget = "its budget"
	}
	switch fit := valuesWith(s, result.Pass); len(fit) {
	case 0:
		return fmt.Sprintf("no value of %s fits %s", name, budget)
	case len(s.Variants):
		return fmt.Sprintf("every value of %s fits %s", name, budget)
	default:
		return fmt.Sprintf("the longest tick fits %s at %s %s", budget, name, strings.Join(fit, ", "))
	}
}

func valuesWith(s *result.Sweep, verdict result.Verdict) []string {
	return valuesWhere(s, func(v result.Variant) bool { return v.Verdict == verdict })
}

func valuesWhere(s *result.Sweep, holds func(result.Variant) bool) (values []string) {
	for _, v := range s.Variants {
		if holds(v) {
			values = append(values, v.Value)
		}
	}
	return values
}

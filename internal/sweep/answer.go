package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/plan/network"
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
	case s.ClockStep > 0:
		s.Answer = "there is no answer, as " + wording.CoarseClock(s.ClockStep, "for ticks as short as these")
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
		return fmt.Sprintf("desync: at %s %s the final checksum differs between two identical runs, and verify says why", name, unstable[0])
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

// worsening holds the keys of which more makes a worse network.
var worsening = map[string]func(*network.Spec) float64{
	"net.rtt":     func(s *network.Spec) float64 { return float64(s.RTT) },
	"net.jitter":  func(s *network.Spec) float64 { return float64(s.Jitter) },
	"net.loss":    func(s *network.Spec) float64 { return s.Loss },
	"net.burst":   func(s *network.Spec) float64 { return s.Burst },
	"net.reorder": func(s *network.Spec) float64 { return s.Reorder },
}

// sameInputs reports whether two variants that differ in nothing that bears on
// gameplay played the same inputs. A disconnect ends them early, and a client's
// are those that reached its server in time.
func sameInputs(a, b result.Variant) bool {
	client := func(v result.Variant) bool { return v.Network != nil && v.Network.Mode == result.NetClient }
	if client(a) || client(b) {
		return a.Ticks == b.Ticks && a.Settings.Net == b.Settings.Net && a.Settings.Rollback == b.Settings.Rollback
	}
	return a.Ticks == b.Ticks
}

// networkAnswer says where the game fits, and where its players would see it
// stand still.
func networkAnswer(s *result.Sweep, name string) string {
	var clauses []string
	ordered := worsening[s.Key] != nil
	switch {
	case !slices.ContainsFunc(s.Variants, func(v result.Variant) bool { return v.Settings.Budget > 0 }):
	case ordered:
		clauses = append(clauses, fitsUpTo(s, name))
	case s.Key == "rollback":
		clauses = append(clauses, deepestAnswer(s))
		clauses = append(clauses, unfilledWindow(s)...)
	default:
		clauses = append(clauses, fitAnswer(s, name))
	}
	// A switch's answer has already weighed its values against the noise.
	weighed := switchAnswer(s, name) != ""
	if !weighed && (len(clauses) == 0 || s.Key != "rollback" && !strings.HasPrefix(s.Key, "net")) {
		clauses = append(clauses, cheapest(s, name))
	}

	paused := valuesWhere(s, func(v result.Variant) bool { return v.NetPauses > 0 })
	if len(paused) == 0 {
		return strings.Join(append(clauses, "it never net-pauses"), "; ")
	}
	if ordered {
		s.PausesFrom = paused[0]
	}
	text := "it net-pauses " + among(s, name, paused)
	if lost := valuesWhere(s, func(v result.Variant) bool { return v.Network != nil && v.Network.Disconnected }); len(lost) > 0 {
		text += ", and disconnects " + among(s, name, lost)
	}
	return strings.Join(append(clauses, text), "; ")
}

// unfilledWindow keeps the deepest window that fits from being taken for a depth
// that was measured, if no rollback was that deep.
func unfilledWindow(s *result.Sweep) []string {
	i := slices.IndexFunc(s.Variants, func(v result.Variant) bool {
		return s.Deepest != nil && v.Settings.Rollback == *s.Deepest && v.Network != nil
	})
	if i < 0 {
		return nil
	}
	reached := *s.Deepest
	for depth, ticks := range s.Variants[i].Network.Depths {
		if ticks > 0 {
			reached = depth
		}
	}
	if reached >= *s.Deepest {
		return nil
	}
	return []string{fmt.Sprintf("%d is only the window, as the deepest rollback measured was %d", *s.Deepest, reached)}
}

// fitsUpTo needs the variants in order. As with depths, one counts only if none
// before it fails.
func fitsUpTo(s *result.Sweep, name string) string {
	for _, v := range s.Variants {
		if v.Verdict == result.Fail {
			break
		} else if v.Verdict == result.Pass {
			s.FitsUpTo = v.Value
		}
	}
	first, last := s.Variants[0], s.Variants[len(s.Variants)-1]
	budget := wording.Duration(first.Settings.Budget)
	text := fmt.Sprintf("the game fits %s up to %s %s", budget, name, s.FitsUpTo)
	switch {
	case s.FitsUpTo == last.Value:
		return text + ", the most tried"
	case s.FitsUpTo == "" && first.Verdict == result.Fail:
		text = fmt.Sprintf("the game does not fit %s even at %s %s", budget, name, first.Value)
	case s.FitsUpTo == "":
		text = fmt.Sprintf("the game was not seen to fit %s even at %s %s", budget, name, first.Value)
	}
	// A spike of the game's own would hide what the network costs. One tick in
	// ten may roll back, so the 90th percentile would hide it too.
	usual := slices.IndexFunc(s.Variants, func(v result.Variant) bool { return v.Tick.P99 > v.Settings.Budget })
	if usual < 0 {
		usual = len(s.Variants)
	}
	if fitting := slices.IndexFunc(s.Variants, func(v result.Variant) bool { return v.Value == s.FitsUpTo }); usual-1 > fitting {
		text += ", though 99 ticks in 100 do up to " + s.Variants[usual-1].Value
	}
	return text
}

// cheapest goes by the longest tick and the mean, between which a save strategy
// trades. On a network, the median tick seldom rolls back.
func cheapest(s *result.Sweep, name string) string {
	worst := slices.MinFunc(s.Variants, func(a, b result.Variant) int { return cmp.Compare(a.Tick.Max, b.Tick.Max) })
	mean := slices.MinFunc(s.Variants, func(a, b result.Variant) int { return cmp.Compare(a.Tick.Mean, b.Tick.Mean) })
	text := fmt.Sprintf("%s %s has the best longest tick (%s) and ", name, worst.Value, wording.Duration(worst.Tick.Max))
	if mean.Value != worst.Value {
		text += name + " " + mean.Value + " "
	}
	return text + fmt.Sprintf("the best mean (%s)", wording.Duration(mean.Tick.Mean))
}

// among names some of a sweep's values, briefly if they run to one of its ends.
func among(s *result.Sweep, name string, values []string) string {
	all := valuesWhere(s, func(result.Variant) bool { return true })
	switch n := len(values); {
	case n == len(all):
		return "at every value of " + name
	case worsening[s.Key] != nil && slices.Equal(values, all[len(all)-n:]):
		return "from " + name + " " + values[0]
	case s.Key == "rollback" && n > 1 && slices.Equal(values, all[:n]):
		return "up to " + name + " " + values[n-1]
	}
	return "at " + name + " " + strings.Join(values, ", ")
}

package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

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

package soak

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// gravity orders the kinds of failure.
var gravity = []result.FailureKind{result.FailureCrash, result.FailureDesync, result.FailureSpike, result.FailureBudget}

// conclude sums the shards, orders the failures and gives the verdict.
// unmeasured, if it is known, says why a budget had no figure in some match.
func conclude(res *result.Soak, unmeasured string) {
	untimed, empty, disconnected := false, false, 0
	for _, shard := range res.Shards {
		res.Matches, res.Ticks = res.Matches+shard.Matches, res.Ticks+shard.Ticks
		disconnected += shard.Disconnected
		res.Interrupted = res.Interrupted || shard.Interrupted
		empty, untimed = empty || shard.Matches == 0, untimed || shard.Timed == 0 && shard.Budgeted
	}
	slices.SortStableFunc(res.Failures, func(a, b result.Failure) int {
		return cmp.Or(slices.Index(gravity, a.Kind)-slices.Index(gravity, b.Kind), b.Count-a.Count)
	})
	played := wording.Count(res.Matches, "match")
	hunted := res.Shards[0].Hunt != nil
	if hunted {
		played = wording.Count(res.Matches, "trial")
	}
	res.Verdict = result.Inconclusive
	s := res.Shards[0].Settings // the shards share them
	switch failed := tally(res.Failures, true); {
	case failed != "":
		res.Verdict, res.Reason = result.Fail, failed+" in "+played
	case res.Interrupted:
		res.Reason = "interrupted after " + played
	case len(res.MissingShards) > 0:
		res.Reason = "no failure in " + played + ", but " + missing(res)
	case empty:
		res.Reason = "the time ran out before a match was finished: raise --time, or lower --ticks"
	case disconnected == res.Matches:
		res.Reason = "every match disconnected: give --net a better network"
	case s.Net == "" && s.Ticks > 0 && s.Ticks <= s.Rollback:
		res.Reason = wording.NeverReaches("a match of "+wording.Count(s.Ticks, "tick"), s.Rollback, s.Rollback+1, false)
	case untimed:
		res.Reason = "no match got a verdict on its budgets: " + cmp.Or(unmeasured, "give the soak more time, or an idle machine")
	case slices.ContainsFunc(res.Shards, func(s result.Shard) bool { return s.Hunt != nil && s.Hunt.Unfinished }):
		res.Reason = "the time ran out in a match that may be a find: raise --time, or lower --ticks or --timeout"
	case hunted && res.Worst == nil && len(res.Failures) == 0:
		res.Reason = "the time ran out before a match was timed: raise --time"
	case hunted && res.Shards[0].Budgeted && res.Worst != nil && s.Budget > 0 && res.Worst.Time > s.Budget && tally(res.Failures, false) == "":
		res.Reason = fmt.Sprintf("a tick of %s was found, and its replays gave no verdict: hunt on an idle machine", wording.Duration(res.Worst.Time))
	case hunted:
		res.Verdict, res.Reason = result.Pass, "nothing found in "+played+headroom(res.Worst, s.Budget)
		if noted := tally(res.Failures, false); noted != "" {
			res.Reason = fmt.Sprintf("no desync or crash found in %s; %s would fail a hunt with --budget", played, noted)
		}
	default:
		res.Verdict, res.Reason = result.Pass, "no failure in "+played
		if noted := tally(res.Failures, false); noted != "" {
			res.Reason = fmt.Sprintf("no desync or crash in %s; %s would fail a soak with --budget", played, noted)
		}
	}
}

// headroom words a hunt's worst tick, if it has one.
func headroom(w *result.WorstTick, limit int64) string {
	switch {
	case w == nil:
		return ""
	case limit > w.Time:
		return fmt.Sprintf("; the worst tick took %s, which leaves %s of %s", wording.Duration(w.Time), wording.Duration(limit-w.Time), wording.Duration(limit))
	}
	return "; the worst tick took " + wording.Duration(w.Time)
}

// whyUnmeasured returns the reason of a budget that is undecided without being over,
// as only one with no figure is, or undecided on a coarse clock. More time would
// mend neither. It is empty if there is none.
func whyUnmeasured(checks []result.Check, coarseClock bool) string {
	for _, c := range checks {
		if c.Verdict == result.Inconclusive && (c.Measured <= c.Limit || coarseClock) {
			return c.Name + " " + c.Reason
		}
	}
	return ""
}

// skippedAll reports whether a verification made no check.
func skippedAll(v *result.Verification) bool {
	return !slices.ContainsFunc(v.Checks, func(c result.VerifyCheck) bool { return c.Verdict != "" })
}

// tally writes "1 crash, 2 desyncs" for the failures that fail the soak, or the others.
func tally(failures []result.Failure, fails bool) string {
	var counts []string
	for _, kind := range gravity {
		n := 0
		for _, f := range failures {
			if f.Kind == kind && f.Fails == fails {
				n++
			}
		}
		if noun := strings.Replace(string(kind), "budget", "broken budget", 1); n > 0 {
			counts = append(counts, wording.Count(n, noun))
		}
	}
	return strings.Join(counts, ", ")
}

func missing(res *result.Soak) string {
	var numbers []string
	for _, n := range res.MissingShards {
		numbers = append(numbers, strconv.Itoa(n))
	}
	if len(numbers) == 1 {
		return fmt.Sprintf("shard %s of %d is missing", numbers[0], res.Shards[0].Count)
	}
	return fmt.Sprintf("shards %s of %d are missing", strings.Join(numbers, ", "), res.Shards[0].Count)
}

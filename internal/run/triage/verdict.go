package triage

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// decide fails a triage for any clip that fails, and passes it only if all were played.
func decide(res *result.Result) (result.Verdict, string) {
	var failed, undecided, skipped []result.TriagedClip
	for _, c := range res.Triage.Clips {
		switch {
		case c.Group == 0:
			skipped = append(skipped, c)
		case c.Verdict == result.Fail:
			failed = append(failed, c)
		case c.Verdict != result.Pass:
			undecided = append(undecided, c)
		}
	}
	all := wording.Count(len(res.Triage.Clips), "clip")
	switch {
	case len(failed) > 0 && res.Interrupted:
		return result.Fail, fmt.Sprintf("%d failed before it was interrupted, after %d of %s", len(failed), len(res.Triage.Clips)-len(skipped), all)
	case len(failed) > 0:
		groups := slices.DeleteFunc(slices.Clone(res.Triage.Groups), func(g result.ClipGroup) bool { return g.Verdict != result.Fail })
		return result.Fail, fmt.Sprintf("%d of %s failed, in %s", len(failed), all, wording.Count(len(groups), "group"))
	case res.Interrupted:
		return result.Inconclusive, fmt.Sprintf("interrupted after %d of %s", len(res.Triage.Clips)-len(skipped), all)
	case len(undecided) > 0:
		return result.Inconclusive, fmt.Sprintf("%d of %s got no verdict, such as %s: %s", len(undecided), all, undecided[0].Path, undecided[0].Reason)
	case len(skipped) > 0:
		return result.Inconclusive, fmt.Sprintf("%d of %s could not be played, such as %s; the rest are within their budgets", len(skipped), all, skipped[0].Path)
	}
	reason, counts := fmt.Sprintf("%d of %s passed", len(res.Triage.Clips), all), map[result.GroupKind]int{}
	for _, g := range res.Triage.Groups {
		counts[g.Kind] += g.Count
	}
	if returned := counts[result.GroupSpike]; returned > 0 {
		reason += fmt.Sprintf(", though %s came back within the budget", wording.Count(returned, "spike"))
	}
	if desyncs := counts[result.GroupDesyncClip]; desyncs > 0 {
		reason += fmt.Sprintf("; the players' desync, in %s, does not happen here", wording.Count(desyncs, "clip"))
	}
	return result.Pass, reason
}

// Broke reports whether res is a triage in which the game crashed or desynced.
func Broke(res *result.Result) bool {
	return res.Triage != nil && slices.ContainsFunc(res.Triage.Groups, func(g result.ClipGroup) bool {
		return g.Kind == result.GroupCrash || g.Kind == result.GroupDesync
	})
}

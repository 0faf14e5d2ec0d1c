package trend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Caveat says why no time is set against another result's.
const Caveat = "times from separate runs drift with the machine, so they cannot prove a change"

func overallAnswer(series []Series) string {
	switch len(series) {
	case 0:
		return "there are no results"
	case 1:
		return series[0].Answer
	}
	worst, alike := series[0], 0
	for _, s := range series {
		if s.Verdict == worst.Verdict {
			alike++
		}
	}
	if worst.Verdict != result.Pass {
		return fmt.Sprintf("in %d of %d series; %s: %s", alike, len(series), worst.Subject, worst.Answer)
	}
	text := fmt.Sprintf("the latest result passes in all %d series", len(series))
	for _, s := range series {
		if slower := slowdownText(s.Results); slower != "" {
			return text + "; in " + s.Subject + ", " + slower
		}
	}
	return text
}

func seriesAnswer(points []Point) string {
	latest := points[len(points)-1]
	var text string
	switch {
	case latest.Verdict == result.Fail:
		text = failureText(points)
	case latest.Verdict != result.Pass:
		text = latest.Label + ", the latest, has no verdict: " + latest.Reason
	case len(points) == 1:
		text = latest.Label + ", the only result, passes"
	case !slices.ContainsFunc(points, func(p Point) bool { return p.Verdict != result.Pass }):
		text = fmt.Sprintf("all %d results pass", len(points))
	default:
		text = latest.Label + ", the latest, passes"
		if at := lastWith(points, result.Fail); at >= 0 {
			text += "; the last to fail was " + points[at].Label
		}
	}
	if slower := slowdownText(points[:len(points)-1]); slower != "" {
		text += "; " + slower
	}
	return text
}

func lastWith(points []Point, v result.Verdict) int {
	for i, p := range slices.Backward(points) {
		if p.Verdict == v {
			return i
		}
	}
	return -1
}

// failureText says when the latest result's failures began, and what else
// changed then.
func failureText(points []Point) string {
	latest, passed := points[len(points)-1], lastWith(points, result.Pass)
	first := passed + 1 + slices.IndexFunc(points[passed+1:], func(p Point) bool { return p.Verdict == result.Fail })
	text := "fails since " + points[first].Label
	if first == len(points)-1 {
		text = "fails at " + latest.Label
	}
	if passed >= 0 {
		text += " (" + points[passed].Label + " passed"
		if points[passed].Machine != points[first].Machine {
			text += " on another machine"
		}
		if points[passed].Budget != points[first].Budget {
			text += " under another budget"
		}
		text += ")"
	}
	text += ": " + latest.Reason
	// A reason may name the function itself.
	if latest.culprit != "" && !strings.Contains(latest.Reason, wording.ShortFunction(latest.Function)) {
		text += ", in " + latest.culprit
	}
	return text
}

// slowdownText tells of failed comparisons. A later one passes once the slow
// commit is its base, though nothing was cured.
func slowdownText(points []Point) string {
	var labels []string
	for _, p := range points {
		if c := p.Comparison; c != nil && c.Verdict == result.Fail {
			labels = append(labels, p.Label)
		}
	}
	if len(labels) == 0 {
		return ""
	}
	return "a paired comparison failed at " + lastFew(labels)
}

func lastFew(labels []string) string {
	const most = 3
	if len(labels) <= most {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s and %d earlier", strings.Join(labels[len(labels)-most:], ", "), len(labels)-most)
}

// seriesNotices say what keeps the results from being like for like.
func seriesNotices(points []Point) (notices []string) {
	notice := func(format string, applies func(*Point) bool) {
		var labels []string
		for i := range points {
			if applies(&points[i]) {
				labels = append(labels, points[i].Label)
			}
		}
		if len(labels) > 0 {
			notices = append(notices, fmt.Sprintf(format, lastFew(labels)))
		}
	}
	notice("the machine changes at %s: times before and after cannot be compared", func(p *Point) bool { return p.DiffersIn(OtherMachine) })
	notice("the Go version or build settings change at %s, which can move times", func(p *Point) bool { return p.DiffersIn(OtherToolchain) })
	notice("the game gains or loses parameters at %s", func(p *Point) bool { return p.DiffersIn(OtherParams) })
	notice("the checksum changes at %s: the game does other work from there on", func(p *Point) bool { return p.DiffersIn(OtherChecksum) })
	notice("the machine was busy at %s, so times there may be too long", func(p *Point) bool { return p.Busy })
	notice("the run did not finish at %s, so its times are left out", func(p *Point) bool { return !p.Timed && p.run.Verification == nil })

	if timed := TimedPoints(points); len(timed) > 1 {
		first, last := timed[0], timed[len(timed)-1]
		if from, to := wording.Bytes(first.SnapshotBytes.Max), wording.Bytes(last.SnapshotBytes.Max); from != to {
			notices = append(notices, fmt.Sprintf("the largest snapshot goes from %s at %s to %s at %s", from, first.Label, to, last.Label))
		}
	}
	return notices
}

// TimedPoints leaves out the results that have no timings.
func TimedPoints(points []Point) []Point {
	return slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !p.Timed })
}

// describeSeries words each one's settings. Of the lesser ones, it gives those
// that tell it from another series of the same subject.
func describeSeries(series []Series) {
	lesser := func(s result.Settings) []string {
		facts := []string{
			fmt.Sprint("seed ", s.Seed), fmt.Sprintf("%g Hz", s.Rate), wording.Count(s.Players, "player"),
			wording.Count(s.InputSize, "input byte"), "effects " + cmp.Or(string(s.Effects), string(result.EffectsReconcile)),
		}
		if s.Speculative != nil {
			facts = append(facts, fmt.Sprintf("speculative depths %d and %d", s.Speculative.Midpoint, s.Speculative.Last))
		}
		if s.StateHash != "" {
			facts = append(facts, fmt.Sprintf("state %.8s", s.StateHash))
		}
		for _, p := range s.Params {
			facts = append(facts, p.Name+"="+p.Value)
		}
		if args := programArguments(s); len(args) > 0 {
			facts = append(facts, strings.Join(args, " "))
		}
		return facts
	}
	shared := map[string][]string{}
	for _, s := range series {
		facts := lesser(s.Settings)
		if earlier, seen := shared[s.Subject]; seen {
			facts = slices.DeleteFunc(earlier, func(fact string) bool { return !slices.Contains(facts, fact) })
		}
		shared[s.Subject] = facts
	}
	for i := range series {
		s := &series[i]
		run := *s.Results[0].run
		run.Settings.NoVerify = false
		facts := []string{view.RunText(&run)}
		if run.Verification != nil {
			facts[0] = "verify, " + facts[0]
		}
		for _, file := range []string{s.Settings.Content, s.Settings.Inputs} {
			if file != "" {
				facts = append(facts, wording.Place(file, 0))
			}
		}
		facts = append(facts, slices.DeleteFunc(lesser(s.Settings), func(fact string) bool { return slices.Contains(shared[s.Subject], fact) })...)
		s.Run = strings.Join(facts, ", ")
	}
}

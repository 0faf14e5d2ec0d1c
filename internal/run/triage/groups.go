package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

const (
	desyncClip = string(replay.Desync)
	// A function takes in the clips of those that it calls, unless they outnumber its own
	// by mostPerCaller. Then it was named only where two causes met in one tick.
	mostPerCaller = 5
)

// kinds are in the order of a report.
var kinds = []result.GroupKind{result.GroupCrash, result.GroupDesync, result.GroupSpike, result.GroupBudget, result.GroupDesyncClip, result.GroupGone}

// key is what tells groups apart.
type key struct {
	kind result.GroupKind
	// place is a spike's event or function, or what there is of a crash's or a desync's.
	// With one, a spike's cause and task are left out, as they may vary.
	place, cause, task string
}

type group struct {
	key
	clips []*played
}

// spikeOf returns the spike that a clip was written for, if that came back.
func spikeOf(res *result.Result) *result.Incident {
	if c := res.Clip; c.CameBack == nil || !*c.CameBack {
		return nil
	}
	return &res.Incidents[0]
}

func keyOf(c *played) key {
	res, spike := c.res, spikeOf(c.res)
	failed := slices.IndexFunc(res.Checks, func(c result.Check) bool { return c.Verdict == result.Fail })
	switch {
	case res.Crash != nil:
		return key{result.GroupCrash, withoutFigures(res.Crash.Message), res.Crash.Kind, res.Crash.Task}
	case res.Desynced():
		return key{kind: result.GroupDesync, cause: string(res.Desync.Diagnosis), task: res.Desync.Task}
	case spike != nil && spike.Function != "":
		return key{kind: result.GroupSpike, place: cmp.Or(spike.Event, spike.Function)}
	case spike != nil:
		return key{kind: result.GroupSpike, cause: string(spike.Cause), task: spike.Task}
	case failed >= 0:
		return key{kind: result.GroupBudget, cause: res.Checks[failed].Name}
	case c.parting != nil:
		return key{result.GroupDesyncClip, firstDiffering(c.parting), string(c.parting.Diagnosis), c.parting.Task}
	case res.Clip.Reason == desyncClip:
		return key{kind: result.GroupDesyncClip}
	}
	return key{kind: result.GroupGone}
}

// firstDiffering leaves out any index, as one fault may strike any unit of an array.
// Other inputs change whatever they happen to move.
func firstDiffering(d *result.Desync) string {
	names := differing(d)
	if len(names) == 0 || d.Diagnosis == result.InputsDiffer {
		return ""
	}
	return index.ReplaceAllString(names[0], "")
}

var index = regexp.MustCompile(`\[[^]]*\]`)

// withoutFigures keeps the words of a message's first line, so that one fault at
// several frames, indexes or addresses reads the same.
func withoutFigures(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return strings.Join(slices.DeleteFunc(strings.Fields(first), func(word string) bool { return strings.ContainsAny(word, "0123456789") }), " ")
}

// groupClips returns the groups in the order of their kinds, and then by what they cost players.
func groupClips(clips []*played) (groups []*group) {
	byKey := map[key]*group{}
	for _, c := range clips {
		k := keyOf(c)
		if byKey[k] == nil {
			byKey[k] = &group{key: k}
			groups = append(groups, byKey[k])
		}
		byKey[k].clips = append(byKey[k].clips, c)
	}
	groups = joinCallees(groups)
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind), cmp.Compare(b.cost(), a.cost()), len(b.clips)-len(a.clips))
	})
	return groups
}

// joinCallees makes one group of a function and those that it calls. Which of them is
// named depends on how its time happens to be shared out.
func joinCallees(groups []*group) []*group {
	for _, caller := range slices.Clone(groups) {
		if caller.kind != result.GroupSpike || caller.place == "" || !slices.Contains(groups, caller) {
			continue
		}
		isCallee := func(g *group) bool {
			return g != caller && g.kind == result.GroupSpike && g.isUnder(caller.place) && caller.spendsIn(g.place)
		}
		var below []*played
		callees := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !isCallee(g) })
		for _, g := range callees {
			below = append(below, g.clips...)
		}
		if len(callees) == 1 || len(below) <= mostPerCaller*len(caller.clips) {
			groups, caller.clips = slices.DeleteFunc(groups, isCallee), append(caller.clips, below...)
		}
	}
	return groups
}

// isUnder reports whether a function leads to the group's in all its clips. The outermost
// does not count: it is a whole task, which any cause may be in.
func (g *group) isUnder(function string) bool {
	return !slices.ContainsFunc(g.clips, func(c *played) bool {
		stack := spikeOf(c.res).Stack
		at := slices.Index(stack, function)
		return at < 1 || at > slices.Index(stack, g.place)
	})
}

// spendsIn reports whether a function has some of the excess in any of the group's clips.
func (g *group) spendsIn(function string) bool {
	return slices.ContainsFunc(g.clips, func(c *played) bool {
		spike := spikeOf(c.res)
		return slices.Contains(spike.Stack, function) || slices.ContainsFunc(spike.Chain, func(l result.Link) bool { return l.Function == function })
	})
}

func (g *group) cost() (sum int64) {
	for _, c := range g.clips {
		sum += c.Time
	}
	return sum
}

// severity ranks a failure over no verdict, and that over a pass.
func severity(v result.Verdict) int {
	return slices.Index([]result.Verdict{result.Pass, result.Inconclusive, result.Fail}, v)
}

// worst is the clip to report on: the slowest here, or of spikes that did not come
// back, the slowest for its player.
func (g *group) worst() *played {
	return slices.MaxFunc(g.clips, func(a, b *played) int {
		if g.kind == result.GroupGone {
			return cmp.Or(severity(a.Verdict)-severity(b.Verdict), cmp.Compare(a.Time, b.Time))
		}
		return cmp.Or(severity(a.Verdict)-severity(b.Verdict), cmp.Compare(a.Here, b.Here), cmp.Compare(min(1, len(a.Peer)), min(1, len(b.Peer))))
	})
}

func (g *group) summary() result.ClipGroup {
	worst := g.worst()
	s := result.ClipGroup{
		Kind: g.kind, Cause: g.cause, Task: g.task, Count: len(g.clips), Verdict: worst.Verdict, Cost: g.cost(), Clip: worst.Path, Reproduce: worst.reproduce,
	}
	for _, c := range g.clips {
		i := slices.IndexFunc(s.Builds, func(b result.ClipBuild) bool { return b.Name == c.Build })
		if i < 0 {
			i, s.Builds = len(s.Builds), append(s.Builds, result.ClipBuild{Name: c.Build})
		}
		s.Builds[i].Count++
		s.Worst = max(s.Worst, c.Time)
	}
	slices.SortFunc(s.Builds, func(a, b result.ClipBuild) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	if s.Peer = worst.Peer; worst.parting != nil {
		s.Frame, s.Fields = new(worst.parting.Frame), differing(worst.parting)
	}
	if g.kind != result.GroupSpike {
		return s
	}
	spike := g.commonest()
	s.Cause, s.Task, s.Function, s.File, s.Line = string(spike.Cause), spike.Task, spike.Function, spike.File, spike.Line
	if spike.Phase == result.PhaseSave || spike.Phase == result.PhaseRestore {
		s.Phase = spike.Phase
	}
	if g.place != s.Function {
		s.Event = g.place
	}
	return s
}

// commonest returns a spike of the function that the group is known by or, if no clip
// named that, of the one that most did.
func (g *group) commonest() *result.Incident {
	counts := map[string]int{g.place: len(g.clips)}
	for _, c := range g.clips {
		counts[c.Function]++
	}
	return spikeOf(slices.MaxFunc(g.clips, func(a, b *played) int { return counts[a.Function] - counts[b.Function] }).res)
}

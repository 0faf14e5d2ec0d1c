package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// briefBuilds is how many builds a group's line names.
const briefBuilds = 5

// titleFields is how many of the fields that differ its title names.
const titleFields = 3

// Triage is a folder of clips as every output words it.
type Triage struct {
	*result.Result
	Subject, Run string
	Groups       []Group
	Skipped      []result.TriagedClip
	Notes        []command.Note // on the commands of Groups
}

// Group is one group of a triage.
type Group struct {
	result.ClipGroup
	Number int
	// Title says what the clips have in common, Extent what that cost players, and
	// Detail what came of the worst.
	Title, Extent, BuildsText, Detail, Command string
	Clips                                      []result.TriagedClip
}

// NewTriage writes commands for a shell in which the triage's folder is dir. Without a
// shell, they are for a reader on another machine.
func NewTriage(r *result.Result, sh *command.Shell, dir string) Triage {
	t := r.Triage
	v := Triage{Result: r, Subject: Subject(r)}
	v.Run = fmt.Sprintf("%s in %s, played in %s", wording.Count(len(t.Clips), "clip"), r.Settings.InputsPath, time.Duration(t.Elapsed).Round(time.Second))
	members := map[int][]result.TriagedClip{}
	for _, c := range t.Clips {
		if !c.Interrupted { // the verdict counts those
			members[c.Group] = append(members[c.Group], c)
		}
	}
	v.Skipped, sh = members[0], cmp.Or(sh, new(command.Elsewhere(r.Machine.OS)))
	for i, g := range t.Groups {
		line := sh.Group(command.Of(r), dir, g)
		v.Groups = append(v.Groups, Group{g, i + 1, groupTitle(g), groupExtent(g), buildsText(g.Builds), groupDetail(g, members[i+1]), line.Text, members[i+1]})
		for _, note := range line.Notes {
			if !slices.Contains(v.Notes, note) {
				v.Notes = append(v.Notes, note)
			}
		}
	}
	return v
}

func groupTitle(g result.ClipGroup) string {
	where := Where(g.Phase, g.Task)
	switch g.Kind {
	case result.GroupCrash:
		return fmt.Sprintf("crash (%s)%s", g.Cause, where)
	case result.GroupDesync:
		return fmt.Sprintf("desync (%s)%s", g.Cause, where)
	case result.GroupBudget:
		return "over budget " + g.Cause + ", but not for the clip's own reason"
	case result.GroupDesyncClip:
		if g.Frame != nil {
			return fmt.Sprintf("desync between peers (%s)%s%s", g.Cause, where, fieldsText(g.Fields))
		}
		return "desync clips, which do not desync by themselves"
	case result.GroupGone:
		return "did not come back"
	}
	title := cmp.Or(wording.FunctionAt(g.Function, g.File, g.Line), "a spike with no function named")
	if g.Event != "" {
		title += ", as part of " + wording.ShortFunction(g.Event)
	}
	return fmt.Sprintf("%s%s (cause %s)", title, strings.TrimSuffix(","+where, ","), g.Cause)
}

func fieldsText(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	words := format.OneLine(strings.Join(format.First(fields, titleFields), ", "), format.LongestText)
	if more := len(fields) - titleFields; more > 0 {
		words += fmt.Sprintf(" and %d more", more)
	}
	return ": " + words
}

func groupExtent(g result.ClipGroup) string {
	if g.Cost == 0 {
		return ""
	}
	return fmt.Sprintf("players' slow ticks took %s in all, and up to %s", wording.Duration(g.Cost), wording.Duration(g.Worst))
}

func buildsText(builds []result.ClipBuild) string {
	var words []string
	for _, b := range format.First(builds, briefBuilds) {
		words = append(words, fmt.Sprintf("%s (%d)", BuildName(b.Name), b.Count))
	}
	if more := len(builds) - briefBuilds; more > 0 {
		words = append(words, "and "+wording.Count(more, "more build"))
	}
	return strings.Join(words, ", ")
}

var shapeNames = []struct {
	shape result.ExcessShape
	name  string
}{
	{result.ShapeOnePass, "one pass"}, {result.ShapeSomePasses, "some passes"}, {result.ShapeAllPasses, "all passes alike"},
	{result.ShapeOutside, "outside the passes"}, {result.ShapeUsual, "their usual work"},
}

func groupDetail(g result.ClipGroup, clips []result.TriagedClip) string {
	switch {
	case g.Frame != nil:
		return fmt.Sprintf("%s and %s have parted by frame %d", g.Clip, g.Peer, *g.Frame)
	case g.Peer != "":
		return fmt.Sprintf("%s agrees with %s, of the same match: add the clip of a player who disagreed", g.Clip, g.Peer)
	case g.Kind == result.GroupDesyncClip:
		return "the folder seems to have no other player's clip of the same match: add that, or give both to verify, to find the frame and fields"
	}
	if g.Kind == result.GroupGone && g.Verdict == result.Pass {
		counts := map[result.ExcessShape]int{}
		for _, c := range clips {
			counts[c.Shape]++
		}
		var words []string
		for _, s := range shapeNames {
			if counts[s.shape] > 0 {
				words = append(words, fmt.Sprintf("%s (%d)", s.name, counts[s.shape]))
			}
		}
		return "the players' time went into: " + strings.Join(words, ", ")
	}
	if i := slices.IndexFunc(clips, func(c result.TriagedClip) bool { return c.Path == g.Clip }); i >= 0 {
		return "in the worst, " + format.OneLine(clips[i].Reason, format.LongestText)
	}
	return ""
}

// Lines are what follows a group's title.
func (g Group) Lines() []string {
	return format.NonEmpty(g.Extent, g.Detail, "builds: "+g.BuildsText)
}

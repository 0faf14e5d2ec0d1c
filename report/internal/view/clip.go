package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Clip is a run set beside the player's, in the words that every output shares.
type Clip struct {
	// Headline says whether the spike came back, and Times what the player and the run took.
	Headline, Times string
	// Gone says that it did not. Lines then say what the player's times suggest, and what to try.
	Gone  bool
	Lines []string
}

// NewClip returns nil unless r is a timed run of a clip.
func NewClip(r *result.Result) *Clip {
	c := r.Clip
	if c == nil {
		return nil
	}
	build := "build " + BuildName(c.Build)
	if c.Reason != "slow" {
		return &Clip{Headline: fmt.Sprintf("%s reported a desync at frame %d: to find it, give both peers' clips to verify", build, c.Frame)}
	}
	v := &Clip{Times: fmt.Sprintf("the tick of frame %d took the player %s (%s, threshold %s)", c.Frame, wording.Duration(c.Time), build, wording.Duration(c.Threshold))}
	if c.CameBack == nil {
		v.Headline = "the run ended before the clip's spike was looked for"
		return v
	}
	v.Times += ", and takes " + wording.Duration(c.Here) + " here"
	if v.Gone = !*c.CameBack; v.Gone {
		v.Headline, v.Lines = "the spike did not come back", goneLines(r)
		return v
	}
	v.Headline = "the spike came back"
	if len(r.Incidents) > 0 {
		spike := r.Incidents[0]
		if spike.Excess+spike.Rest <= r.Settings.Budget {
			v.Headline += ", though within the budget on this machine"
		}
		if spike.Function != "" {
			v.Headline += ": " + wording.FunctionAt(spike.Function, spike.File, spike.Line)
		}
	}
	return v
}

// BuildName is a clip's build, on one line.
func BuildName(name string) string {
	return cmp.Or(format.OneLine(name, format.LongestName), "(unnamed)")
}

// What may have made a player's tick slow, if no replay of it is.
var shapeHints = map[result.ExcessShape]string{
	result.ShapeOnePass:    "that suggests a stall, a garbage collection, or a cache or other state that is not in the snapshot",
	result.ShapeSomePasses: "that suggests a garbage collection, or a cache or other state that is not in the snapshot",
	result.ShapeAllPasses:  "that suggests a busy, hot or power-saving machine, or a garbage collection",
	result.ShapeOutside:    "that suggests work which a clip does not replay, such as drawing, sound, the network or a task on confirmed frames",
	result.ShapeUsual:      "that suggests a far slower machine, or a build that has been made quicker since",
}

// shapeText says where the player's tick lost its time.
func shapeText(c *result.Clip) string {
	switch usual := ", where the tick would usually take " + wording.Duration(c.Usual); {
	case c.Shape == result.ShapeOnePass && c.HeavyFrame != nil:
		return fmt.Sprintf("the player's time went into one pass, of frame %d%s", *c.HeavyFrame, usual)
	case c.Shape == result.ShapeSomePasses && c.HeavyFrame != nil:
		return fmt.Sprintf("the player's time went into some of its %d passes, most into frame %d%s", c.Passes, *c.HeavyFrame, usual)
	case c.Shape == result.ShapeAllPasses:
		return fmt.Sprintf("the player's %d passes were all slow alike%s", c.Passes, usual)
	case c.Shape == result.ShapeOutside:
		return "the player's time went outside the passes, after the last one"
	}
	return "the player's passes took as long as in the clip's other ticks"
}

func goneLines(r *result.Result) []string {
	try := "if this build has the fix, all is well; if not, try the player's build, --paced, or --workers as the player had them"
	if !r.Settings.Recorded {
		try = "these were not the player's rollbacks: try it without --rollback and --net"
	} else if r.Clip.Shape == result.ShapeOutside {
		try = "if this build has the fix, all is well; if not, try --rollback 0, which confirms every frame, or profile the rest of the game's loop"
	}
	lines := format.NonEmpty(shapeText(r.Clip), shapeHints[r.Clip.Shape], try)
	if slices.ContainsFunc(r.Incidents, func(in result.Incident) bool { return in.Cause != result.CauseMachine }) {
		lines = append(lines, "what is over budget here is not the clip's spike")
	}
	return lines
}

// PlayerTimes has the player's time for each of r's ticks, or 0 where that is not
// known. It is nil for a run of anything but a clip.
func PlayerTimes(r *result.Result) []int64 {
	if r.Clip == nil {
		return nil
	}
	times := make([]int64, len(r.Series))
	copy(times, r.Clip.Times)
	return times
}

package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// checkTimed refuses a result that does not hold its ticks.
func checkTimed(res *result.Result) error {
	switch {
	case res.Verification != nil:
		return fmt.Errorf("the result of %s is a verification, which has no timings: judge that of a run or a gate", res.Workload)
	case res.Triage != nil:
		return fmt.Errorf("the result of %s is a triage of clips, which keeps no timings: judge that of one of its groups", res.Workload)
	case len(res.Series) == 0 && res.Ticks > 0:
		return fmt.Errorf("the result of %s is a summary, without the figures of its ticks: read it with result.Load, not LoadSummary", res.Workload)
	}
	return nil
}

// unmeasured says why res has no figure for the budget's quantity, and what to
// do about it. It is empty if there is a figure.
func (b Budget) unmeasured(res *result.Result, e Evidence) string {
	noTick := func(did func(result.Tick) bool) bool { return !slices.ContainsFunc(res.Series, did) }
	const cure = `, or set this budget to "off"`
	switch {
	case len(res.Series) == 0:
		return "no tick ran"
	case b.onAllocations() && isLibrary(res):
		return `rbbench sees only Go's allocations, not a library's; set this budget to "off"`
	case b.onAllocations() && isProgram(res):
		return `rbbench cannot see the allocations of a game that is its own program; set this budget to "off"`
	case b.onRestores() && noTick(func(t result.Tick) bool { return t.Depth > 0 }):
		return "no tick rolled back; " + howToRollBack(res.Settings) + cure
	case b.onSaves() && mayNotSave(res.Settings) && noTick(func(t result.Tick) bool { return t.Save > 0 }):
		if b.unit() == "bytes" {
			return "no tick saved, so only the first state's size is known; " + howToSave(res.Settings) + cure
		}
		return "no tick saved; " + howToSave(res.Settings) + cure
	case b.onConfirmationTask(res) && slices.Max(e.runs[0].values) == 0:
		return "no frame was confirmed, so the task never ran; raise --ticks" + cure
	case isProgram(res) && b.onReported() && slices.Max(e.runs[0].values) == 0:
		return "the program reported no figure for it; have it report one" + cure
	case b.onAllocations() || b.unit() == "ns": // these grow with the depth
		return cmp.Or(tooShallow(res), b.diluted(res, e))
	}
	return ""
}

// leastTicksPerShallow keeps the first ticks, which cannot go back the whole
// depth, to so small a share that they hardly move a percentile or a mean.
const leastTicksPerShallow = 10

// diluted says why a short run is within a budget only thanks to its first
// ticks, or is empty.
func (b Budget) diluted(res *result.Result, e Evidence) string {
	s, ticks := res.Settings, len(res.Series)
	if s.Net != "" || s.Recorded || b.onRestores() || len(e.runs) == 0 || ticks <= s.Rollback || ticks >= leastTicksPerShallow*s.Rollback {
		return ""
	}
	values := e.runs[0].values
	deep := b.of(res, values[s.Rollback:])
	if deep <= b.Limit || b.of(res, values) > b.Limit { // a breach is for the replays to decide
		return ""
	}
	return fmt.Sprintf("the first %d of %s are shallower than rollback %[1]d, and over the rest it is %[3]s; use --ticks %d or more",
		s.Rollback, wording.Count(ticks, "tick"), b.format(deep), leastTicksPerShallow*s.Rollback)
}

func isLibrary(res *result.Result) bool { return res.Build.LibraryHash != "" }
func isProgram(res *result.Result) bool { return len(res.Settings.Command) > 0 }

// inGo reports whether the game allocates on the heap that rbbench can see.
func inGo(res *result.Result) bool { return !isLibrary(res) && !isProgram(res) }

// onReported reports whether a program may leave the budget's quantity out of its replies.
func (b Budget) onReported() bool {
	return b.Quantity == SnapshotBytes || strings.HasPrefix(b.Quantity, "task.") || strings.HasPrefix(b.Quantity, "part.")
}

func (b Budget) onSaves() bool {
	return b.Quantity == Save || b.Quantity == SnapshotBytes || b.onPart(".save") || b.onPart(".bytes")
}

func (b Budget) onConfirmationTask(res *result.Result) bool {
	return slices.ContainsFunc(res.Tasks, func(t result.Task) bool { return t.When == "confirm" && b.Quantity == "task."+t.Name })
}

// mayNotSave is false where every tick saves, even if too quickly for a coarse clock.
func mayNotSave(s result.Settings) bool { return s.Net != "" || s.Save != "" && s.Save != "all" }

func howToSave(s result.Settings) string {
	if s.Net != "" && s.Rollback == 0 {
		return "leave out --net"
	}
	return "raise --ticks"
}

func howToRollBack(s result.Settings) string {
	switch {
	case s.Recorded:
		return "force rollbacks with --rollback N"
	case s.Net != "":
		return "leave out --net to force rollbacks"
	case s.Rollback == 0:
		return "raise --rollback"
	}
	return fmt.Sprintf("use --ticks %d or more", s.Rollback+1)
}

// tooShallow says why a run of forced rollback never reached its depth, or is
// empty. Tick t can go back only t frames. The depth of a network or a recording
// is only a limit, which need not be reached.
func tooShallow(res *result.Result) string {
	s, ticks := res.Settings, len(res.Series)
	if s.Net != "" || s.Recorded || ticks > s.Rollback {
		return ""
	}
	short := wording.NeverReaches("a run of "+wording.Count(ticks, "tick"), s.Rollback, s.Rollback+1, s.Inputs != "")
	return fmt.Sprintf("%s, or --rollback %d", short, ticks-1)
}

// incomplete says why res is less than the run that its settings describe, or
// is empty.
func incomplete(res *result.Result) string {
	switch ticks := len(res.Series); {
	case ticks < res.Settings.Ticks:
		return fmt.Sprintf("only %d of %s ran", ticks, wording.Count(res.Settings.Ticks, "tick"))
	case ticks == 0:
		return "no tick ran"
	}
	return tooShallow(res)
}

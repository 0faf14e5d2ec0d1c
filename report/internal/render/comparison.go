package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// comparison is base against head in the words that every output shares.
type comparison struct{ *result.Comparison }

// change is one row of a comparison.
type change struct {
	result.Change
	Label string
}

// changes returns the tick, restore and save, then the most tasks whose time
// moved furthest. Ranking by time, not by fraction, keeps the jitter of a tiny
// task from crowding out the one that matters.
func (c comparison) changes(most int) []change {
	var whole, tasks []change
	for _, ch := range c.Changes {
		if task, ok := strings.CutPrefix(ch.Name, "task."); ok {
			tasks = append(tasks, change{ch, "task " + task})
		} else if ch.Base != 0 || ch.Head != 0 {
			whole = append(whole, change{ch, ch.Name})
		}
	}
	slices.SortStableFunc(tasks, func(a, b change) int { return cmp.Compare(b.moved(), a.moved()) })
	return append(whole, tasks[:min(most, len(tasks))]...)
}

func (ch change) moved() float64 {
	if ch.Paired() {
		return math.Abs(ch.Change.Change * float64(ch.Base))
	}
	return float64(ch.Base + ch.Head)
}

// Paired reports whether both builds have the quantity.
func (ch change) Paired() bool { return ch.Base != 0 && ch.Head != 0 }

// Amount is the change, such as "+5.2%", or says which build lacks the task.
func (ch change) Amount() string {
	switch {
	case ch.Paired():
		return signedPercent(ch.Change.Change)
	case ch.Head != 0:
		return "new"
	case ch.Base != 0:
		return "gone"
	}
	return "–"
}

// Interval is the change's interval, or is empty.
func (ch change) Interval() string {
	if !ch.Paired() {
		return ""
	}
	return signedPercent(ch.Low) + " to " + signedPercent(ch.High)
}

func signedPercent(fraction float64) string {
	if math.Abs(fraction) < 0.00995 {
		return fmt.Sprintf("%+.2f%%", 100*fraction)
	}
	return fmt.Sprintf("%+.1f%%", 100*fraction)
}

// Limit is the threshold as a user would type it.
func (c comparison) Limit() string {
	return strconv.FormatFloat(100*c.Threshold, 'g', 6, 64) + "%"
}

// Culprit names the guilty function and its place, or is empty.
func (c comparison) Culprit() string { return functionAt(c.Function, c.File, c.Line) }

// blame says where the excess lies, or is empty.
func (c comparison) blame() string {
	if c.Task == "" {
		return c.Culprit()
	}
	return strings.TrimSuffix("in task "+c.Task+": "+c.Culprit(), ": ")
}

// Method says what was compared, and for how long.
func (c comparison) Method() string {
	return fmt.Sprintf("%s; %s of processes in %s; threshold %s", c.Base, wording.Count(len(c.Pairs), "pair"), wording.Duration(c.Elapsed), c.Limit())
}

// workWarning says that the builds are not doing the same work, or is empty.
func workWarning(r *result.Result) string {
	c := r.Comparison
	if c == nil || c.SameWork {
		return ""
	}
	sums := ""
	if c.BaseChecksum != "" && r.FinalChecksum != "" && c.BaseChecksum != r.FinalChecksum {
		sums = fmt.Sprintf(" (base %s, head %s)", c.BaseChecksum, r.FinalChecksum)
	}
	return "the builds' checksums differ" + sums + ": they do different work, which may account for the change"
}

func spikeText(s result.Spike) string {
	text := fmt.Sprintf("tick %d takes %s, against %s in the base", s.Tick, wording.Duration(s.Head), wording.Duration(s.Base))
	if len(s.Ticks) > 1 {
		text += "; ticks " + tickRanges(s.Ticks) + " are slower"
	}
	return text
}

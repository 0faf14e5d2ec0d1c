package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Comparison is base against head in the words that every output shares.
type Comparison struct{ *result.Comparison }

// ComparisonLeads reports whether the comparison failed. The verdict's reason is then
// about it, so it comes before any failed budget.
func ComparisonLeads(r *result.Result) bool {
	return r.Comparison != nil && r.Comparison.Verdict == result.Fail
}

// Change is one row of a comparison.
type Change struct {
	result.Change
	Label string
}

// LargestChanges returns the tick, restore and save, then the most tasks whose
// time moved furthest. Ranking by time, not by fraction, keeps the jitter of a
// tiny task from crowding out the one that matters.
func (c Comparison) LargestChanges(most int) []Change {
	var whole, tasks []Change
	for _, ch := range c.Changes {
		ch.Head = pairedHead(ch.Base, ch.Head, ch.Change)
		if task, ok := strings.CutPrefix(ch.Name, "task."); ok {
			tasks = append(tasks, Change{ch, "task " + task})
		} else if ch.Base != 0 || ch.Head != 0 {
			whole = append(whole, Change{ch, ch.Name})
		}
	}
	slices.SortStableFunc(tasks, func(a, b Change) int { return cmp.Compare(b.moved(), a.moved()) })
	return append(whole, format.First(tasks, most)...)
}

// ListedPairs returns the tick in each pair of processes, as a table shows it.
func (c Comparison) ListedPairs() []result.Pair {
	pairs := slices.Clone(c.Pairs)
	for i, p := range pairs {
		pairs[i].Head = pairedHead(p.Base, p.Head, p.Change)
	}
	return pairs
}

// pairedHead is the head's time as a table shows it: the base's, with the change.
//
// The change comes from ticks that ran back to back. Each stored time is a typical
// one of its build alone, so the two may come from moments when the machine ran at
// different speeds, and their ratio can even have the other sign.
func pairedHead(base, head int64, change float64) int64 {
	paired := math.Round(float64(base) * (1 + change))
	if base == 0 || head == 0 || paired < 1 || paired >= math.MaxInt64 {
		return head
	}
	return int64(paired)
}

func (ch Change) moved() float64 {
	if ch.Paired() {
		return math.Abs(ch.Change.Change * float64(ch.Base))
	}
	return float64(ch.Base + ch.Head)
}

// Paired reports whether both builds have the quantity.
func (ch Change) Paired() bool { return ch.Base != 0 && ch.Head != 0 }

// Amount is the change, such as "+5.2%", or says which build lacks the task.
func (ch Change) Amount() string {
	switch {
	case ch.Paired():
		return format.SignedPercent(ch.Change.Change)
	case ch.Head != 0:
		return "new"
	case ch.Base != 0:
		return "gone"
	}
	return "–"
}

// Interval is the change's interval, or is empty.
func (ch Change) Interval() string {
	if !ch.Paired() {
		return ""
	}
	return format.PercentRange(ch.Low, ch.High)
}

// Blame says where the excess lies, or is empty.
func (c Comparison) Blame() string {
	culprit := wording.FunctionAt(c.Function, c.File, c.Line)
	if c.Task == "" {
		return culprit
	}
	return strings.TrimSuffix("in task "+c.Task+": "+culprit, ": ")
}

// Method says what was compared, and for how long.
func (c Comparison) Method() string {
	if len(c.Pairs) == 0 {
		return c.Base + "; not compared"
	}
	return fmt.Sprintf("%s; %s of processes in %s; threshold %.6g%%", c.Base, wording.Count(len(c.Pairs), "pair"), wording.Duration(c.Elapsed), 100*c.Threshold)
}

// WorkWarning says that the builds are not doing the same work, or is empty.
func WorkWarning(r *result.Result) string {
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

// EstimateNote says that the table's times were not measured as they stand, or is empty.
func (c Comparison) EstimateNote() string {
	if !c.Estimated {
		return ""
	}
	return "the machine was busy, so these times are estimates: the tasks' own times, put through the schedule"
}

// CostsTitle says what a comparison's costs are.
func (Comparison) CostsTitle() string { return "largest changes by function, in one tick" }

// Gain writes the time that a function gained.
func Gain(c result.Cost) string {
	if c.Time > 0 {
		return "+" + CostAmount(c)
	}
	return CostAmount(c)
}

// CostLines gives the title and each of the largest changes a line, or is empty.
func (c Comparison) CostLines() []string {
	if len(c.Costs) == 0 {
		return nil
	}
	lines := []string{c.CostsTitle() + ":"}
	for _, cost := range format.First(c.Costs, BriefCosts) {
		lines = append(lines, amountLine(Gain(cost), wording.FunctionAt(cost.Function, cost.File, cost.Line)))
	}
	return lines
}

// SpikeLabel says when a new spike falls: in its frame or else its tick.
func SpikeLabel(s result.Spike) string {
	if s.Frame != nil {
		return fmt.Sprint("frame ", *s.Frame)
	}
	return fmt.Sprint("tick ", s.Tick)
}

// SpikeText says which ticks are far slower than in the base, and where.
func SpikeText(s result.Spike) string {
	text := fmt.Sprintf("tick %d takes %s, against %s in the base", s.Tick, wording.Duration(s.Head), wording.Duration(s.Base))
	if s.Frame != nil {
		text = SpikeLabel(s) + ": " + text
	}
	if len(s.Ticks) > 1 {
		text += "; ticks " + format.TickRanges(s.Ticks) + " are slower"
	}
	return text
}

// NewSpikes returns the first most of the spikes that r's base lacks.
func NewSpikes(r *result.Result, most int) []result.Spike {
	if r.Comparison == nil {
		return nil
	}
	return format.First(r.Comparison.Spikes, most)
}

// LoopCommand loops a tick from inside the result's folder, wherever that is now.
func LoopCommand(r *result.Result, tick int) command.Line {
	return command.Elsewhere(r.Machine.OS).Pause(command.Of(r), ".", tick)
}

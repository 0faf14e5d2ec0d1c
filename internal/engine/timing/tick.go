// Package timing is the record of a tick, and the two forms of a file of them. A game
// process writes a log, which has every span and costs it next to nothing. A result keeps
// only the totals of each step, compressed.
package timing

import (
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// Phase is the compact form of result.Phase.
type Phase uint8

// The phases. Outside stands for the time between ticks.
const (
	Outside Phase = iota
	Restore
	Resimulate
	Save
	Render
	Confirm
	Phases // their number
)

// Name returns the phase as results and profile labels spell it.
func (p Phase) Name() result.Phase {
	return [Phases]result.Phase{
		"", result.PhaseRestore, result.PhaseResimulate, result.PhaseSave, result.PhaseRender, result.PhaseConfirm,
	}[p]
}

// OnParts reports whether the phase's spans are parts rather than tasks.
func (p Phase) OnParts() bool { return p == Restore || p == Save }

// Tick is everything measured in one tick. Times count from Start.
type Tick struct {
	Start int64 // on scheduler.Now's clock
	// Steps follow one another without gaps.
	Steps []Step
	Spans []scheduler.Span

	NewZones  []string // named for the first time; zones are numbered in that order
	ZoneTimes []int64  // by zone
	ZoneSpans []scheduler.Span

	PartBytes []int // in the latest snapshot
	Checksum  uint64

	Late, RunQueue     int64
	Throttled          int64 // the part of RunQueue that a CPU quota caused
	GC                 bool
	Allocs, AllocBytes int64 // only in a run that counts them

	Waits []Wait // only in a run that notes them
}

// Wait is how long one call into the game did not run.
type Wait struct {
	Worker int
	At     int64 // a time within the call
	// ForCore is the time for which it was ready, and Blocked the rest.
	ForCore, Blocked int64
}

// Step is one restore, pass, save or confirmation.
type Step struct {
	Phase Phase
	Frame int
	End   int64
	// SpanEnd is where the step's spans end in Tick.Spans. A step without
	// spans ran task 0 or part 0 on the calling thread.
	SpanEnd int
}

// Total is the length of the tick.
func (t *Tick) Total() int64 {
	if len(t.Steps) == 0 {
		return 0
	}
	return t.Steps[len(t.Steps)-1].End
}

// Bounds returns when step i began and ended.
func (t *Tick) Bounds(i int) (start, end int64) {
	if i > 0 {
		start = t.Steps[i-1].End
	}
	return start, t.Steps[i].End
}

// StepSpans appends the spans of step i to dst, with times that count from
// the start of the tick.
func (t *Tick) StepSpans(dst []scheduler.Span, i int) []scheduler.Span {
	first := 0
	if i > 0 {
		first = t.Steps[i-1].SpanEnd
	}
	if first == t.Steps[i].SpanEnd {
		start, end := t.Bounds(i)
		return append(dst, scheduler.Span{Start: start, End: end})
	}
	for _, s := range t.Spans[first:t.Steps[i].SpanEnd] {
		s.Start, s.End = s.Start-t.Start, s.End-t.Start
		dst = append(dst, s)
	}
	return dst
}

// SpansOf is StepSpans for a tick that was read from a log, without the copy. The
// spans are the tick's own, or else the one span of a step that has none, put in spare.
func (t *Tick) SpansOf(i int, spare *[1]scheduler.Span) []scheduler.Span {
	first := 0
	if i > 0 {
		first = t.Steps[i-1].SpanEnd
	}
	if first == t.Steps[i].SpanEnd {
		return t.StepSpans(spare[:0], i)
	}
	return t.Spans[first:t.Steps[i].SpanEnd]
}

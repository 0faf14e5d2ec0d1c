package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

const (
	// A saving matters to the tick from mattersShare of it, and from mattersTime nanoseconds.
	mattersShare, mattersTime = 0.03, 10_000
	// The saving of deltas is the difference of two like times, so one within deltasError
	// of the time now could have the wrong sign.
	deltasError = 0.25
	// The terminal lists briefSpares things to leave out.
	briefSpares = 3
)

// Snapshots puts a result's snapshot advice into the words that every output shares.
type Snapshots struct {
	*result.SnapshotAdvice
	of *result.Result
	// All sums the parts.
	All result.ByteUse
}

// NewSnapshots returns nil if r has no advice.
func NewSnapshots(r *result.Result) *Snapshots {
	if r.SnapshotAdvice == nil {
		return nil
	}
	s := &Snapshots{SnapshotAdvice: r.SnapshotAdvice, of: r}
	for _, p := range s.Parts {
		s.All = result.ByteUse{Bytes: s.All.Bytes + p.Bytes, Constant: s.All.Constant + p.Constant, Spare: s.All.Spare + p.Spare, Changing: s.All.Changing + p.Changing}
	}
	return s
}

// Scope says of what "never" holds.
func (s *Snapshots) Scope() string {
	scope := "this match"
	if s.Frames < s.of.Ticks {
		scope = "this match's first " + wording.Count(s.Frames, "frame")
	}
	if s.Seen < s.Frames {
		return fmt.Sprintf("%s (sampled in %s)", scope, wording.Count(s.Seen, "frame"))
	}
	return scope
}

// Summary says how the whole state changed.
func (s *Snapshots) Summary() string {
	constant, all := wording.Bytes(s.All.Constant), wording.Bytes(s.All.Bytes)
	if constant == all && s.All.Constant < s.All.Bytes {
		constant = "all but " + wording.Bytes(s.All.Bytes-s.All.Constant)
	}
	return fmt.Sprintf("%s of %s never changed in %s", constant, all, s.Scope())
}

// Assumption says what the saving of leaving out rests on, if that is more than measurements.
func (s *Snapshots) Assumption() string {
	if slices.ContainsFunc(s.Parts, func(p result.PartAdvice) bool { return p.Rough }) {
		return "if those bytes cost as much to save as the rest"
	}
	return ""
}

// DeltasUnclear reports whether deltas are too near the time now to call.
func (s *Snapshots) DeltasUnclear() bool {
	return float64(max(s.Deltas.Total(), -s.Deltas.Total())) < deltasError*float64(s.Save+s.Restore)
}

// OfTick writes a saving as a share of the mean tick.
func (s *Snapshots) OfTick(saving result.Saving) string {
	return format.Percent(float64(max(saving.Total(), -saving.Total())) / float64(max(1, s.of.Tick.Mean)))
}

// TickChange is OfTick with the sign of Saved.
func (s *Snapshots) TickChange(saving result.Saving) string {
	return signed(saving.Total(), s.OfTick(saving))
}

func (s *Snapshots) matters(saving result.Saving) bool {
	return saving.Total() >= mattersTime && float64(saving.Total()) >= mattersShare*float64(s.of.Tick.Mean)
}

// Saved writes what a change does to a time: a saving has a minus.
func Saved(ns int64) string { return signed(ns, wording.Duration(max(ns, -ns))) }

func signed(saved int64, amount string) string {
	switch {
	case saved > 0:
		return "-" + amount
	case saved < 0:
		return "+" + amount
	}
	return "–"
}

// StretchName is a stretch as --ignore would take it, or else in words.
func StretchName(part string, s result.StretchAdvice) string {
	return cmp.Or(s.Range, fmt.Sprintf("the last %s of %s", wording.Count(s.Length, "byte"), part))
}

// spare is something to leave out.
type spare struct {
	name         string
	bytes, saved int64
}

// spares lists them, best first: whole fields, and the stretches that are in no such field.
func (s *Snapshots) spares() (list []spare) {
	for _, p := range s.Parts {
		whole := map[string]bool{}
		for _, f := range p.Fields {
			if whole[f.Name] = f.Spare == f.Bytes; whole[f.Name] {
				list = append(list, spare{f.Name, f.Bytes, f.LeaveOut.Total()})
			}
		}
		for _, stretch := range p.Stretches {
			name := StretchName(p.Name, stretch)
			if stretch.Field != "" {
				name += ", in " + stretch.Field
			}
			if !whole[stretch.Field] {
				list = append(list, spare{name, stretch.Bytes(), stretch.LeaveOut.Total()})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b spare) int { return cmp.Compare(b.saved, a.saved) })
	return list
}

// Brief is the advice for a terminal. It is empty if s is nil, or no change matters to the tick.
func (s *Snapshots) Brief() []string {
	if s == nil {
		return nil
	}
	deltasWin := s.matters(s.Deltas) && !s.DeltasUnclear()
	if !s.matters(s.LeaveOut) && !deltasWin {
		return nil
	}
	lines := []string{s.Summary()}
	saves := func(saving result.Saving) string {
		return fmt.Sprintf("%s a tick (%s)", wording.Duration(saving.Total()), s.OfTick(saving))
	}
	if s.matters(s.LeaveOut) {
		lines = append(lines, fmt.Sprintf("predicted: leaving out %s saves %s", wording.Bytes(s.All.Spare), saves(s.LeaveOut)))
		lines = append(lines, format.NonEmpty(s.Assumption())...)
		for _, spare := range format.First(s.spares(), briefSpares) {
			lines = append(lines, fmt.Sprintf("%10s  %s", wording.Bytes(spare.bytes), format.OneLine(spare.name, format.LongestName)))
		}
	}
	deltas := "would lose " + wording.Duration(-s.Deltas.Total()) + " a tick"
	if s.DeltasUnclear() {
		deltas = "cost about the same as now"
	} else if s.Deltas.Total() > 0 {
		deltas = "save " + saves(s.Deltas)
	}
	return append(lines, fmt.Sprintf("predicted: deltas %s; %s changes in a frame", deltas, wording.Bytes(s.All.Changing)))
}

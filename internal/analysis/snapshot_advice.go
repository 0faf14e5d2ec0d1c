package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/result"
)

const (
	// A save that takes under copyLike times a plain copy is taken for one. Two libraries'
	// copies differ by less, and writing numbers one by one takes more.
	copyLike = 1.6
	// The result keeps the maps of the mappedParts largest parts, and listedFields fields of each.
	mappedParts, listedFields = 16, 64
	// A block that changed is copied twice after it has been compared.
	copiesOfDelta = 2
)

// NamedField is a field of a part's type.
type NamedField struct {
	Name string
	result.Stretch
}

// gain is the time that a change takes off one save and one restore of a part.
type gain struct{ save, restore float64 }

// partModel predicts a part's times. The trial ran later than the timed run, and with
// no steps in between, so it gives only the ratios and the run gives the times.
type partModel struct {
	survey.Part
	was survey.Cost
}

// own is the game's save as the trial would have timed it.
func (m partModel) own() float64 { return float64(max(1, cmp.Or(m.Trial.Own, m.was.Save))) }

// copied is false for a part whose size varies, since its bytes do not lie in memory as they are saved.
func (m partModel) copied() bool {
	return m.asQuickAsCopy() && !m.Uneven && !m.Unwatched && !m.Varies
}

func (m partModel) asQuickAsCopy() bool { return m.own() < copyLike*float64(m.Trial.Copy.Save) }

// rough reports whether the spare bytes' share of the time is a guess. No program's save can be watched.
func (m partModel) rough() bool {
	return m.Spare > 0 && m.Spare < m.Bytes && (m.Unwatched || m.Trial.Own == 0 && !m.asQuickAsCopy())
}

// drift is how much slower the timed run was than the trial.
func (m partModel) drift() float64 { return float64(m.was.Save) / m.own() }

// leaveOut is for a part that is changed together with the others. The spare bytes' share
// of the time goes. As much of the rest as is copying takes what copying it did in the
// trial, where it may fit a nearer cache, or have the memory to itself.
func (m partModel) leaveOut() gain {
	kept, remains := 1-float64(m.Spare)/float64(max(1, m.Sample)), max(0, 1-m.SpareShare)
	of := func(was, whole, less int64) float64 {
		rest := remains * float64(was)
		other := max(0, rest-kept*float64(whole)*m.drift())
		return float64(was) - min(rest, other+float64(less)*m.drift())
	}
	t := m.Trial
	return gain{of(m.was.Save, t.Copy.Save, t.Kept.Save), of(m.was.Restore, t.Copy.Restore, t.Kept.Restore)}
}

// deltas compare in place of a copy, and after any other save.
func (m partModel) deltas() gain {
	t, save := m.Trial, float64(m.Trial.Deltas.Save)
	if !m.copied() {
		save = cmp.Or(float64(t.OwnDeltas), m.own()+save)
	}
	loading := min(float64(m.was.Restore), float64(t.Copy.Restore)*m.drift())
	return gain{(m.own() - save) * m.drift(), loading - float64(t.Deltas.Restore)*m.drift()}
}

// ofSpare is the share of leaveOut that some spare bytes bring.
func (m partModel) ofSpare(share float64) gain {
	if m.SpareShare <= 0 {
		return gain{}
	}
	all := m.leaveOut()
	return gain{all.save * share / m.SpareShare, all.restore * share / m.SpareShare}
}

// deltasOf gives a field its share of the part's time now, and of the work of deltas.
func (m partModel) deltasOf(f survey.Use) gain {
	work := func(u survey.Use) float64 { return float64(u.Bytes + copiesOfDelta*u.Rewritten) }
	all, replaced := m.deltas(), 0.0
	if m.copied() {
		replaced = float64(m.was.Save)
	}
	undoing := float64(f.Bytes) / float64(max(1, m.Bytes))
	if all.restore < 0 && m.Rewritten > 0 {
		undoing = float64(f.Rewritten) / float64(m.Rewritten)
	}
	return gain{replaced*f.Share - (replaced-all.save)*work(f)/max(1, work(m.Use)), all.restore * undoing}
}

// AdviseOnSnapshots predicts what leaving bytes out, or storing deltas, would buy. fields
// are those that the survey was given, by part.
func AdviseOnSnapshots(parts []result.Part, costs SnapshotCosts, found *survey.Findings, fields [][]NamedField) *result.SnapshotAdvice {
	a := &result.SnapshotAdvice{Frames: found.Frames, Seen: found.Seen}
	a.Save, a.Restore = costs.Tick()
	inTick := func(g gain) result.Saving { return costs.inTick(g.save, g.restore) }
	var leftOut, deltas []gain
	var sizes []int64
	for i, part := range found.Parts {
		m := partModel{part, costs.Parts[i]}
		leftOut, deltas, sizes = append(leftOut, m.leaveOut()), append(deltas, m.deltas()), append(sizes, part.Bytes)
		p := result.PartAdvice{
			Name: parts[i].Name, Cosmetic: parts[i].Cosmetic, Varies: part.Varies, Copied: m.copied(), Rough: m.rough(),
			ByteUse: part.ByteUse, Map: part.Map, Savings: result.Savings{LeaveOut: inTick(m.ofSpare(m.SpareShare)), Deltas: inTick(deltas[i])},
		}
		for _, s := range part.Stretches {
			advice := result.StretchAdvice{Stretch: s.Stretch, LeaveOut: inTick(m.ofSpare(s.Share))}
			if !s.Moves {
				advice.Range, advice.Field = rangeOf(p.Name, s.Stretch), fieldAt(fields[i], s.Stretch)
			}
			p.Stretches = append(p.Stretches, advice)
		}
		for n, f := range part.Fields {
			p.Fields = append(p.Fields, result.FieldAdvice{
				Name: fields[i][n].Name, Place: fields[i][n].Stretch, ByteUse: f.ByteUse,
				Savings: result.Savings{LeaveOut: inTick(m.ofSpare(f.SpareShare)), Deltas: inTick(m.deltasOf(f))},
			})
		}
		slices.SortStableFunc(p.Fields, func(a, b result.FieldAdvice) int { return cmp.Compare(b.Bytes, a.Bytes) })
		p.Fields, p.MoreFields = p.Fields[:min(len(p.Fields), listedFields)], max(0, len(p.Fields)-listedFields)
		a.Parts = append(a.Parts, p)
	}
	a.Deltas = costs.offTick(deltas)
	if slices.ContainsFunc(found.Parts, func(p survey.Part) bool { return p.Spare > 0 }) {
		a.LeaveOut = costs.offTick(leftOut)
	}

	bySize := order.Indexes(len(sizes))
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for _, i := range bySize[min(len(bySize), mappedParts):] {
		a.Parts[i].Map = nil
	}
	return a
}

func rangeOf(part string, s result.Stretch) string {
	r := ignore.Range{Part: part, From: s.From, To: s.End()}
	if s.Count > 1 {
		r.Stride, r.Width = s.Stride, s.Length
	}
	return r.String()
}

// fieldAt names the field that holds most of a stretch's first run, if any does. A run over
// many elements is of their array.
func fieldAt(fields []NamedField, s result.Stretch) string {
	at := s.From + s.Length/2
	for _, f := range fields {
		switch {
		case at < f.From || at >= f.End() || 2*(f.End()-f.From) < s.Length:
		case f.Count > 1 && s.Length >= f.Stride:
			array, _, _ := strings.Cut(f.Name, "[*]")
			return array
		case f.Count <= 1 || (at-f.From)%f.Stride < f.Length && 2*f.Length >= s.Length:
			return f.Name
		}
	}
	return ""
}

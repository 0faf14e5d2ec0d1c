package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const (
	// A band of a slice is at least thinnestBand percent high, so that one byte shows.
	thinnestBand = 4
	// A field is named over the map from narrowestLabel percent of its width.
	narrowestLabel = 6
	// A part without fields is drawn from leastMapped percent of the state.
	leastMapped = 1
	// A slice's reading names namedInSlice fields.
	namedInSlice = 3
)

// snapshotsView is the snapshot advice, with a map for each part that has one.
type snapshotsView struct {
	*view.Snapshots
	Maps []byteMap
}

// byteMap draws a part from its first byte to its last. Its measures are percentages.
type byteMap struct {
	result.PartAdvice
	Slices []mapSlice
	Labels []mapLabel
}

type mapSlice struct {
	Reading string
	Bands   []band
}

type band struct {
	Class       string
	Top, Height float64
}

type mapLabel struct {
	Name        string
	Left, Width float64
}

// Snapshots returns nil for a run without snapshot advice.
func (p resultPage) Snapshots() *snapshotsView {
	s := view.NewSnapshots(p.Result)
	if s == nil {
		return nil
	}
	v := &snapshotsView{Snapshots: s}
	for _, part := range s.Parts {
		if len(part.Map) > 0 && (len(part.Fields) > 0 || percent(part.Bytes, s.All.Bytes) >= leastMapped) {
			v.Maps = append(v.Maps, newByteMap(part))
		}
	}
	slices.SortStableFunc(v.Maps, func(a, b byteMap) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return v
}

// Block is the size of the blocks of deltas.
func (*snapshotsView) Block() int { return result.DeltaBlock }

// extent is where a member of a part's type lies.
type extent struct {
	name     string
	from, to int64
}

// extents joins the fields that lie in one member, largest first.
func extents(fields []result.FieldAdvice) (list []extent) {
	for _, f := range fields {
		e := extent{f.Name, int64(f.Place.From), int64(f.Place.End())}
		if array, _, found := strings.Cut(f.Name, "[*]"); found {
			e.name = cmp.Or(array, "[*]")
		}
		if i := slices.IndexFunc(list, func(other extent) bool { return other.name == e.name }); i >= 0 {
			list[i].from, list[i].to = min(list[i].from, e.from), max(list[i].to, e.to)
		} else {
			list = append(list, e)
		}
	}
	return list
}

func newByteMap(p result.PartAdvice) byteMap {
	m, members := byteMap{PartAdvice: p}, extents(p.Fields)
	for _, e := range members {
		if width := percent(e.to-e.from, p.Bytes); width >= narrowestLabel {
			m.Labels = append(m.Labels, mapLabel{e.name, percent(e.from, p.Bytes), width})
		}
	}
	var from int64
	for _, u := range p.Map {
		reading := fmt.Sprintf("%s[%d:%d]", format.OneLine(p.Name, format.LongestName), from, from+u.Bytes)
		var names []string
		for _, e := range members {
			if e.from < from+u.Bytes && e.to > from {
				names = append(names, format.OneLine(e.name, format.LongestName))
			}
		}
		if len(names) > 0 {
			reading += " (" + strings.Join(format.First(names, namedInSlice), ", ") + ")"
		}
		reading += fmt.Sprintf(": of %s, %s never changed, %s could be left out, and %s changes in a frame",
			wording.Bytes(u.Bytes), wording.Bytes(u.Constant), wording.Bytes(u.Spare), wording.Bytes(u.Changing))
		m.Slices, from = append(m.Slices, mapSlice{reading, bandsOf(u)}), from+u.Bytes
	}
	return m
}

// percent is rounded, to keep the page short.
func percent(part, whole int64) float64 {
	return math.Round(1000*float64(part)/float64(max(1, whole))) / 10
}

// bandsOf stacks a slice's bytes, with those that change most at the bottom. Each band runs
// to the bottom, and the next is drawn over it.
func bandsOf(u result.ByteUse) (bands []band) {
	changed := u.Bytes - u.Constant
	for _, b := range []struct {
		class      string
		own, below int64
	}{{"spare", u.Spare, u.Bytes}, {"constant", u.Constant - u.Spare, u.Bytes - u.Spare}, {"changed", changed - u.Changing, changed}, {"changing", u.Changing, u.Changing}} {
		if b.own > 0 {
			height := max(thinnestBand, percent(b.below, u.Bytes))
			bands = append(bands, band{b.class, math.Round(10*(100-height)) / 10, height})
		}
	}
	return bands
}

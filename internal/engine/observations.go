package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/result"
)

// Limits on what a game observes.
const (
	MaxObservations = 256 // names; the values of further ones are dropped
	longestObserved = 200 // bytes of a name
	// largestObserved is small enough that no total overflows, which JSON could
	// not hold.
	largestObserved = 1e290
	recentBits      = 8
)

// observations numbers the names that the game observes.
type observations struct {
	nameTable
	muted bool // the tick has run before, and was counted then
}

// tally is one worker's figures for one name.
type tally struct {
	name            string
	count, ignored  int
	total, min, max float64
}

// workerObservations adds up one worker's values without locking.
type workerObservations struct {
	all    *observations
	byName map[string]*tally
	// recent is a cache keyed by a name's address and length, so a constant is not
	// hashed again. Holding the name keeps its address from being reused.
	recent [1 << recentBits]struct {
		name  string
		tally *tally
	}
	tallies [MaxObservations]tally
	dropped int
}

func (w *workerObservations) init(all *observations) {
	w.all, w.byName = all, make(map[string]*tally, MaxObservations)
}

func (w *workerObservations) observe(name string, value float64) {
	if w.all.muted {
		return
	}
	address := unsafe.StringData(name)
	seen := &w.recent[uint64(uintptr(unsafe.Pointer(address)))*0x9e3779b97f4a7c15>>(64-recentBits)]
	t := seen.tally
	if t == nil || unsafe.StringData(seen.name) != address || len(seen.name) != len(name) {
		t = w.find(name)
		if t == nil {
			w.dropped++
			return
		}
		seen.name, seen.tally = name, t
	}
	if !(value >= -largestObserved && value <= largestObserved) { // NaN too
		t.ignored++
		return
	}
	t.count++
	t.total += value
	if value < t.min {
		t.min = value
	}
	if value > t.max {
		t.max = value
	}
}

// drain passes on the largest value of each name, and forgets all.
func (w *workerObservations) drain(signal Signal) {
	for i := range w.all.names {
		if t := &w.tallies[i]; t.count > 0 {
			signal(t.name, t.max, false)
			*t = tally{name: t.name, min: math.Inf(1), max: math.Inf(-1)}
		}
	}
}

// find returns nil for a name beyond the limit.
func (w *workerObservations) find(name string) *tally {
	if t := w.byName[name]; t != nil {
		return t
	}
	id, found := w.all.id(name, MaxObservations)
	if !found {
		return nil
	}
	t := &w.tallies[id]
	*t, w.byName[name] = tally{name: name, min: math.Inf(1), max: math.Inf(-1)}, t
	return t
}

// Observations sums up, sorted by name, what the game has observed so far.
// dropped counts the values whose names were beyond MaxObservations.
func (e *Engine) Observations() (all []result.Observation, dropped int) {
	sums := map[string]result.Observation{}
	for i := range e.workers {
		w := &e.workers[i].observations
		dropped += w.dropped
		for j := range w.tallies {
			if t := &w.tallies[j]; t.count+t.ignored > 0 {
				name := storedName(t.name)
				sums[name] = t.addTo(sums[name])
			}
		}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b result.Observation) int { return cmp.Compare(a.Name, b.Name) }), dropped
}

func (t *tally) addTo(o result.Observation) result.Observation {
	o.Name, o.Ignored = storedName(t.name), o.Ignored+t.ignored
	if t.count == 0 {
		return o
	}
	if o.Count == 0 {
		o.Min, o.Max = t.min, t.max
	}
	o.Count, o.Total, o.Min, o.Max = o.Count+t.count, o.Total+t.total, min(o.Min, t.min), max(o.Max, t.max)
	o.Mean = min(max(o.Total/float64(o.Count), o.Min), o.Max) // rounding could put it outside
	return o
}

// storedName is a name as JSON keeps it, so that no two entries end up alike.
func storedName(name string) string {
	if len(name) > longestObserved {
		name = strings.ToValidUTF8(name[:longestObserved], "") + "…"
	}
	return cmp.Or(strings.ToValidUTF8(name, "\ufffd"), "(unnamed)")
}

package playback

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/result"
)

const (
	maxNames   = 256 // further names are counted as otherNames
	otherNames = "(other effects)"
)

// tally keeps the counts by name.
type tally struct {
	names   []counter
	indexes map[string]int
}

type counter struct {
	result.NamedEffects
	delay int // of all that were heard, in frames
}

func newTally() tally {
	return tally{make([]counter, 0, maxNames), make(map[string]int, maxNames)}
}

func (t *tally) find(name string) int {
	if _, known := t.indexes[name]; !known && len(t.names) >= maxNames-1 {
		name = otherNames
	}
	i, known := t.indexes[name]
	if !known {
		i = len(t.names)
		t.names, t.indexes[name] = append(t.names, counter{NamedEffects: result.NamedEffects{Name: name}}), i
	}
	return i
}

func (a *counter) countHeard(v *voice) {
	delay := max(0, v.began-v.frame) // it began early if a correction put it off
	a.Heard, a.delay, a.MaxDelay = a.Heard+1, a.delay+delay, max(a.MaxDelay, delay)
	if v.effect.ConfirmedOnly {
		a.ConfirmedOnly++
	}
}

// countUnwanted counts a voice that should not have played.
func (a *counter) countUnwanted(v *voice) {
	if v.cancelled {
		a.Cancelled++
	} else {
		a.Phantoms++
	}
}

func (a *counter) add(b counter) {
	a.Heard += b.Heard
	a.Cancelled += b.Cancelled
	a.Phantoms += b.Phantoms
	a.StartedLate += b.StartedLate
	a.DoublesAvoided += b.DoublesAvoided
	a.Resumed += b.Resumed
	a.Moved += b.Moved
	a.ConfirmedOnly += b.ConfirmedOnly
	a.delay, a.MaxDelay = a.delay+b.delay, max(a.MaxDelay, b.MaxDelay)
}

func (a *counter) counts() result.NamedEffects {
	a.MeanDelay = float64(a.delay) / float64(max(a.Heard, 1))
	return a.NamedEffects
}

func summarize(policy result.EffectPolicy, names []counter) *result.Effects {
	slices.SortFunc(names, func(a, b counter) int { return cmp.Compare(a.Name, b.Name) })
	all, total := &result.Effects{Policy: policy}, counter{}
	for _, a := range names {
		total.add(a)
		all.ByName = append(all.ByName, a.counts())
	}
	all.EffectCounts = total.counts().EffectCounts
	return all
}

package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

const (
	// mostWatched bounds what a look brings.
	mostWatched = 1024
	// mostWaiting bounds the words that wait for a place among those.
	mostWaiting = 1 << 15
	// A variable is judged once it has been through so many looks.
	leastLooks = 200
	// A class keeps variables until their activities add up to classActivity, which bounds the
	// work of a look. While words wait, it keeps classSize at most.
	classActivity, classSize = 6, 48
)

// watch decides which words of the state are looked at, and makes guides of them.
type watch struct {
	words   []*word // a new slice at each change, since batches under way have the old
	version int
	waiting []explore.Found
	// met has each word that was reported: true if it has been given a place, and false for
	// one that changes whatever the inputs, such as a clock.
	met map[explore.Word]bool

	guides, singles []*guide
	classes         map[class]int // how many variables each has
	looks           int
	trial           int32 // numbers the one at hand
	chosen          int   // how often a guide has supplied a node
}

// meet takes in a word that has changed, and reports whether it is a surprise. In the opening,
// only the difference between two trials shows that inputs affect it.
func (w *watch) meet(f explore.Found, opening bool) (surprise bool) {
	admitted, known := w.met[f.Word]
	switch {
	case admitted, known && !f.ByInput:
	case opening && !f.ByInput:
		w.met[f.Word] = false
	case len(w.waiting) < mostWaiting:
		w.met[f.Word], w.waiting = true, append(w.waiting, f)
		return !opening
	}
	return false
}

// begin takes in the state that a trial starts from, and appends the guides that it moves.
func (w *watch) begin(moved []*guide, words []*word, values []byte) []*guide {
	for i, word := range words {
		value := binary.LittleEndian.Uint32(values[i*explore.WordBytes:])
		if value == word.value {
			continue
		}
		word.take(value)
		for _, v := range word.variables {
			v.set(v.of(value))
			moved = append(moved, v.guides...)
		}
	}
	for _, g := range moved {
		g.at = nil
	}
	return moved
}

// look takes in a later state, and appends the guides whose variables have changed. It reports
// whether a byte has changed for the first time.
func (w *watch) look(changed []*guide, words []*word, values, input []byte) (_ []*guide, surprise bool) {
	w.looks++
	for i, word := range words {
		value := binary.LittleEndian.Uint32(values[i*explore.WordBytes:])
		if value == word.value {
			continue
		}
		surprise = word.move(value) || surprise
		for _, v := range word.variables {
			number := v.of(value)
			if number == v.value {
				continue
			}
			for _, g := range v.guides {
				if g.visited != w.looks {
					g.visited, changed = w.looks, append(changed, g)
					if g.settle(); g.at != nil {
						g.at.trial = w.trial
					}
				}
			}
			v.move(number, input)
		}
	}
	return changed, surprise
}

// noteStart goes before the trials of a group, and noteEnd after each, to learn what lasts and
// what inputs affect.
func noteStart(words []*word) {
	for _, word := range words {
		for _, v := range word.variables {
			v.spread, v.start = v.spread+math.Abs(float64(v.value-v.start)), v.value
		}
	}
}

func noteEnd(words []*word, trial int) {
	for _, word := range words {
		for _, v := range word.variables {
			if trial == 0 {
				v.drift, v.end = v.drift+math.Abs(float64(v.value-v.start)), v.value
			} else if v.value != v.end {
				v.stirred, v.swayed = v.stirred+1, v.swayed+1
			} else if v.value != v.start {
				v.stirred++
			}
		}
	}
}

// feat returns that of the present state.
func (w *watch) feat() (sum float32) {
	for _, g := range w.singles {
		g.settle()
		g.feat = g.featAt(g.at)
		sum += g.feat
	}
	return sum
}

// settle finds the cell that a trial is in, before its variables first change.
func (g *guide) settle() {
	if g.at == nil {
		g.at = g.byKey[g.keyOf(g.values())]
	}
}

// review lets waiting words in, drops what has turned out to be noise or one of many, and makes
// the guides fit what is left.
func (w *watch) review() {
	words := slices.DeleteFunc(slices.Clone(w.words), func(word *word) bool { return word.isSpent() || len(w.waiting) > 0 && len(word.variables) == 0 })
	changed := len(words) < len(w.words)
	// The earliest are likely to be a state's header, and the latest are the rarest.
	for ; len(words) < mostWatched && len(w.waiting) > 0; changed = true {
		f := w.waiting[0]
		if len(words)%2 == 0 {
			w.waiting = w.waiting[1:]
		} else {
			f, w.waiting = w.waiting[len(w.waiting)-1], w.waiting[:len(w.waiting)-1]
		}
		admitted := &word{id: f.Word, place: f.Place, first: f.Before}
		admitted.take(f.Before)
		admitted.move(f.After)
		words = append(words, admitted)
	}
	if changed {
		w.words = words
		w.version++
	}
	var all []*variable
	byPlace := make(map[int64]*word, len(w.words))
	for _, word := range w.words {
		byPlace[word.place] = word
	}
	for _, word := range w.words {
		word.below = cmp.Or(word.below, byPlace[word.place-1])
		word.reread(w.looks)
		all = append(all, word.variables...)
	}
	slices.SortStableFunc(all, func(a, b *variable) int { return cmp.Compare(a.offset(), b.offset()) })
	w.makeGuides(w.thin(all))
}

// thin returns the variables less the later ones of each large class.
func (w *watch) thin(all []*variable) []*variable {
	activity := map[class]float32{}
	clear(w.classes)
	return slices.DeleteFunc(all, func(v *variable) bool {
		if v.guides, v.class = nil, v.classify(w.looks); v.isClock() {
			return true
		}
		if w.looks-v.since >= leastLooks {
			activity[v.class] += v.activity(w.looks)
			if activity[v.class] > classActivity || len(w.waiting) > 0 && w.classes[v.class] >= classSize {
				v.discard()
				return true
			}
		}
		w.classes[v.class]++
		return false
	})
}

func (v *variable) discard() {
	v.word.discarded = append(v.word.discarded, v.field)
	v.word.variables = slices.DeleteFunc(v.word.variables, func(other *variable) bool { return other == v })
}

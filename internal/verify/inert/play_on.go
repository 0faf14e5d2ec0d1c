package inert

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/process"
)

const (
	// shortestPlay is how many frames are played on, if the match has fewer left.
	shortestPlay = 120
	// Garbage can look read by chance, but not again and again. Signs are believed once they
	// have all come back in so many plays in a row, or after the most plays.
	steadyPlays, mostPlays = 3, 8
)

// place is one byte of a snapshot.
type place struct{ part, at int }

func (p place) in(s State) byte { return s.Parts[p.part][p.at] }

// play is what playing on showed.
type play struct {
	// read has the bytes that came to differ, or that were changed and still differ by the mark.
	read map[place]bool
	// overwritten says that it wiped out some mark.
	overwritten bool
}

func (p play) readAll(places map[place]bool) bool {
	for at := range places {
		if !p.read[at] {
			return false
		}
	}
	return true
}

// neverRead decides on bytes that a load takes in. A number that play has set is state,
// whether or not anything reads it. One byte of each record that play overwrites is not.
func (c *inquiry) neverRead(ctx context.Context, kept []Span) (bool, error) {
	if len(kept) == 0 {
		return true, nil
	}
	numbers := slices.DeleteFunc(slices.Clone(kept), func(s Span) bool { return !c.likeNumber(s) || c.mayBeStartTime(s) })
	if c.ByChance {
		numbers = slices.DeleteFunc(numbers, c.unwritten)
	}
	if len(numbers) > 0 && !oneInEachRecord(kept) {
		return false, nil
	}
	p, err := c.playOn(ctx, kept, nil)
	for plays, steady := 1, 0; err == nil && len(p.read) > 0; plays++ {
		if steady == steadyPlays || plays == mostPlays {
			return false, nil
		}
		var again play
		again, err = c.playOn(ctx, kept, p.read)
		before := len(p.read)
		maps.DeleteFunc(p.read, func(at place, _ bool) bool { return !again.read[at] })
		if steady++; len(p.read) < before {
			steady = 0
		}
	}
	return len(numbers) == 0 || p.overwritten, err
}

// mayBeStartTime reports whether some bytes are the time of day in both runs, with no first
// states to show who set them. Any two runs may start in different seconds.
func (c *inquiry) mayBeStartTime(s Span) bool {
	_, inA := timeOfDay(s, c.A, time.Now())
	_, inB := timeOfDay(s, c.B, time.Now())
	return inA && inB && c.First[0] == nil
}

// unwritten reports whether neither run has changed some bytes, so that they have differed
// from the start.
func (c *inquiry) unwritten(s Span) bool {
	for i, now := range []State{c.A, c.B} {
		if first := c.First[i]; first == nil || s.To > len(first[s.Part]) || !bytes.Equal(s.of(first), s.of(now.Parts)) {
			return false
		}
	}
	return true
}

// playOn has three processes go on from the frame: with version A, with version B marked,
// and with A again, to show what differs anyway. It stops once any suspects all look read again.
func (c *inquiry) playOn(ctx context.Context, kept []Span, suspects map[place]bool) (play, error) {
	marked := State{Parts: cloneParts(c.B.Parts)}
	w := watch{start: c.A, noisy: map[place]bool{}, marks: make([]markWatch, len(kept))}
	for i, s := range kept {
		w.marks[i] = markWatch{Span: s}
		marked.Parts[s.Part][s.To-1] = c.A.Parts[s.Part][s.To-1] + mark
	}
	for _, s := range c.spans {
		for i, value := range s.of(c.A.Parts) {
			w.loaded[value][s.of(marked.Parts)[i]] = true
		}
	}

	end := max(c.Frames, c.Frame+1+shortestPlay)
	var runs [3]*process.Session
	for i, version := range []State{c.A, marked, c.A} {
		p, own, err := c.reach(ctx, end)
		if err != nil {
			return play{}, err
		}
		defer p.Discard()
		if runs[i], err = p, c.load(ctx, p, own.Parts, version); err != nil {
			return play{}, err
		}
	}
	// The looks thin out: a field's first change tells the most, and spreading takes time.
	for after, to := 1, 0; to < end; after += (after + 1) / 2 {
		to = min(c.Frame+1+after, end)
		var states [3]State
		for i, p := range runs {
			seen, err := playTo(ctx, p, to)
			if err != nil {
				return play{}, err
			}
			states[i] = c.StateOf(p, seen.Parts)
		}
		if !sameSizes(states[0], states[2]) {
			break // a desync of another cause, which is found once these bytes are left out
		} else if !sameSizes(states[0], states[1]) {
			return play{read: map[place]bool{{}: true}}, nil
		}
		if w.look(states[0], states[1], states[2]); suspects != nil && w.looks >= convincing && w.conclude().readAll(suspects) {
			break
		}
	}
	return w.conclude(), nil
}

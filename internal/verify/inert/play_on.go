package inert

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/rbbench/rbbench/internal/process"
)

const (
	// shortestPlay is how many frames are played on, if the match has fewer left.
	shortestPlay = 120
	// A marked byte is half its range from the other version's. If play changes both and
	// they stay within drift of that, it has read them.
	mark, drift = 128, 24
	// Garbage can look read by chance, but not again and again. Signs are believed once they
	// have all come back in so many plays in a row, or after the most plays.
	steadyPlays, mostPlays = 2, 7
)

// place is one byte of a snapshot.
type place struct{ part, at int }

func (p place) in(s State) byte { return s.Parts[p.part][p.at] }

// fate is what play did with a span's marked byte.
type fate int

const (
	carried     fate = iota // nothing
	overwritten             // in a later frame
	renewed                 // it was overwritten in the very next frame
)

// play is what playing on showed.
type play struct {
	// read has the bytes that came to differ, or that were changed and still differ by the mark.
	read    map[place]bool
	fates   []fate // by span
	certain bool   // two runs of one version agreed, so nothing is down to chance
}

// judgeKept decides on bytes that a load takes in.
func (c *inquiry) judgeKept(ctx context.Context, kept []Span) (found []Finding, err error) {
	records := oneInEachRecord(kept)
	if !c.Repeat && !records && slices.ContainsFunc(kept, c.likeNumber) {
		return nil, nil // straight runs agree on them, so play decides them
	}
	p, err := c.playOn(ctx, kept)
	for plays, steady := 1, 0; err == nil && len(p.read) > 0; plays++ {
		if p.certain || steady == steadyPlays || plays == mostPlays {
			return nil, nil
		}
		var again play
		again, err = c.playOn(ctx, kept)
		before := len(p.read)
		maps.DeleteFunc(p.read, func(at place, _ bool) bool { return !again.read[at] })
		if steady++; len(p.read) < before {
			steady = 0
		}
	}
	if err != nil {
		return nil, err
	}
	rewritten := slices.ContainsFunc(p.fates, func(f fate) bool { return f != carried })
	for i, s := range kept {
		switch {
		case !c.likeNumber(s) || c.neverWritten(s) || records && rewritten:
			found = append(found, c.all(kept[i:i+1], Padding)...)
		case p.fates[i] == renewed:
			found = append(found, c.all(kept[i:i+1], Times)...)
		default:
			return nil, nil
		}
	}
	return found, nil
}

// neverWritten reports whether both runs have had these bytes since before the first frame.
func (c *inquiry) neverWritten(s Span) bool {
	holds := func(first, now State) bool {
		return s.To <= len(first.Parts[s.Part]) && s.sameIn(first, now)
	}
	return c.Repeat && holds(c.FirstA, c.A) && holds(c.FirstB, c.B)
}

// markPlace is the byte of a span that shows whether play reads it. In a number that is the
// one above those that differ, where the noise that made them differ does not reach.
func (c *inquiry) markPlace(s Span) place {
	const half = wordSize / 2
	if c.Repeat && c.likeNumber(s) && !c.neverWritten(s) && s.To%half != 0 && s.To < len(c.A.Parts[s.Part]) {
		return place{s.Part, s.To}
	}
	return place{s.Part, s.To - 1}
}

// playOn has three processes go on from the frame: with version A, with version B marked,
// and with A again, to show what differs anyway.
func (c *inquiry) playOn(ctx context.Context, kept []Span) (play, error) {
	marked, with := State{Parts: slices.Clone(c.B.Parts), Mapped: c.B.Mapped}, *c
	for i := range marked.Parts {
		marked.Parts[i] = bytes.Clone(marked.Parts[i])
	}
	w := watch{start: c.A, noisy: map[place]bool{}, marks: make([]markWatch, len(kept))}
	with.spans = slices.Clone(c.spans)
	records := oneInEachRecord(kept)
	for i, s := range kept {
		at := c.markPlace(s)
		if records {
			at.at = s.From
		}
		marked.Parts[at.part][at.at], w.marks[i].place = at.in(c.A)+mark, at
		if c.Repeat && c.likeNumber(s) && !records {
			w.marks[i].number = Span{s.Part, s.From, at.at + 1}
		}
		with.spans = append(with.spans, Span{at.part, at.at, at.at + 1})
	}
	for _, s := range with.spans {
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
		if runs[i], err = p, with.load(ctx, p, own.Parts, version); err != nil {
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
		if !sameSizes(states[0], states[1]) || !sameSizes(states[0], states[2]) {
			return play{read: map[place]bool{{}: true}, certain: true}, nil
		}
		w.look(states[0], states[1], states[2])
	}
	return w.conclude(), nil
}

// watch follows the three runs of playOn.
type watch struct {
	start State
	// loaded has the pairs of values that the versions began with. Such a pair may be copied
	// about with its struct.
	loaded [256][256]bool
	noisy  map[place]bool // the runs of one version differed there
	spread []place
	marks  []markWatch
	looks  int
}

type markWatch struct {
	place
	fate       fate
	remembered int // looks at which it had changed, and kept its mark
	// A game that clamps or wraps a number wipes the mark out, but the marked run then stays
	// further from the first than the other does. further counts the early looks at which it did.
	number  Span
	further int
}

// earlyLooks are those before noise has taken two runs of one version far apart.
const earlyLooks = 4

func (s Span) distance(a, b State) uint64 {
	var x, y uint64
	for at := s.To - 1; at >= s.From && s.To <= len(a.Parts[s.Part]); at-- {
		x, y = x<<8|uint64(a.Parts[s.Part][at]), y<<8|uint64(b.Parts[s.Part][at])
	}
	return max(x, y) - min(x, y)
}

func (w *watch) look(a, marked, control State) {
	w.looks++
	for _, s := range differ(a, control).others {
		for at := s.From; at < s.To; at++ {
			w.noisy[place{s.Part, at}] = true
		}
	}
	const enough = 1 << 12 // places, to show that a difference spreads
	for _, s := range differ(a, marked).others {
		for at := (place{s.Part, s.From}); at.at < s.To && len(w.spread) < enough; at.at++ {
			if !w.loaded[at.in(a)][at.in(marked)] && !w.noisy[at] {
				w.spread = append(w.spread, at)
			}
		}
	}
	const convincing = 3 // looks, after which noise may have worn the mark away
	for i := range w.marks {
		m := &w.marks[i]
		if w.looks <= earlyLooks && m.number.distance(a, marked) > m.number.distance(a, control) {
			m.further++
		}
		if m.fate != carried || m.remembered == convincing || m.at >= len(a.Parts[m.part]) {
			continue
		}
		switch gap := int(m.in(marked) - m.in(a)); {
		case gap < mark-drift || gap > mark+drift:
			m.fate, m.remembered = overwritten, 0
			if w.looks == 1 {
				m.fate = renewed
			}
		case m.in(a) != m.in(w.start) || gap != mark:
			m.remembered++
		}
	}
}

func (w *watch) conclude() play {
	p := play{read: map[place]bool{}, certain: len(w.noisy) == 0}
	for _, at := range w.spread {
		if !w.noisy[at] {
			p.read[at] = true
		}
	}
	for _, m := range w.marks {
		if p.fates = append(p.fates, m.fate); m.remembered > 0 || m.fate == renewed && m.further == earlyLooks {
			p.read[m.place] = true
		}
	}
	return p
}

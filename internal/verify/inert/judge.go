package inert

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

// Judge decides whether the difference between two states of a game is inert.
type Judge struct {
	// Start starts the game on one thread.
	Start  func(context.Context, *plan.List) (*process.Session, error)
	Inputs plan.Inputs
	Frames int // of the match
	Parts  []result.Part
	Types  []*debuginfo.Type // by part; nil where it is not known
	Rules  ignore.Rules      // what does not count already
	// LoadDisturbs reports whether the state changes if each snapshot is loaded as soon as it is saved.
	LoadDisturbs func() (bool, error)

	player *process.Session // has played up to the last pair's Since
	hasMap bool             // a test has shown one
}

// Pair is the state after one frame, in a straight run and in another.
type Pair struct {
	// Since is the first frame after the pair before, or else Frame.
	Since, Frame int
	A, B         State
	// ByChance says that runs which play alike can differ so, and Loaded that B's run has loaded a snapshot.
	ByChance, Loaded bool
	// First has the parts with which each run began, if those were taken.
	First [2][][]byte
}

// StateOf masks the parts that a process has just saved.
func (j *Judge) StateOf(p *process.Session, parts [][]byte) State {
	s := State{Parts: make([][]byte, len(parts)), saved: parts, Mapped: MappedIn(p.PID)}
	for i, part := range j.Parts {
		if !part.Cosmetic {
			s.Parts[i] = j.Rules.Mask(part.Name, parts[i])
		}
	}
	return s
}

// Equal reports whether the rules leave no difference in a pair.
func (j *Judge) Equal(p Pair) bool {
	for i, part := range j.Parts {
		if !bytes.Equal(j.Rules.Canonical(part.Name, p.A.Parts[i], new([]byte)), j.Rules.Canonical(part.Name, p.B.Parts[i], new([]byte))) {
			return false
		}
	}
	return true
}

// Effort is how hard a pair is tested.
type Effort int

// Under all but Thorough, bytes that are not placed like a number are not played on from.
const (
	// Thorough is for the first pairs of a match, and its last.
	Thorough Effort = iota
	// Brief becomes Thorough if it cannot tell whether play has updated them.
	Brief
	// Briefest never does. It is for bytes that move about, so that every pair has new ones.
	Briefest
)

// Decide returns the bytes that differ in a pair if all of them are inert, and else nil.
// Pairs come in the order of their frames. If a version crashes the game or will not load,
// it is not inert.
func (j *Judge) Decide(ctx context.Context, p Pair, effort Effort) ([]Finding, error) {
	if !sameSizes(p.A, p.B) {
		return nil, nil
	}
	c := &inquiry{Judge: j, Pair: p}
	found, lowBytes := c.sortOut(differ(p.A, p.B))
	if updated, _, err := c.updated(ctx, lowBytes); updated || err != nil {
		return nil, err
	} else if len(c.spans) == 0 {
		return found, nil
	}
	more, err := c.decide(ctx, effort)
	if more == nil {
		if process.Crashed(err) {
			err = nil
		}
		return nil, err
	}
	return append(found, more...), nil
}

// sortOut returns the addresses in a difference, and keeps the rest for the inquiry. No other
// process could load an address, so only further play tells.
//
// A small field, with the rest of an old address in its padding, passes for one too. lowBytes
// may be such fields: they have come to differ after the rest of their words.
func (c *inquiry) sortOut(d difference) (found []Finding, lowBytes []Span) {
	c.spans = d.others
	for _, word := range d.addresses {
		differing := word.differing(c.A, c.B)
		if c.fieldAndPadding(word) {
			c.spans = append(c.spans, differing...)
			continue
		}
		if !bytes.Equal(word.of(c.A.Parts), word.of(c.A.saved)) {
			lowBytes = append(lowBytes, differing...)
		}
		if first := differing[0].From; first-word.From >= shortField {
			word.From = first
		}
		found = append(found, Finding{word, Addresses})
	}
	slices.SortFunc(c.spans, func(a, b Span) int { return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.From, b.From)) })
	c.reordered = len(c.spans) > 0 && sameBytes(c.A, c.B, c.spans)
	c.roundFloats = !slices.ContainsFunc(c.spans, func(s Span) bool { return !nearFloats(s, c.A, c.B, wordSize/2) })
	floats := 0
	for _, s := range c.spans {
		if s.From%wordSize == wordSize/2 && s.To%wordSize == 0 {
			c.holes++
			if likeFloat(s.of(c.A.Parts)) && likeFloat(s.of(c.B.Parts)) {
				floats++
			}
		}
		c.gaps = c.gaps || s.From%(wordSize/2) != 0 && s.To%(wordSize/2) == 0 && Span{s.Part, s.From - s.From%(wordSize/2), s.From}.sameIn(c.A, c.B)
	}
	if c.ByChance && floats == c.holes { // what chance leaves in padding is no column of floats
		c.holes = 0
	}
	return found, lowBytes
}

// shortField is the bytes at the start of a word that are left in, if they agree. Few
// addresses have so many in common.
const shortField = 2

// fieldAndPadding reports whether the part's type has both in a word.
func (c *inquiry) fieldAndPadding(word Span) bool {
	t := c.Types[word.Part]
	return t != nil && word.To <= t.Size && t.At(word.From).Kind == debuginfo.Value && t.At(word.To-1).Kind == debuginfo.Padding
}

func (c *inquiry) decide(ctx context.Context, effort Effort) ([]Finding, error) {
	if c.reordered && c.hasMap && effort != Thorough {
		return c.all(c.spans, Reordered), nil
	} else if c.reordered {
		return c.test(ctx)
	}
	inRecords := oneInEachRecord(c.spans)
	if effort == Thorough || !inRecords && slices.ContainsFunc(c.spans, c.likeNumber) {
		found, err := c.test(ctx)
		if found == nil {
			return nil, err
		}
		if updated, _, err := c.updated(ctx, c.spans); updated || err != nil {
			return nil, err
		}
		return found, nil
	}
	switch updated, sure, err := c.updated(ctx, c.spans); {
	case updated || err != nil:
		return nil, err
	case !sure && !inRecords && effort == Brief:
		return c.test(ctx)
	}
	return c.all(c.spans, Padding), nil
}

// Numbers returns the numbers in which a pair differs, untested, or false if it differs in size.
func (j *Judge) Numbers(p Pair) (found []Finding, ok bool) {
	if !sameSizes(p.A, p.B) {
		return nil, false
	}
	const size = wordSize / 2
	for _, s := range differ(p.A, p.B).others {
		s.From, s.To = s.From-s.From%size, min(len(p.A.Parts[s.Part]), (s.To+size-1)/size*size)
		found = append(found, Finding{Span: s})
	}
	return found, true
}

// inquiry is into the bytes of a pair that differ and are no addresses.
type inquiry struct {
	*Judge
	Pair
	spans     []Span
	reordered bool
	// roundFloats says that every span is in one. Any one of many might be by chance.
	roundFloats bool
	holes       int  // spans that are the second half of a word
	gaps        bool // some span runs from just after a small field up to an aligned one
}

// fewestHoles of four bytes, at the ends of words, are taken for an array's padding.
const fewestHoles = 4

func oneValue(data []byte) bool { return bytes.Count(data, data[:1]) == len(data) }

// likeNumber reports whether a span is, or may well be, a field's value. A number that goes
// wrong differs in its first byte, which is aligned. Padding follows a smaller field, so it
// never starts a word.
func (c *inquiry) likeNumber(s Span) bool {
	size := len(c.A.Parts[s.Part])
	if t := c.Types[s.Part]; t != nil && s.To <= t.Size {
		for at := s.From; at < s.To; at++ {
			if f := t.At(at); f.Kind != debuginfo.Padding && !namedAsPadding.MatchString(f.Path) {
				return true
			}
		}
		return false
	}
	const alignment = 4 // a part whose size is no multiple of it is packed, and has no padding
	switch {
	case size%alignment != 0 || s.From%wordSize == 0 || c.roundFloats || nearFloats(s, c.A, c.B, wordSize):
		return true
	case s.From%alignment != 0 || c.ByChance && halfAnAddress(s, c.A, c.B):
		return false
	}
	// The second half of a word is a number or a hole. Garbage fills a hole, but for a byte
	// that agrees by chance, and is seldom in only one.
	hole := Span{s.Part, s.From, s.From + alignment}
	last := Span{s.Part, hole.To - 1, hole.To}
	if last.sameIn(c.A, c.B) {
		return s.To < last.From || c.holes < fewestHoles
	}
	filled := oneValue(hole.of(c.A.Parts)) && oneValue(hole.of(c.B.Parts))
	return c.holes < fewestHoles && !c.gaps && !filled
}

var namedAsPadding = regexp.MustCompile(`(?i)(^|\.)(_|_*(padding|unused|reserved)\w*|_+pad\d*)(\[\d+\])*$`)

// all makes findings of one shape, over the bytes that may differ another time too.
func (c *inquiry) all(spans []Span, shape Shape) (found []Finding) {
	const half = wordSize / 2
	for _, s := range spans {
		f, size := Finding{s, shape}, len(c.A.Parts[s.Part])
		clock, isClock := timeOfDay(s, c.A, time.Now())
		switch t := c.Types[s.Part]; {
		case shape == Reordered:
		case isClock:
			f = Finding{clock, Times}
		case t != nil && s.To <= t.Size:
			first, last := t.At(s.From), t.At(s.To-1)
			if first.Size <= wordSize && last.Size <= wordSize {
				f.From, f.To = first.Offset, last.Offset+last.Size
			}
		case s.From%half == 0 && halfAnAddress(s, c.A, c.B):
			f.To = s.From + half
		case s.To-s.From > 1 && size%half == 0: // such padding runs up to an aligned field
			f.To = (s.To + half - 1) / half * half
		}
		found = append(found, f)
	}
	return found
}

// test loads each version, and plays on if the game takes them in.
func (c *inquiry) test(ctx context.Context) ([]Finding, error) {
	l, err := c.loadBoth(ctx)
	switch {
	case err != nil || !c.sameDump(l.dumpA, l.dumpB) || !l.sameSizes():
		return nil, err
	case c.reordered:
		return c.judgeOrder(l)
	}
	var kept []Span
	dropped, reset := l.uninitialised(), false
	for _, s := range l.splitByLoad(c.spans) {
		switch {
		case l.takesIn(s):
			kept = append(kept, s)
		case !c.Loaded || !s.sameIn(l.own...) || !s.sameIn(l.own[0], c.A):
			dropped = append(dropped, s) // they differ with no load to blame
		case s.sameIn(l.own[0], l.a[0]):
			return nil, nil // a field that the load forgets
		default:
			dropped, reset = append(dropped, s), reset || c.likeNumber(s)
		}
	}
	if reset { // a field, perhaps, that the load sets to a value of its own
		if disturbs, err := c.LoadDisturbs(); disturbs || err != nil {
			return nil, err
		}
	}
	if harmless, err := c.neverRead(ctx, kept); !harmless || err != nil {
		return nil, err
	}
	return c.all(append(kept, dropped...), Padding), nil
}

// judgeOrder tells a map from a list, such as a deck of cards, whose order is state. A load
// rebuilds a map, and keeps a list as it is.
func (c *inquiry) judgeOrder(l loads) (found []Finding, err error) {
	rebuilt := !l.keeps(c.spans, c.Pair)
	if !rebuilt && !c.ByChance {
		rebuilt, err = c.LoadDisturbs()
	}
	if !rebuilt || err != nil {
		return nil, err
	}
	c.hasMap = true
	return c.all(c.spans, Reordered), nil
}

// sameDump reports whether the game describes both versions alike. What it dumps, it takes
// for state. The entries of a map may be numbered in any order.
func (c *inquiry) sameDump(a, b []byte) bool {
	excess := map[string]int{}
	for sign, dump := range map[int][]byte{1: a, -1: b} {
		for name, value := range c.Rules.Kept(dump) {
			if c.reordered {
				name = index.ReplaceAll(name, nil)
			}
			if !namedAsPadding.Match(name) {
				excess[string(name)+"="+string(value)] += sign
			}
		}
	}
	for _, count := range excess {
		if count != 0 {
			return false
		}
	}
	return true
}

var index = regexp.MustCompile(`\[\d+\]`)

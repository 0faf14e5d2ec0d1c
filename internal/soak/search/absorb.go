package search

import (
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

// A node where a word first changed is gone on from surpriseTries times, by when the word's
// own guides should have taken over.
const surpriseTries, mostSurprises = 3, 256

// absorb takes in what a batch brought.
func (s *Search) absorb(by *searcher, errands []errand, r *explore.Report) {
	if len(r.Measures) > len(by.objectives) {
		by.objectives = s.costs.of(r.Measures)
	}
	for _, name := range r.Dropped {
		delete(by.kept, name)
	}
	by.resident = r.Resident
	s.progress.Frames, s.progress.Stepping = s.progress.Frames+r.Frames, s.progress.Stepping+time.Duration(r.Stepping)
	for i, e := range errands {
		played := &r.Groups[i]
		if played.Missed {
			continue
		}
		if played.Travelled {
			s.compareChecksum(e.from, played.Checksum)
		}
		if e.claim != nil {
			e.claim.timings.fold(&played.Trials[0])
			s.weigh(by, e, &e.claim.timings)
			continue
		}
		fruitful := false
		for trial := range played.Trials {
			t, one := &played.Trials[trial], e.only(trial)
			s.beginAt(by, e.from, played.Words)
			if trial == 0 && len(e.trials) > 1 {
				noteStart(by.words)
			}
			if fruitful = s.absorbStates(by, one, t) || fruitful; len(e.trials) > 1 && !t.Cut && !played.Trials[0].Cut {
				noteEnd(by.words, trial)
			}
			s.weigh(by, one, &timings{plays: 1, restore: t.Restore, passes: t.Passes, looks: t.Looks, objectives: by.objectives})
			s.progress.Trials++
			s.progress.Moves[string(one.moves[0])]++
		}
		if e.guide != nil {
			e.guide.tried(fruitful)
			if e.cell.fruitless++; fruitful {
				e.cell.fruitless = 0
			}
		} else if e.objective != nil {
			e.objective.tried()
		}
		if e.opens {
			s.schedule.opened++
		}
	}
	s.adapt(r, s.o.Now()-s.now)
}

// beginAt takes in the state of the node that a trial begins at.
func (s *Search) beginAt(by *searcher, n *node, words []byte) {
	s.watch.trial++
	s.changed = s.watch.begin(s.changed[:0], by.words, words)
	for _, g := range s.changed {
		if g.settle(); g.at == nil { // its variable is newer than the node
			g.visit(s.watch.trial).node = n
		}
	}
	n.feat = s.watch.feat()
}

// absorbStates gives nodes to the cells that want a trial's states. It reports whether the trial
// came to a new cell of the guide that it was chosen for.
func (s *Search) absorbStates(by *searcher, e errand, t *explore.Trial) (fruitful bool) {
	b, found, novel := s.branch(e.from, e.trials[0], t.Passes), t.Found, false
	var (
		reached []*guide
		entered []*cell
	)
	feat, extremeAt := e.from.feat, 0
	for look, l := range t.Looks {
		frames, helped, before := e.from.frames+l.Frames, false, len(reached)
		var surprised bool
		s.changed, surprised = s.watch.look(s.changed[:0], by.words, l.Words, e.trials[0][(l.Frames-1)*s.width:l.Frames*s.width])
		entered = entered[:0]
		for _, g := range s.changed {
			c := g.visit(s.watch.trial)
			if c == nil {
				continue
			}
			if entered = append(entered, c); c.node == nil && !slices.Contains(reached, g) {
				reached, helped = append(reached, g), helped || g == e.guide
			}
			if g.kind == single {
				if c.node == nil && g.axes[0].atExtreme() {
					extremeAt = l.Frames
				}
				before := g.feat
				g.feat = g.featAt(c)
				feat = max(0, feat+g.feat-before)
			}
		}
		for _, c := range entered {
			if c.wants(frames, feat) {
				c.node = b.at(l.Frames)
				c.node.feat = feat
			}
		}
		for ; len(found) > 0 && found[0].Look == look; found = found[1:] {
			surprised = s.watch.meet(found[0], s.opening()) || surprised
		}
		if surprised && len(s.surprises) < mostSurprises {
			s.surprises = append(s.surprises, slices.Repeat([]*node{b.at(l.Frames)}, surpriseTries)...)
		}
		if surprised || len(reached) > before {
			s.giveCredit(e.trials[0][:l.Frames*s.width], reached[before:], surprised)
		}
		if novel = novel || surprised; helped {
			s.hands.noteHelp(slices.Clone(e.trials[0][:l.Frames*s.width]))
		}
	}
	const lastShare = 0.6
	if frames := len(t.Passes); e.moves[0] != moveRandom && (float64(extremeAt) > lastShare*float64(frames) || e.pressing != nil && e.pressing.lives > 0) {
		s.pressOn(by, e, t, b.at(frames))
	}
	for _, g := range reached {
		if g == e.guide {
			fruitful = true
		} else {
			g.reachedByOther(s.progress.Trials)
		}
	}
	if novel || len(reached) > 0 {
		s.progress.Novel++
	}
	return fruitful
}

// compareChecksum suspects a node that was reached twice, and in different states.
func (s *Search) compareChecksum(n *node, checksum uint64) {
	if n.hasChecksum && n.checksum != checksum {
		s.suspects.add(Differed, n, nil, nil)
	}
	n.checksum, n.hasChecksum = checksum, true
}

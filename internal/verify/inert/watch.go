package inert

const (
	// A marked byte is half its range from the other version's. If play changes both and
	// they stay within drift of that, it has read them.
	mark, drift = 128, 24
	// convincing is how many looks settle what became of a mark, before noise wears it away.
	convincing = 3
	// enoughSpread is the most places that are kept to show that a difference spreads.
	enoughSpread = 1 << 12
)

// watch follows the three runs of playOn.
type watch struct {
	start State // of the first
	// loaded has the pairs of values that the versions began with. Such a pair may be copied
	// about with its struct.
	loaded [256][256]bool
	noisy  map[place]bool // the runs of one version differed there
	spread []place
	marks  []markWatch
	looks  int
}

// markWatch follows a span, whose last byte bears a mark.
type markWatch struct {
	Span
	remembered int // the looks at which it had changed, and kept its mark
	lost       bool
}

func (w *watch) look(a, marked, control State) {
	for _, s := range differ(a, control).others {
		for at := s.From; at < s.To; at++ {
			w.noisy[place{s.Part, at}] = true
		}
	}
	for _, s := range differ(a, marked).others {
		for at := (place{s.Part, s.From}); at.at < s.To && len(w.spread) < enoughSpread; at.at++ {
			if !w.loaded[at.in(a)][at.in(marked)] && !w.noisy[at] {
				w.spread = append(w.spread, at)
			}
		}
	}
	for i := range w.marks {
		m := &w.marks[i]
		if m.lost || m.remembered == convincing || m.To > len(a.Parts[m.Part]) {
			continue
		}
		at := place{m.Part, m.To - 1}
		if gap := int(at.in(marked) - at.in(a)); gap < mark-drift || gap > mark+drift {
			m.lost, m.remembered = true, 0
		} else if gap != mark || !m.sameIn(a, w.start) {
			m.remembered++
		}
	}
	w.looks++
}

func (w *watch) conclude() play {
	p := play{read: map[place]bool{}}
	for _, at := range w.spread {
		if !w.noisy[at] {
			p.read[at] = true
		}
	}
	for _, m := range w.marks {
		if m.remembered > 0 {
			p.read[place{m.Part, m.To - 1}] = true
		}
		p.overwritten = p.overwritten || m.lost
	}
	return p
}

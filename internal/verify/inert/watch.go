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
	start, last State // of the first
	// loaded has the pairs of values that the versions began with. Such a pair may be copied
	// about with its struct.
	loaded [256][256]bool
	noisy  map[place]bool // the runs of one version differed there
	spread []place
	marks  []markWatch
	looks  int
}

// markWatch follows a span, whose last byte bears a mark. Its counts are of looks.
type markWatch struct {
	Span
	number     bool
	changed    int // in the first run
	remembered int // it had changed, and kept its mark
	// A game that clamps or wraps a number wipes the mark out, but the marked run then stays
	// further from the first than the control does.
	lost, further int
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
		if m := &w.marks[i]; m.To <= min(len(a.Parts[m.Part]), len(w.last.Parts[m.Part])) {
			w.follow(m, a, marked, control)
		}
	}
	w.last, w.looks = a, w.looks+1
}

func (w *watch) follow(m *markWatch, a, marked, control State) {
	if !m.sameIn(a, w.last) {
		m.changed++
	}
	at := place{m.Part, m.To - 1}
	switch gap := int(at.in(marked) - at.in(a)); {
	case m.remembered == convincing || m.lost == convincing:
	case m.lost > 0 || gap < mark-drift || gap > mark+drift:
		m.lost, m.remembered = m.lost+1, 0
		if m.number && m.distance(a, marked) > m.distance(a, control) {
			m.further++
		}
	case !m.sameIn(a, w.start) || gap != mark:
		m.remembered++
	}
}

// distance reads a span as a number in two states.
func (s Span) distance(a, b State) uint64 {
	var x, y uint64
	for at := s.To - 1; at >= s.From; at-- {
		x, y = x<<8|uint64(a.Parts[s.Part][at]), y<<8|uint64(b.Parts[s.Part][at])
	}
	return max(x, y) - min(x, y)
}

func (w *watch) conclude() play {
	p := play{read: map[place]bool{}, noisy: w.noisy}
	for _, at := range w.spread {
		if !w.noisy[at] {
			p.read[at] = true
		}
	}
	for _, m := range w.marks {
		if m.remembered > 0 || m.lost > 0 && m.further == m.lost {
			p.read[place{m.Part, m.To - 1}] = true
		}
		switch {
		case m.lost == 0:
			p.fates = append(p.fates, carried)
		case m.changed >= w.looks-1:
			p.fates = append(p.fates, ticking)
		default:
			p.fates = append(p.fates, overwritten)
		}
	}
	return p
}

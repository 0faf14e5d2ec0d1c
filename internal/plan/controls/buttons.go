package controls

// A person keeps up six presses a second at most, and a chord counts as one.
var betweenPresses = span{1.0 / 6, 0.4}

// Most presses are taps. Some are holds, as of a block, and a few charge something up.
var (
	tap     = span{0.04, 0.12}
	hold    = span{0.2, 0.7}
	charge  = span{1, 2}
	lengths = []span{tap, tap, hold, tap, tap, hold, tap, charge}
)

const (
	// One press in chordOdds takes another button with it, and so on up to largestChord.
	chordOdds, largestChord = 3, 3
	// shortestRelease is the frames that a game is given to see that a button was let go.
	shortestRelease = 1
)

// fingers work a player's buttons.
type fingers struct {
	buttons []finger
	order   deck
	press   int // the frame of the next one
}

type finger struct {
	Field
	lengths deck
	release int // the first frame in which it is up again
}

func (f *fingers) work(c clock, frame int, input []byte) {
	if frame == f.press && len(f.buttons) > 0 {
		f.press += max(1+shortestRelease, c.frames(betweenPresses))
		for pressed := 0; pressed == 0 || pressed < largestChord && c.IntN(chordOdds) == 0; pressed++ {
			if b := &f.buttons[f.order.deal(c, len(f.buttons))]; b.release == 0 || frame >= b.release+shortestRelease {
				b.release = frame + c.frames(lengths[b.lengths.deal(c, len(lengths))])
			}
		}
	}
	for i := range f.buttons {
		if b := &f.buttons[i]; frame < b.release {
			b.Set(input, 1)
		}
	}
}

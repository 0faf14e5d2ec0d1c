package playback

import "github.com/rbbench/rbbench/game"

// slack is how many frames a correction may shift an effect that has fallen
// silent, for it still to be the same effect.
const slack = 3

// voice is an effect that the output has been told to start.
type voice struct {
	id      Voice
	effect  game.Effect // as the output knows it
	counter int         // its place in the tally
	began   int         // the frame that was being shown
	played  int         // frames

	// frame and at are those of the start that it stands for, or last stood for.
	frame int
	at    [3]float32
	// end is the confirmed frame that stops it, or 0. A stop always comes
	// after the start, so never in frame 0.
	end int

	wanted    bool // the newest timeline starts it
	confirmed bool
	playing   bool
	cancelled bool
}

func (v *voice) key() key { return keyOf(&v.effect) }

func (v *voice) over() bool { return v.effect.Frames > 0 && v.played >= v.effect.Frames }

func (v *voice) advance(frames int) {
	if v.playing {
		v.played += frames
		v.playing = !v.over()
	}
}

// shift says how far a start is from the voice, and whether the voice could
// stand for it. One that is playing always can: to cut it and start it again
// would be heard as a double.
func (v *voice) shift(r *Request) (frames int, fits bool) {
	frames = max(r.Frame-v.frame, v.frame-r.Frame)
	sameKind := (r.Frames == 0) == (v.effect.Frames == 0)
	return frames, !v.wanted && sameKind && (frames <= slack || v.playing)
}

// due reports whether a wanted voice should be playing, given the frame that
// stops it or 0. One that began after its own stop still gets its length.
func (v *voice) due(stop int) bool {
	return !v.over() && (stop == 0 || v.began >= stop && v.played < stop-v.frame)
}

// Voice is one playing of an effect. They are numbered from 1.
type Voice uint64

// Output plays effects. A voice of some length ends by itself, once it has
// played for that many frames.
type Output interface {
	// Start plays an effect that was due so many frames ago. It is played from
	// its beginning, since that is the part by which a sound is known.
	Start(v Voice, e game.Effect, late int)
	// Stop silences a voice because the game said so, and Cancel because it
	// should never have started. Either may turn out wrong.
	Stop(v Voice)
	Cancel(v Voice)
	// Resume goes on from where the voice fell silent, offset frames into it.
	Resume(v Voice, offset int)
	Move(v Voice, at [3]float32)
	// Confirm says that the voice is, for good, the effect of that frame.
	Confirm(v Voice, frame int)
}

// silence is the output of a run that only counts.
type silence struct{}

func (silence) Start(Voice, game.Effect, int) {}
func (silence) Stop(Voice)                    {}
func (silence) Cancel(Voice)                  {}
func (silence) Resume(Voice, int)             {}
func (silence) Move(Voice, [3]float32)        {}
func (silence) Confirm(Voice, int)            {}

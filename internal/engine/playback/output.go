package playback

import "github.com/rbbench/rbbench/game"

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

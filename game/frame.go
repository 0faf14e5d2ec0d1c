package game

// Frame is a game's view of one pass: one simulation of one frame.
type Frame struct{ pass *Pass }

// Number is the frame being simulated. It counts from 0, or in a match that starts
// from a saved state, from the first frame of its recording.
func (f *Frame) Number() int { return f.pass.Number }

// Input returns a player's input for this frame, counting players from 0.
// The bytes must not be changed, or kept after the step or task returns.
func (f *Frame) Input(player int) []byte {
	size := f.pass.InputSize
	return f.pass.Inputs[player*size : (player+1)*size : (player+1)*size]
}

// Resimulating reports whether this frame has been simulated before. Use it
// to skip cosmetic work; gameplay state must not depend on it.
func (f *Frame) Resimulating() bool { return f.pass.Resimulating }

// Confirmed reports whether this frame's inputs are final, so that it will
// not be rolled back. Gameplay state must not depend on it.
func (f *Frame) Confirmed() bool { return f.pass.Confirmed }

// Verifying reports whether fenceposts are being compared. It is false in
// timed runs, so a game can skip the work of computing them.
func (f *Frame) Verifying() bool { return f.pass.Fencepost != nil }

// Fencepost notes a checksum at a named place inside a step or task. A desync
// is reported at the first one that differs.
func (f *Frame) Fencepost(name string, sum uint64) {
	if f.pass.Fencepost != nil {
		f.pass.Fencepost(name, sum)
	}
}

// Observe reports a number. For each name, the result keeps how often it was
// observed in the measured ticks, and the total, mean, least and greatest
// value. A hit rate is the mean of 0s and 1s, and a count is the total:
//
//	f.Observe("objects built", float64(built))
//
// Any step or task may call it, in any pass.
func (f *Frame) Observe(name string, value float64) {
	if f.pass.Observe != nil {
		f.pass.Observe(name, value)
	}
}

// Zone starts a named timing inside a step or task. Zones may nest:
//
//	defer f.Zone("collision").End()
func (f *Frame) Zone(name string) Zone {
	if f.pass.BeginZone == nil {
		return Zone{}
	}
	return Zone{f.pass, f.pass.BeginZone(name)}
}

// Zone is a timing in progress.
type Zone struct {
	pass *Pass
	id   int
}

// End stops the timing. Call it once, in the step or task that began it.
func (z Zone) End() {
	if z.pass != nil {
		z.pass.EndZone(z.id)
	}
}

// Pass is the data behind a [Frame]. Only code that drives a game needs it:
// an engine, or the game's own unit tests.
type Pass struct {
	Number       int
	Inputs       []byte // InputSize bytes for each player in turn
	InputSize    int
	Resimulating bool
	Confirmed    bool

	// BeginZone and EndZone receive the game's zones. Set both or neither.
	BeginZone func(name string) (id int)
	EndZone   func(id int)

	// These receive the game's fenceposts, observations and effects. Each may
	// be nil.
	Fencepost   func(name string, sum uint64)
	Observe     func(name string, value float64)
	StartEffect func(Effect)
	StopEffect  func(name string, id uint64)
}

// Frame returns a view that follows later changes to p.
func (p *Pass) Frame() *Frame { return &Frame{p} }

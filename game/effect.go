package game

// Effect is something that players perceive and a rollback cannot take back,
// such as a sound. A game asks for it on every pass of the frame that causes
// it, resimulated or not, and rbbench reconciles the timelines.
//
// A render-only task asks just once, so no rollback corrects its effects. Those
// of a confirmation task are all ConfirmedOnly.
type Effect struct {
	// Name and ID together are the effect's key. Give effects that can overlap
	// different IDs, drawn from gameplay state, such as the source's handle.
	// Starting a key again in a later frame stops the effect that has it.
	Name string
	ID   uint64
	// Frames is how long it lasts. 0 is until it is stopped.
	Frames int
	// At is where it is. An effect whose place a rollback corrects is moved.
	At [3]float32
	// ConfirmedOnly holds it back until its frame is confirmed, so that no
	// rollback crosses it. That suits a knock-out or a camera cut.
	ConfirmedOnly bool
}

// StartEffect asks for e to start on this frame.
func (f *Frame) StartEffect(e Effect) {
	if f.pass.StartEffect != nil {
		f.pass.StartEffect(e)
	}
}

// StopEffect asks for the effect with this key to stop on this frame. It
// applies to one that an earlier frame started.
func (f *Frame) StopEffect(name string, id uint64) {
	if f.pass.StopEffect != nil {
		f.pass.StopEffect(name, id)
	}
}

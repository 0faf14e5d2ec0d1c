package arena

// Disabling. A shot must pass through an actor that did not exist yet when the
// shooter looked, and must still stop at one that has gone since.

// life tells apart the times that one actor has been in the world, so that a
// history is not mistaken for that of whoever had the slot before.
type life uint32

const absent life = 0

// locate sets which life the actor shows at a moment, if any, and returns the
// slots to blend. An actor appears on its first frame and not before. After its
// last it stays where it was, and does not slide towards where it respawns.
func (a *actor) locate(at moment) (from, to int) {
	from, to = at.frames()
	from, to = a.slot(from), a.slot(to)
	a.shown = a.lives[from]
	if a.lives[to] != a.shown {
		to = from
	}
	return from, to
}

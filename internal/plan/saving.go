package plan

// Strategy names a way to choose the passes that are followed by a save.
type Strategy string

// The strategies.
const (
	SaveAll Strategy = "all"
	// SaveConfirmed saves only after the confirmed frame, which is all that a
	// rollback needs.
	SaveConfirmed Strategy = "confirmed"
	// SaveSpeculative also saves half-way and after the new frame, in ticks
	// shallow enough to have the time.
	SaveSpeculative Strategy = "speculative"
)

// The default thresholds of speculative saves.
const (
	DefaultMidpoint = 5
	DefaultLast     = 3
)

// Saving is a strategy with its thresholds. Its zero value saves nothing.
type Saving struct {
	Strategy Strategy
	// Midpoint and Last are the deepest ticks that have time for each
	// speculative save. A negative one rules that save out.
	Midpoint, Last int
}

// saves reports whether the pass at a place in a tick of some depth is saved.
// confirmed is the place of the newest confirmed frame, and may lie outside.
func (s Saving) saves(place, depth, confirmed int) bool {
	switch s.Strategy {
	case SaveAll:
		return true
	case SaveSpeculative:
		// The midpoint leans to the confirmed frame, where a prediction is
		// likelier to hold.
		midpoint := (max(confirmed, 0) + depth) / 2
		return place == confirmed || place > confirmed && (depth <= s.Midpoint && place == midpoint && place < depth || depth <= s.Last && place == depth)
	}
	return s.Strategy == SaveConfirmed && place == confirmed
}

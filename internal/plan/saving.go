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

// choose sets which of a tick's passes are saved, given that the frames before
// known are final. The newest of those may lie outside the tick.
func (s Saving) choose(passes []Pass, known int) {
	depth, confirmed := len(passes)-1, known-1-passes[0].Frame
	// The midpoint leans to the confirmed frame, where a prediction is likelier to hold.
	midpoint := (max(confirmed, 0) + depth) / 2
	for i := range passes {
		switch s.Strategy {
		case SaveSpeculative:
			hasTime := depth <= s.Midpoint && i == midpoint && i < depth || depth <= s.Last && i == depth
			passes[i].Save = i == confirmed || i > confirmed && hasTime
		case SaveConfirmed:
			passes[i].Save = i == confirmed
		default:
			passes[i].Save = s.Strategy == SaveAll
		}
	}
}

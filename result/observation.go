package result

// Observation sums up the numbers that a game reported under one name, in all
// passes of the measured ticks.
type Observation struct {
	Name string `json:"name"`
	// Count is how many values the figures cover. With none, they are all 0.
	Count int     `json:"count"`
	Total float64 `json:"total"`
	Mean  float64 `json:"mean"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	// Ignored counts the other values: NaN, infinities and those beyond ±1e290.
	Ignored int `json:"ignored,omitempty"`
}

package result

import (
	"cmp"
	"errors"
	"fmt"
)

// Clip is what a recorder saw on a player's machine, and whether this run saw it again.
type Clip struct {
	Build  string `json:"build"`  // as the game named it
	Reason string `json:"reason"` // "slow" or "desync"
	// Frame is the last one of the slow tick, or the one that desynced.
	Frame     int   `json:"frame"`
	Threshold int64 `json:"threshold_ns"`
	// Times are the player's, for each tick of the run, or 0 where that is not known.
	Times []int64 `json:"times_ns"`

	// The rest is of the slow tick. Time is the player's, and Usual what the clip's
	// earlier ticks took for such passes.
	Time   int64       `json:"time_ns,omitempty"`
	Usual  int64       `json:"usual_ns,omitempty"`
	Passes int         `json:"passes,omitempty"`
	Shape  ExcessShape `json:"shape,omitempty"`
	// HeavyFrame is that of the player's slowest pass, if some passes stand out.
	HeavyFrame *int `json:"heavy_frame,omitempty"`
	// CameBack says whether the run had the same spike, which is then its first
	// incident. It is nil if the run did not get that far. Here is the least that
	// the slow tick's frames took in the run and its replays.
	CameBack *bool `json:"came_back,omitempty"`
	Here     int64 `json:"here_ns,omitempty"`
}

// ExcessShape says where a player's slow tick took longer than usual.
type ExcessShape string

// The shapes.
const (
	ShapeOnePass    ExcessShape = "one-pass"
	ShapeSomePasses ExcessShape = "some-passes"
	ShapeAllPasses  ExcessShape = "all-passes"
	ShapeOutside    ExcessShape = "outside" // after the last pass
	ShapeUsual      ExcessShape = "usual"   // nowhere: its passes are that slow in any tick
)

// validate takes nil for valid.
func (c *Clip) validate(incidents []Incident) error {
	if c == nil {
		return nil
	}
	err := cmp.Or(validateAmount("threshold_ns", c.Threshold), validateAmount("time_ns", c.Time), validateAmount("usual_ns", c.Usual),
		validateAmount("here_ns", c.Here), validateCounts(count{"passes", c.Passes}))
	for _, time := range c.Times {
		err = cmp.Or(err, validateAmount("an entry of times_ns", time))
	}
	if c.CameBack != nil && *c.CameBack && len(incidents) == 0 {
		err = errors.New("its spike came back, but there is no incident")
	}
	if err != nil {
		return fmt.Errorf("clip: %w", err)
	}
	return nil
}

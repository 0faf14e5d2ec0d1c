package analysis

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// A step gains from workers if the model saves it gainPercent of its calls' time.
	gainPercent = 10
	// leastShared is how many steps it takes to know what sharing costs.
	leastShared = 5
	// A cold core slows some shared steps, so a typical cost under clearCost counts
	// only as far as three quarters of them have it.
	clearCost = 1.3
)

// modelled is one step, with each call free of its wait for a core.
type modelled struct {
	phase        timing.Phase
	frame, calls int
	// time is the model's, and serial the sum of the calls.
	time, serial int64
	// shared says that calls really ran at the same time.
	shared bool
}

func (m modelled) gains() bool { return 100*(m.serial-m.time) > gainPercent*m.serial }

// overlap reports whether any of the spans ran at the same time.
func overlap(spans []scheduler.Span) bool {
	first, last, sum := spans[0].Start, spans[0].End, int64(0)
	for _, s := range spans {
		first, last, sum = min(first, s.Start), max(last, s.End), sum+length(s)
	}
	return sum > last-first
}

// SharingCost is how many times longer a step is when its calls really run at the same
// time, as they seldom do on a busy machine. Only then do they meet at a lock, or
// compete for memory. It is 0 if too few steps were shared to tell.
func SharingCost(path string, l *timing.Layout, workers int) (float64, error) {
	u, err := newUndisturbed(l, workers, 0)
	if err != nil {
		return 0, err
	}
	var steps []modelled
	err = timing.Read(path, l, nil, func(_ int, t *timing.Tick) {
		steps = append(steps, slices.DeleteFunc(u.removeWaits(t), func(m modelled) bool { return !m.shared && !m.gains() })...)
	})
	return sharingCost(steps), err
}

func sharingCost(steps []modelled) float64 {
	if len(steps) == 0 {
		return 1
	}
	type kind struct {
		phase  timing.Phase
		frame  int
		shared bool
	}
	// A step is best set against another pass of its frame, and else against the one before it.
	for _, sameFrame := range []bool{true, false} {
		var ratios []float64
		latest := map[kind]int64{}
		for _, m := range steps {
			k := kind{phase: m.phase, shared: !m.shared}
			if sameFrame {
				k.frame = m.frame
			}
			if other := latest[k]; other > 0 && m.shared {
				ratios = append(ratios, float64(m.time)/float64(other))
			} else if other > 0 {
				ratios = append(ratios, float64(other)/float64(max(1, m.time)))
			}
			delete(latest, k) // so that no step counts twice
			k.shared = m.shared
			latest[k] = m.time
		}
		if len(ratios) >= leastShared {
			slices.Sort(ratios)
			if median := ratios[len(ratios)/2]; median > clearCost {
				return median
			}
			return max(1, ratios[len(ratios)/4])
		}
	}
	if alone := slices.DeleteFunc(slices.Clone(steps), func(m modelled) bool { return m.shared }); 2*len(alone) < len(steps) {
		return 1 // most steps were shared, and have the cost in them
	}
	return 0
}

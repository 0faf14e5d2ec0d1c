package result

import (
	"cmp"
	"fmt"
)

// maxDepths is far more than any run reaches.
const maxDepths = 1 << 12

// count is a field that cannot be negative.
type count struct {
	name string
	n    int
}

func validateCounts(counts ...count) error {
	for _, c := range counts {
		if c.n < 0 || int64(c.n) > maxValue {
			return fmt.Errorf("%s is %d: want a count from 0", c.name, c.n)
		}
	}
	return nil
}

// validate takes nil for valid.
func (n *Network) validate() error {
	if n == nil {
		return nil
	}
	if len(n.Depths) > maxDepths {
		return fmt.Errorf("network: depths has %d entries, over the limit of %d", len(n.Depths), maxDepths)
	}
	counts := []count{
		{"misprediction", n.Causes.Misprediction}, {"exhaustion", n.Causes.Exhaustion}, {"remote_input", n.Causes.RemoteInput},
		{"delay_frames", n.Delay}, {"longest_pause", n.LongestPause}, {"stretched_frames", n.Stretched},
		{"sent", n.Packets.Sent}, {"lost", n.Packets.Lost}, {"reordered", n.Packets.Reordered},
	}
	for _, ticks := range n.Depths {
		counts = append(counts, count{"an entry of depths", ticks})
	}
	var err error
	if c := n.Client; c != nil {
		counts = append(counts, count{"lead", c.Lead}, count{"buffer", c.Buffer}, count{"underruns", c.Underruns},
			count{"late_inputs", c.LateInputs}, count{"overruns", c.Overruns}, count{"resyncs", c.Resyncs},
			count{"catch_up_ticks", c.CatchUpTicks}, count{"corrections", c.Corrections}, count{"harmless_mispredictions", c.Harmless},
			count{"smoothing_frames", c.Smoothing}, count{"smoothed_ticks", c.SmoothedTicks})
	}
	if f := n.Forced; f != nil {
		counts = append(counts, count{"forced.depth", f.Depth}, count{"forced.ticks", f.Ticks}, count{"forced.ticks_over_budget", f.TicksOverBudget})
		if f.TicksOverBudget > f.Ticks {
			err = fmt.Errorf("forced has %d ticks over budget, of %d", f.TicksOverBudget, f.Ticks)
		}
	}
	if n.Duration < 0 || n.Stretch < 0 {
		err = fmt.Errorf("duration_ns is %d and stretch_ns %d: want times from 0", n.Duration, n.Stretch)
	}
	if err = cmp.Or(validateCounts(counts...), err); err != nil {
		return fmt.Errorf("network: %w", err)
	}
	return nil
}

// validate takes nil for valid.
func (e *Effects) validate() error {
	if e == nil {
		return nil
	}
	err := e.EffectCounts.validate()
	for _, named := range e.ByName {
		err = cmp.Or(err, named.validate())
	}
	if err != nil {
		return fmt.Errorf("effects: %w", err)
	}
	return nil
}

func (c EffectCounts) validate() error {
	if c.MeanDelay < 0 || c.MeanDelay > maxValue {
		return fmt.Errorf("mean_delay_frames is %g: want a number from 0", c.MeanDelay)
	}
	return validateCounts(count{"heard", c.Heard}, count{"cancelled", c.Cancelled}, count{"phantoms", c.Phantoms},
		count{"started_late", c.StartedLate}, count{"doubles_avoided", c.DoublesAvoided}, count{"resumed", c.Resumed},
		count{"moved", c.Moved}, count{"confirmed_only", c.ConfirmedOnly}, count{"max_delay_frames", c.MaxDelay})
}

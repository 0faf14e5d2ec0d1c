package result

import (
	"cmp"
	"fmt"
)

// Evidence says what a failed budget's quantity consists of, in one tick that
// stands for the budget's statistic.
type Evidence struct {
	Tick int `json:"tick"`
	// Value is the quantity in that tick, in the check's unit. A time is the
	// least of the run and its replays.
	Value int64 `json:"value"`
	// Shares are the largest tasks and parts in it, where it has several.
	Shares []Share `json:"shares,omitempty"`

	// Phase and Task say where most of Function's time is or, without one, most of
	// the quantity. Task is empty for a function that is spread over many.
	Phase Phase  `json:"phase,omitempty"` // only a save or a restore
	Task  string `json:"task,omitempty"`  // or the part

	// Function costs most within the quantity. Gap says why there is none.
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Gap      Gap    `json:"gap,omitempty"`
	// Waits says that Function's time is spent in a sleep, a lock or I/O.
	Waits bool `json:"waits,omitempty"`
	// Guess says that time ran out before chance could be ruled out.
	Guess bool `json:"guess,omitempty"`

	// Chain, Costs and Profile divide up Profiled, a time. That is Value, or the
	// part of it that Function was looked for in. The costs of an allocation
	// budget are its sites.
	Profiled int64  `json:"profiled_ns,omitempty"`
	Chain    []Link `json:"chain,omitempty"`
	Costs    []Cost `json:"costs,omitempty"`
	Profile  string `json:"profile,omitempty"`
	// Sampler is how a library was sampled for that, as in [Loop].
	Sampler string `json:"sampler,omitempty"`
}

// Share is one task's or part's amount of a quantity.
type Share struct {
	// Phase is set for the time of a part: its save or its restore.
	Phase Phase  `json:"phase,omitempty"`
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Gap is why [Evidence] names no function.
type Gap string

// The gaps.
const (
	GapPauseOff   Gap = "pause-off"   // the run was to take no profiles
	GapOtherBuild Gap = "other-build" // a stored result cannot be played here
	GapOutOfTime  Gap = "out-of-time" // other failed budgets used up the time
	GapStopped    Gap = "stopped"     // an error or an interrupt ended the profile
	GapNoSamples  Gap = "no-samples"  // the profile does not show the cost
)

func (r *Result) validateCheck(c Check) error {
	if err := validateAmount("estimate", c.Estimate); err != nil || c.Evidence == nil {
		return err
	}
	e := c.Evidence
	err := cmp.Or(r.validateTick(e.Tick), validateAmount("value", e.Value), validateAmount("profiled_ns", e.Profiled),
		validateChain(e.Chain), validatePaths(e.Profile))
	for _, s := range e.Shares {
		err = cmp.Or(err, validateAmount("a share's value", s.Value))
	}
	for _, cost := range e.Costs {
		err = cmp.Or(err, validateAmount("a cost's allocs", cost.Allocs))
	}
	if err != nil {
		return fmt.Errorf("evidence: %w", err)
	}
	return nil
}

func validateAmount(name string, value int64) error {
	if value < 0 || value > maxValue {
		return fmt.Errorf("%s is %d: want 0 to %d", name, value, int64(maxValue))
	}
	return nil
}

package result

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

func (r *Result) validateSummary() error {
	if r.Verdict != Pass && r.Verdict != Fail && r.Verdict != Inconclusive {
		return fmt.Errorf("verdict is %.40q: want pass, fail or inconclusive", r.Verdict)
	}
	if r.Ticks < 0 || r.Ticks > maxTicks {
		return fmt.Errorf("ticks is %d: want 0 to %d", r.Ticks, maxTicks)
	}
	counted := validateCounts(count{"rollbacks", r.Rollbacks}, count{"resimulated_frames", r.ResimulatedFrames},
		count{"lead_in", r.Settings.LeadIn}, count{"net_pauses", r.NetPauses}, count{"ticks_over_budget", r.TicksOverBudget})
	if err := cmp.Or(counted, r.Network.validate(), r.Effects.validate(), r.SnapshotAdvice.validate(), validateObservations(r.Observations)); err != nil {
		return err
	}
	if r.Verification != nil && (len(r.Incidents)+len(r.Replays) > 0 || r.Slowest != nil || r.Comparison != nil) {
		return errors.New("a verification has no timings, so it cannot have incidents, replays or a comparison")
	}
	if r.Triage != nil && (r.Ticks > 0 || len(r.Replays) > 0 || r.Verification != nil) {
		return errors.New("a triage has no ticks or checks of its own")
	}
	if err := cmp.Or(r.Clip.validate(r.Incidents), r.Triage.validate()); err != nil {
		return err
	}
	if err := r.Desync.validate(); err != nil {
		return fmt.Errorf("desync: %w", err)
	}
	for i, replay := range r.Replays {
		if replay.Ticks < 0 || replay.Ticks > maxTicks {
			return fmt.Errorf("replay %d: ticks is %d: want 0 to %d", i+1, replay.Ticks, maxTicks)
		}
		end := 0
		for _, s := range replay.Stretches {
			if n := len(s.Total); s.From < end || s.From > replay.Ticks-n || len(s.RunQueue) != n {
				return fmt.Errorf("replay %d: the stretch from tick %d has %d times and %d delays: want as many of each, for ticks from %d to %d", i+1, s.From, n, len(s.RunQueue), end, replay.Ticks-1)
			}
			end = s.From + len(s.Total)
		}
	}
	for i := range r.Incidents {
		if err := r.validateIncident(&r.Incidents[i]); err != nil {
			return fmt.Errorf("incident %d: %w", i+1, err)
		}
	}
	if r.Slowest != nil {
		if err := r.validateIncident(r.Slowest); err != nil {
			return fmt.Errorf("slowest: %w", err)
		}
	}
	for _, c := range r.Checks {
		if err := r.validateCheck(c); err != nil {
			return fmt.Errorf("check %.80q: %w", c.Name, err)
		}
	}
	if r.Comparison != nil {
		if err := r.validateComparison(r.Comparison); err != nil {
			return fmt.Errorf("comparison: %w", err)
		}
	}
	return nil
}

// validate takes nil for valid. A global's file is only ever shown, so it may be any text.
func (d *Desync) validate() error {
	if d == nil {
		return nil
	}
	if d.Peers != nil && len(d.Peers) != 2 {
		return fmt.Errorf("it has %d peers: want two", len(d.Peers))
	}
	counts := []count{{"more_fields", d.MoreFields}, {"more_globals", d.MoreGlobals}}
	for _, f := range slices.Concat(d.Fields, d.Effects) {
		counts = append(counts, count{"a field's count", f.Count})
	}
	for _, g := range d.Globals {
		counts = append(counts, count{"a global's line", g.Line}, count{"a global's count", g.Count})
	}
	for _, p := range d.Parts {
		counts = append(counts, count{"more_ranges", p.MoreRanges})
		for _, r := range p.Ranges {
			counts = append(counts, count{"a range's count", r.Count}, count{"a range's end", r.End}, count{"a range's stride", r.Stride})
		}
	}
	return cmp.Or(validatePaths(append([]string{d.Recording}, d.States...)...), validateCounts(counts...))
}

func (r *Result) validateComparison(c *Comparison) error {
	for i, s := range c.Spikes {
		if err := cmp.Or(r.validateTick(s.Tick), validateCounts(count{"frame", *cmp.Or(s.Frame, new(0)) - min(0, r.Settings.StartFrame)})); err != nil {
			return fmt.Errorf("spike %d: %w", i+1, err)
		}
	}
	return validatePaths(c.DiffProfile)
}

func validatePaths(paths ...string) error {
	for _, path := range paths {
		// A backslash or colon could leave the folder on Windows, whichever
		// system wrote the result.
		if path != "" && (!fs.ValidPath(path) || strings.ContainsAny(path, `\:`)) {
			return fmt.Errorf("%.80q is not a path inside the folder", path)
		}
	}
	return nil
}

func (r *Result) validateTick(tick int) error {
	if tick < 0 || tick >= r.Ticks {
		return fmt.Errorf("tick %d is not among the %d measured", tick, r.Ticks)
	}
	return nil
}

func (r *Result) validateDetails() error {
	for _, d := range r.Details {
		if err := r.validateTick(d.Tick); err != nil {
			return err
		}
		if err := r.validateDetail(d); err != nil {
			return fmt.Errorf("tick %d: %w", d.Tick, err)
		}
	}
	return nil
}

func (r *Result) validateDetail(d Detail) error {
	for _, step := range d.Steps {
		kind, count := "task", len(r.Tasks)
		switch step.Phase {
		case PhaseRestore, PhaseSave:
			kind, count = "part", len(r.Parts)+1 // the last is the fix-up
		case PhaseResimulate, PhaseRender, PhaseConfirm:
		default:
			return fmt.Errorf("%.40q is not a phase", step.Phase)
		}
		if step.End < step.Start {
			return fmt.Errorf("a %s step ends before it starts", step.Phase)
		}
		if err := validateSpans(step.Spans, kind, count); err != nil {
			return err
		}
	}
	return validateSpans(d.Zones, "zone", len(r.Zones))
}

func validateSpans(spans []Span, kind string, count int) error {
	for _, s := range spans {
		switch {
		case s.Index < 0 || s.Index >= count:
			return fmt.Errorf("a span names %s %d, which %s lacks", kind, s.Index, resultFile)
		case s.Worker < 0 || s.Worker >= maxWorkers:
			return fmt.Errorf("a span names worker %d: want 0 to %d", s.Worker, maxWorkers-1)
		case s.End < s.Start:
			return fmt.Errorf("a span of %s %d ends before it starts", kind, s.Index)
		}
	}
	return nil
}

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

func validateObservations(all []Observation) error {
	for _, o := range all {
		if err := validateCounts(count{"count", o.Count}, count{"ignored", o.Ignored}); err != nil {
			return fmt.Errorf("observation %.40q: %w", o.Name, err)
		}
	}
	return nil
}

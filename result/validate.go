package result

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
		count{"net_pauses", r.NetPauses}, count{"ticks_over_budget", r.TicksOverBudget})
	if err := cmp.Or(counted, r.Network.validate(), r.Effects.validate(), validateObservations(r.Observations)); err != nil {
		return err
	}
	if r.Verification != nil && (len(r.Incidents)+len(r.Replays) > 0 || r.Slowest != nil || r.Comparison != nil) {
		return errors.New("a verification has no timings, so it cannot have incidents, replays or a comparison")
	}
	if d := r.Desync; d != nil {
		if err := validatePaths(append([]string{d.Recording}, d.States...)...); err != nil {
			return fmt.Errorf("desync: %w", err)
		}
	}
	for i, replay := range r.Replays {
		if replay.Ticks < 0 || replay.Ticks > maxTicks {
			return fmt.Errorf("replay %d: ticks is %d: want 0 to %d", i+1, replay.Ticks, maxTicks)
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
	if r.Comparison != nil {
		if err := validatePaths(r.Comparison.DiffProfile); err != nil {
			return fmt.Errorf("comparison: %w", err)
		}
	}
	return nil
}

func (r *Result) validateIncident(in *Incident) error {
	for _, tick := range append([]int{in.Tick}, in.Ticks...) {
		if err := r.validateTick(tick); err != nil {
			return err
		}
	}
	return validatePaths(in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile)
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

package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

const (
	// A profile lacks a cost only if it would have had leastExpected samples of it.
	// finePeriod is about the time between two, at best.
	leastExpected, finePeriod = 10, time.Second / 2000
	// Go's wall-clock samples do not say which task they are of. Waits are taken for
	// a scope's if they are at most ownWaits times the time that it lacks: then most
	// of them must be its own.
	ownWaits = 1.5
)

// tickProfiles are the profiles of one tick, which several failures share.
type tickProfiles struct {
	cpu, wall superpause.Capture
	first     superpause.Capture // of its first execution, in fresh processes
}

// findFunctions profiles the tick until each failure has its function, or for
// about as long as allowed.
func (t sitting) findFunctions(ctx context.Context, s *seeker, allowed time.Duration) error {
	if s.Process.Game.Zone != t.zone {
		s.close()
		s.Process.Game.Zone = t.zone
	}
	if err := s.seek(ctx, t.tick); err != nil {
		return err
	}
	var p tickProfiles
	for start := time.Now(); ; {
		open := slices.DeleteFunc(slices.Clone(t.failures), func(f *failure) bool { return p.cpu.Iterations > 0 && f.weigh(&p).Firm })
		hopeless := p.cpu.Unsampled() && p.wall.Iterations > 0
		if len(open) == 0 || hopeless || p.cpu.Iterations > 0 && time.Since(start)+Round > allowed {
			break
		}
		if err := t.sample(ctx, s, &p, open); err != nil {
			return err
		}
	}
	NoteHints(s.Notes, &p.cpu, &p.wall)
	for _, f := range t.failures {
		f.Sampler = p.cpu.Sampler()
		if err := f.name(s, f.weigh(&p)); err != nil {
			return err
		}
	}
	return nil
}

// sample takes one more profile, of the kind that the open failures need.
func (t sitting) sample(ctx context.Context, s *seeker, p *tickProfiles, open []*failure) error {
	var waiting, unseen int
	for _, f := range open {
		if f.weigh(p).waits {
			waiting++
		} else if f.lacks(p.cpu) > 0 {
			unseen++
		}
	}
	kind, into := superpause.FineCPU, &p.cpu
	switch {
	case unseen > 0 && p.wall.Iterations == 0, waiting > 0 && p.wall.Iterations <= p.cpu.Iterations:
		kind, into = superpause.Wall, &p.wall
	case unseen == len(open), unseen > 0 && p.first.Iterations == 0:
		// The cost is neither work nor a wait that repeats, so it may come only once.
		_, err := s.profileFresh(ctx, superpause.FineCPU, t.tick, t.tick, &p.first)
		return err
	}
	if err := s.seek(ctx, t.tick); err != nil {
		return err
	}
	confirm := slices.ContainsFunc(t.failures, func(f *failure) bool { return f.needsConfirmation(s.Figures) })
	reply, err := s.session.Do(ctx, protocol.Request{Loop: &protocol.Loop{Tick: t.tick, Duration: Round, Profiler: kind, Fine: true, Confirm: confirm}})
	if err != nil {
		return err
	}
	if want := s.Figures.Series[t.tick].Checksum; reply.Checksum != want {
		return &notReproduced{t.tick, want, reply.Checksum}
	}
	return into.Add(reply.Profile, reply.Iterations)
}

// needsConfirmation reports whether the confirmation tasks must be looped too. A
// zone that lies in one is found in the tick's first execution, which runs them.
func (f *failure) needsConfirmation(figures *result.Result) bool {
	if f.scope == (scope{}) {
		tick := figures.Series[f.Tick]
		return float64(tick.Confirm) > confirmShare*float64(tick.Total)
	}
	return f.scope.phase == "" && slices.ContainsFunc(figures.Tasks, func(t result.Task) bool { return t.Name == f.scope.task && t.When == "confirm" })
}

// lacks returns the part of the failure's time that a CPU profile does not show, if
// that is most of it beyond doubt, and otherwise 0.
func (f *failure) lacks(cpu superpause.Capture) float64 {
	whole, seen := float64(f.Profiled), blame(only(cpu, f.scope.has), nil).Totals
	tooFew := whole*cpu.Iterations < leastExpected*float64(finePeriod)
	if cpu.Iterations == 0 || !cpu.Unsampled() && (tooFew || seen.Excess+seen.Error >= ComesBack*whole) {
		return 0
	}
	return whole - seen.Excess
}

// waitsIn reports whether a sample is of a wait that is labelled as the failure's own.
func (f *failure) waitsIn(s superpause.Sample) bool { return blocked(s) && f.scope.has(s) }

// scopeCost is the largest cost in a scope, and the samples that show it.
type scopeCost struct {
	superpause.Culprit
	samples *superpause.Capture
	waits   bool
}

// weigh finds the failure's largest cost. It is empty if the profiles do not show
// its time, since what they do show would then mislead.
func (f *failure) weigh(p *tickProfiles) scopeCost {
	in := func(c superpause.Capture, keep func(superpause.Sample) bool) scopeCost {
		return scopeCost{Culprit: blame(only(c, keep), nil), samples: only(c, keep)}
	}
	working := in(p.cpu, f.scope.has)
	missing := f.lacks(p.cpu)
	if missing == 0 {
		return working
	}
	// A library's waits have labels. Go's may be told by the function that its task starts in.
	root := cmp.Or(working.Stack...)
	for i, keep := range []func(superpause.Sample) bool{
		f.waitsIn,
		func(s superpause.Sample) bool { return blocked(s) && !inStep(s) && s.Calls(root) },
		func(s superpause.Sample) bool { return blocked(s) && !inStep(s) },
	} {
		waiting, surelyOwn := in(p.wall, keep), i == 0 || f.scope == scope{}
		if total := waiting.Totals.Excess; total >= majority*missing && (surelyOwn || total <= ownWaits*missing) {
			waiting.waits = true
			return waiting
		}
	}
	if once := in(p.first, f.scope.has); once.Totals.Excess >= ComesBack*float64(f.Profiled) {
		return once
	}
	// What is neither a wait nor a first-time cost was then most likely a wait for a core.
	if f.contended && p.wall.Iterations > 0 && p.first.Iterations > 0 {
		working.Firm = false
		return working
	}
	return scopeCost{}
}

// name gives the evidence its function. As for an incident, only the profile's
// shares are used.
func (f *failure) name(s *seeker, cost scopeCost) error {
	if cost.Function == "" {
		f.Gap = result.GapNoSamples
		return nil
	}
	f.Function, f.File, f.Line, f.Chain = cost.Function, cost.File, cost.Line, withSource(cost.Chain)
	f.Gap, f.Waits, f.Guess, f.Costs = "", cost.waits, !cost.Firm, cost.Costs
	for i, c := range f.Costs {
		f.Costs[i].Time = int64(float64(c.Time) * float64(f.Profiled) / max(1, cost.Totals.Excess))
	}
	if f.scope.task == "" && f.scope.zone == "" {
		f.Phase, f.Task = placeOf(cost, f.scope.phase)
	}
	if s.Profiles.Dir == "" {
		return nil
	}
	// A difference from nothing is the scope's samples alone, for one iteration.
	profile, err := superpause.Diff(cost.samples, only(*cost.samples, func(superpause.Sample) bool { return false }))
	if err == nil {
		f.Profile, err = s.Profiles.Write(fmt.Sprintf("budget-%d-tick-%d", f.place+1, f.Tick), profile)
	}
	return err
}

// placeOf finds the task or part in which a function takes most of its time. Where
// there is none, or the samples have no labels, it is only known to be in phase.
func placeOf(cost scopeCost, phase result.Phase) (_ result.Phase, task string) {
	calls := func(keep func(superpause.Sample) bool) superpause.Culprit {
		return blame(only(*cost.samples, func(s superpause.Sample) bool {
			return inStep(s) && keep(s) && cost.samples.Keep(s) && s.Calls(cost.Function)
		}), nil)
	}
	whole := calls(scope{}.has).Totals.Excess
	for _, in := range []result.Phase{"", result.PhaseRestore, result.PhaseSave} {
		place := scope{phase: in, task: calls(func(s superpause.Sample) bool { return partPhase(result.Phase(s.Label("phase"))) == in }).Task}
		if place != (scope{}) && calls(place.has).Totals.Excess > majority*whole {
			return in, place.task
		}
	}
	return phase, ""
}

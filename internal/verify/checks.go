package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// shuffles is how many runs the order check makes.
const shuffles = 2

// outcome is what one check found.
type outcome struct {
	what    string // it compares, or why it was skipped
	skipped bool
	trials  []trial
	first   *mismatch
	crash   error
}

// outcomes has one for each check, by name.
type outcomes map[string]*outcome

// decisive is the mismatch of the check that explains the others, or nil.
func (all outcomes) decisive() *mismatch {
	for _, check := range settings.Checks {
		if m := all[check].first; m != nil {
			return m
		}
	}
	return nil
}

// design returns a check with its trials.
func (v *verifier) design(check string) *outcome {
	skip := func(why string) *outcome { return &outcome{what: why, skipped: true} }
	one := func(what string, plans *plan.List) *outcome {
		return &outcome{what: what, trials: []trial{{check: check, plans: plans}}}
	}
	switch {
	case slices.Contains(v.skip, check):
		return skip("left out with --skip")
	case check == settings.CheckRepeat:
		return &outcome{what: "a second straight run", trials: []trial{v.straight}}
	case check == settings.CheckUnobserved:
		return &outcome{what: "runs with other saves and checksums", trials: v.observationTrials()}
	case check == settings.CheckEffects && !v.hasEffects:
		return skip("the game asked for none")
	case check == settings.CheckOrder && !v.has("tasks"):
		return skip("the game has no tasks")
	case check == settings.CheckOrder && v.has(engine.OwnJobs):
		return skip("the program orders its tasks itself")
	case check == settings.CheckOrder:
		o := &outcome{what: "tasks in shuffled legal orders"}
		for n := range shuffles {
			o.trials = append(o.trials, v.shuffled(n))
		}
		return o
	case (check == settings.CheckRollback || check == settings.CheckMispredict || check == settings.CheckEffects) && v.Depth == 0:
		return skip("there is no rollback")
	case check == settings.CheckEffects:
		return one("the effects of every pass", plan.Forced(v.Inputs, v.frames, min(v.Depth, effectsDepth)))
	case check == settings.CheckRollback:
		plans := v.Plans
		if plans.Deepest() == 0 { // as on a quick network, which would leave nothing to check
			plans = plan.Forced(v.Inputs, v.frames, v.Depth)
		}
		return one("rollbacks of up to "+wording.Count(plans.Deepest(), "frame"), plans)
	case check == settings.CheckMispredict && v.Inputs.Players*v.Inputs.Size == 0:
		return skip("the game has no inputs")
	case check == settings.CheckMispredict:
		o := one("wrong predictions, then corrected", plan.Mispredicted(v.Inputs, v.Guesses, v.frames, v.Depth))
		o.trials = append(v.recordedPredictions(), o.trials...)
		return o
	case check == settings.CheckFresh && v.has("slots"):
		return skip("a game of slots has no bytes to hand over")
	case check == settings.CheckFresh && len(v.handoffs) == 0:
		return skip("the run is too short")
	case check == settings.CheckFresh:
		return &outcome{what: wording.Count(len(v.handoffs), "snapshot") + " loaded into fresh processes", trials: v.handoffs}
	case check == settings.CheckWorkers && !v.has("tasks") && len(v.Layout.Parts) < 2:
		return skip("the game has nothing to run in parallel")
	case check == settings.CheckWorkers:
		many := max(4, v.game.Game.Workers)
		plans := plan.Forced(v.Inputs, v.frames, min(v.Depth, 1))
		return &outcome{what: fmt.Sprintf("2 and %d workers", many), trials: []trial{{check: check, plans: plans, workers: 2}, {check: check, plans: plans, workers: many}}}
	case len(v.recordedSums()) == 0:
		return skip("there is no recording with a checksum column")
	case len(v.game.Game.Ignore) > 0:
		return skip("--ignore changes the checksums")
	}
	return &outcome{what: "the recording's " + wording.Count(len(v.recordedSums()), "checksum"), first: v.againstRecording()}
}

// recordedPredictions is the trial of a recording's own rollbacks, if it has
// any and the save strategy rules out --rollback recorded.
func (v *verifier) recordedPredictions() []trial {
	if v.Recording == nil || v.saving.Strategy == plan.SaveAll {
		return nil
	}
	replayed, err := plan.Recorded(v.Recording, v.Inputs, v.frames)
	if err != nil || replayed.Deepest == 0 { // its true inputs serve all the same
		return nil
	}
	return []trial{{check: settings.CheckMispredict, plans: replayed.List, recorded: true}}
}

func (v *verifier) shuffled(n int) trial {
	t := v.straight
	t.check, t.shuffle = settings.CheckOrder, (v.game.Game.Seed<<16|uint64(n))<<1|1
	return t
}

// makeChecks runs the trials of one thread side by side, and then the others,
// which need the cores to themselves if they are to race.
func (v *verifier) makeChecks(ctx context.Context) (outcomes, error) {
	outcomes := outcomes{}
	var trials []trial
	// The longest come first, so that they do not end alone.
	for _, check := range []string{
		settings.CheckRollback, settings.CheckMispredict, settings.CheckEffects, settings.CheckOrder, settings.CheckFresh,
		settings.CheckUnobserved, settings.CheckRepeat, settings.CheckRecording, settings.CheckWorkers,
	} {
		outcomes[check] = v.design(check)
		trials = append(trials, outcomes[check].trials...)
	}
	v.observer.Stage("comparing "+wording.Count(len(trials), "run")+" with it", 0)
	found, errs := make([]*mismatch, len(trials)), make([]error, len(trials))
	var running sync.WaitGroup
	cores := make(chan struct{}, v.sideBySide(trials, machine.SharedMemory()))
	for i, t := range trials {
		if t.workers > 0 {
			running.Wait()
		}
		cores <- struct{}{}
		running.Go(func() {
			found[i], errs[i] = v.compare(ctx, t, v.frames)
			<-cores
		})
	}
	running.Wait()
	for i, t := range trials {
		o := outcomes[t.check]
		if process.Crashed(errs[i]) {
			o.crash = cmp.Or(o.crash, errs[i])
		} else if errs[i] != nil {
			return nil, errs[i]
		}
		if o.first == nil || !o.first.recorded {
			o.first = earlier(o.first, found[i])
		}
	}
	return outcomes, nil
}

func earlier(a, b *mismatch) *mismatch {
	if a == nil || b != nil && b.frame < a.frame {
		return b
	}
	return a
}

// listChecks fills in the report's checks. It returns a crash in one, unless there is a desync.
func (v *verifier) listChecks(outcomes outcomes) (err error) {
	for _, name := range settings.Checks {
		o := outcomes[name]
		c := result.VerifyCheck{Name: name, Verdict: result.Fail, Reason: o.what}
		crash := process.CrashIn(o.crash)
		switch {
		case o.first != nil:
			c.Reason += fmt.Sprintf(": frame %d differs", v.numbered(o.first.frame))
		case crash != nil:
			c.Reason += ": " + crash.Error()
			crash.Message += ", under " + o.what
			if name == settings.CheckFresh {
				crash.Message += " (if snapshots hold addresses and never leave their process, use --skip fresh)"
			}
			if v.Desync == nil {
				err = cmp.Or(err, o.crash)
			}
		case o.skipped:
			c.Verdict = ""
		case (name == settings.CheckRollback || name == settings.CheckMispredict) && v.frames < v.leastFrames():
			c.Verdict = result.Inconclusive
			c.Reason = wording.NeverReaches("a match of "+wording.Count(v.frames, "frame"), v.Depth, v.leastFrames(), v.Recording != nil)
		default:
			c.Verdict = result.Pass
		}
		v.Checks = append(v.Checks, c)
	}
	return err
}

// leastFrames is the shortest match that reaches the forced depth. The depth of a
// network is only a limit, so there any rollback will do.
func (v *verifier) leastFrames() int {
	if v.Network != nil {
		return 2
	}
	return v.Depth + 1
}

// recordedSums returns the checksums of the recording's frames, from each one's
// last pass.
func (v *verifier) recordedSums() map[int]uint64 {
	sums := map[int]uint64{}
	if v.Recording == nil {
		return sums
	}
	for _, pass := range v.Recording.Passes {
		delete(sums, pass.Frame)
		if pass.HasChecksum && pass.Frame < v.frames {
			sums[pass.Frame] = pass.Checksum
		}
	}
	// A file that ends inside a rollback has stale rows for the frames after it.
	for frame := v.Recording.Passes[len(v.Recording.Passes)-1].Frame + 1; frame < v.frames; frame++ {
		delete(sums, frame)
	}
	return sums
}

// sharesChecksums reports whether the recording's checksums are of the kind that rbbench
// takes. A clip has the game's own hash, which is known to be so only if one agrees.
func (v *verifier) sharesChecksums() bool {
	return v.Recording.Clip == nil || slices.ContainsFunc(v.Recording.Passes, func(p replay.Pass) bool {
		return p.HasChecksum && p.Frame < len(v.Sums) && p.Checksum == v.Sums[p.Frame]
	})
}

func (v *verifier) againstRecording() *mismatch {
	recorded := v.recordedSums()
	for frame, sum := range v.Sums {
		if want, has := recorded[frame]; has && want != sum && len(v.game.Game.Ignore) == 0 {
			return &mismatch{trial: trial{check: settings.CheckRecording}, tick: frame, frame: frame}
		}
	}
	return nil
}

package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// The checks.
const (
	Repeat     = "repeat"
	Order      = "order"
	Rollback   = "rollback"
	Mispredict = "mispredict"
	Fresh      = "fresh"
	Workers    = "workers"
	Recording  = "recording"
)

// Checks lists them so that a fault which fails one may fail those after it too.
var Checks = []string{Repeat, Order, Rollback, Mispredict, Fresh, Workers, Recording}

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

// design returns a check with its trials.
func (v *verifier) design(check string) (o *outcome, err error) {
	skip := func(why string) (*outcome, error) { return &outcome{what: why, skipped: true}, nil }
	one := func(what string, plans *plan.List) (*outcome, error) {
		t, err := v.newTrial(check, plans)
		return &outcome{what: what, trials: []trial{t}}, err
	}
	switch {
	case slices.Contains(v.Skip, check):
		return skip("left out with --skip")
	case check == Repeat:
		return &outcome{what: "a second straight run", trials: []trial{v.straight}}, nil
	case check == Order && !v.has("tasks"):
		return skip("the game has no tasks")
	case check == Order:
		o = &outcome{what: "tasks in shuffled legal orders"}
		for n := range shuffles {
			o.trials = append(o.trials, v.shuffled(n))
		}
		return o, nil
	case (check == Rollback || check == Mispredict) && v.Depth == 0:
		return skip("there is no rollback")
	case check == Rollback:
		plans := v.Plans
		if plans.Deepest() == 0 { // as on a quick network, which would leave nothing to check
			plans = plan.Forced(v.Inputs, v.Frames, v.Depth)
		}
		return one("rollbacks of up to "+wording.Count(plans.Deepest(), "frame"), plans)
	case check == Mispredict && v.Inputs.Players*v.Inputs.Size == 0:
		return skip("the game has no inputs")
	case check == Mispredict:
		return one("wrong predictions, then corrected", plan.Mispredicted(v.Inputs, v.Guesses, v.Frames, v.Depth))
	case check == Fresh && v.has("slots"):
		return skip("a game of slots has no bytes to hand over")
	case check == Fresh && len(v.handoffs) == 0:
		return skip("the run is too short")
	case check == Fresh:
		return &outcome{what: wording.Count(len(v.handoffs), "snapshot") + " loaded into fresh processes", trials: v.handoffs}, nil
	case check == Workers && !v.has("tasks") && len(v.Layout.Parts) < 2:
		return skip("the game has nothing to run in parallel")
	case check == Workers:
		many := max(4, v.Child.Game.Workers)
		if o, err = one(fmt.Sprintf("2 and %d workers", many), plan.Forced(v.Inputs, v.Frames, min(v.Depth, 1))); err == nil {
			o.trials = append(o.trials, o.trials[0])
			o.trials[0].workers, o.trials[1].workers = 2, many
		}
		return o, err
	case len(v.recordedSums()) == 0:
		return skip("there is no recording with a checksum column")
	case len(v.Child.Game.Ignore) > 0:
		return skip("--ignore changes the checksums")
	}
	return &outcome{what: "the recording's " + wording.Count(len(v.recordedSums()), "checksum"), first: v.againstRecording()}, nil
}

func (v *verifier) shuffled(n int) trial {
	t := v.straight
	t.check, t.shuffle = Order, (v.Child.Game.Seed<<16|uint64(n))<<1|1
	return t
}

// makeChecks runs the trials of one thread side by side, and then the others,
// which need the cores to themselves if they are to race.
func (v *verifier) makeChecks(ctx context.Context) (outcomes map[string]*outcome, err error) {
	outcomes = map[string]*outcome{}
	var trials []trial
	// The longest come first, so that they do not end alone.
	for _, check := range []string{Rollback, Mispredict, Order, Fresh, Repeat, Recording, Workers} {
		if outcomes[check], err = v.design(check); err != nil {
			return nil, err
		}
		trials = append(trials, outcomes[check].trials...)
	}
	v.Stage("comparing "+wording.Count(len(trials), "run")+" with it", 0)
	found, errs := make([]*mismatch, len(trials)), make([]error, len(trials))
	var running sync.WaitGroup
	cores := make(chan struct{}, runtime.NumCPU())
	for i, t := range trials {
		if t.workers > 0 {
			running.Wait()
		}
		cores <- struct{}{}
		running.Go(func() {
			found[i], errs[i] = v.compare(ctx, t, v.Frames)
			<-cores
		})
	}
	running.Wait()
	for i, t := range trials {
		o := outcomes[t.check]
		if _, crashed := asCrash(errs[i]); crashed {
			o.crash = cmp.Or(o.crash, errs[i])
		} else if errs[i] != nil {
			return nil, errs[i]
		}
		o.first = earlier(o.first, found[i])
	}
	return outcomes, nil
}

func asCrash(err error) (*child.Crash, bool) { return errors.AsType[*child.Crash](err) }

func earlier(a, b *mismatch) *mismatch {
	if a == nil || b != nil && b.frame < a.frame {
		return b
	}
	return a
}

// checkAll fills in the report's checks and its desync.
func (v *verifier) checkAll(ctx context.Context) error {
	outcomes, err := v.makeChecks(ctx)
	if err != nil {
		return err
	}
	if err = v.diagnose(ctx, outcomes); v.Desync != nil {
		v.Desync.StraightChecksum = v.final()
	}
	for _, name := range Checks {
		o := outcomes[name]
		c := result.VerifyCheck{Name: name, Verdict: result.Fail, Reason: o.what}
		crash, crashed := asCrash(o.crash)
		switch {
		case o.first != nil:
			c.Reason += fmt.Sprintf(": frame %d differs", o.first.frame)
		case crashed:
			c.Reason += ": " + crash.Error()
			if crash.Message += ", under " + o.what; name == Fresh {
				crash.Message += " (if snapshots hold addresses and never leave their process, use --skip fresh)"
			}
			if v.Desync == nil {
				err = cmp.Or(err, o.crash)
			}
		case o.skipped:
			c.Verdict = ""
		default:
			c.Verdict = result.Pass
		}
		v.Checks = append(v.Checks, c)
	}
	return err
}

// recordedSums returns the checksums of the recording's frames, from each one's
// last pass.
func (v *verifier) recordedSums() map[int]uint64 {
	sums := map[int]uint64{}
	if v.Recording == nil {
		return sums
	}
	for _, pass := range v.Recording.Passes {
		if delete(sums, pass.Frame); pass.HasChecksum && pass.Frame < v.Frames {
			sums[pass.Frame] = pass.Checksum
		}
	}
	// A file that ends inside a rollback has stale rows for the frames after it.
	for frame := v.Recording.Passes[len(v.Recording.Passes)-1].Frame + 1; frame < v.Frames; frame++ {
		delete(sums, frame)
	}
	return sums
}

func (v *verifier) againstRecording() *mismatch {
	recorded := v.recordedSums()
	for frame, sum := range v.Sums {
		if want, has := recorded[frame]; has && want != sum && len(v.Child.Game.Ignore) == 0 {
			return &mismatch{trial: trial{check: Recording}, tick: frame, frame: frame}
		}
	}
	return nil
}

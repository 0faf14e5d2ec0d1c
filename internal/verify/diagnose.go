package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// What happens by chance is looked for in so many runs, or for so long. A map
// of two entries keeps its order seven times in eight.
const (
	retryRuns = 64
	retryTime = 3 * time.Second
)

// retry calls try until it succeeds or fails, or the runs or the time are used up.
func retry(try func(n int) (done bool, err error)) error {
	const fewest = 4
	for n, start := 0, time.Now(); n < retryRuns && (n < fewest || time.Since(start) < retryTime); n++ {
		if done, err := try(n); done || err != nil {
			return err
		}
	}
	return nil
}

// lookEarlier repeats a check up to a frame, for a mismatch earlier than the one it has.
func (v *verifier) lookEarlier(ctx context.Context, o *outcome, frame int, nth func(n int) trial) error {
	if o.skipped {
		return nil
	}
	return retry(func(n int) (bool, error) {
		if o.first != nil {
			frame = min(frame, o.first.frame-1)
		}
		if frame < 0 {
			return true, nil
		}
		m, err := v.compare(ctx, nth(n), frame+1)
		o.first = earlier(o.first, m)
		return false, unlessCrash(err) // the desync in hand is the finding
	})
}

// settle returns the failure that explains the others, or nil if there is none.
func (v *verifier) settle(ctx context.Context, outcomes outcomes) (*mismatch, error) {
	var first *mismatch
	for _, o := range outcomes {
		first = earlier(first, o.first)
	}
	if first == nil {
		return nil, nil
	}
	// A nondeterministic game can pass repeat by luck, and then fail another check.
	if err := v.lookEarlier(ctx, outcomes[settings.CheckRepeat], first.frame, func(int) trial { return v.straight }); err != nil {
		return nil, err
	}
	var err error
	switch m := outcomes.decisive(); m.check {
	case settings.CheckOrder, settings.CheckWorkers:
		frame := earlier(outcomes[settings.CheckOrder].first, outcomes[settings.CheckWorkers].first).frame
		err = v.lookEarlier(ctx, outcomes[settings.CheckOrder], frame, func(n int) trial { return v.shuffled(shuffles + n) })
	case settings.CheckUnobserved:
		err = v.narrow(ctx, m)
	}
	return outcomes.decisive(), err
}

// open makes a mismatch the report's desync, which has no diagnosis yet.
func (v *verifier) open(m *mismatch) *result.Desync {
	v.Desync = &result.Desync{Frame: m.frame, Tick: min(m.tick, v.frames-1), Check: m.check, AfterLoad: m.afterLoad, StraightChecksum: v.final()}
	v.Exhibit = v.exhibit(m)
	return v.Desync
}

// diagnose explains and locates a mismatch.
func (v *verifier) diagnose(ctx context.Context, m *mismatch) error {
	d := v.open(m)
	v.explain(d, m)
	plain := d.Evidence
	var err error
	switch {
	case m.effects != nil:
		m.effects.explain(d)
		return nil
	case m.check == settings.CheckRecording:
		v.explainRecording(d)
		return nil
	case m.check == settings.CheckUnobserved:
		return v.blameObserver(ctx, d, m)
	case m.check == settings.CheckRollback || m.check == settings.CheckMispredict:
		err = v.explainRollback(ctx, d, m)
	case m.check == settings.CheckRepeat && v.canStudy(m) && v.moving == nil:
		err = v.suggestTimers(ctx, d)
	}
	if err == nil {
		err = v.locate(ctx, d, m)
	}
	// A field that was wrong before the frame is the unsaved state itself.
	if d.Diagnosis == result.UnsavedState && slices.ContainsFunc(d.Fields, func(f result.FieldDiff) bool { return f.Before }) {
		d.Evidence, d.AlsoPossible = plain, nil
	}
	return err
}

// explainRollback tries the causes other than unsaved state.
func (v *verifier) explainRollback(ctx context.Context, d *result.Desync, m *mismatch) error {
	if found, err := v.blameLoad(ctx, d, m); found || err != nil {
		return err
	}
	// Other plans may bring the same fault out a little later.
	const slack = 30
	frames := min(d.Tick+1+slack, v.frames)
	// The passes are merely said to be resimulations.
	rendered, err := v.differsUnder(ctx, plan.Unrendered(v.Inputs, frames, v.Depth))
	if rendered {
		d.Diagnosis, d.Evidence = result.RenderOnlyState,
			"it differs with no rollback too, once passes only count as resimulated: gameplay depends on a render-only or confirmation task, on Resimulating or on Confirmed"
	}
	if rendered || err != nil || m.afterLoad {
		return err
	}
	disturbed, err := v.differsUnder(ctx, plan.Reloaded(v.Inputs, frames))
	if disturbed {
		d.Evidence = "it differs even if each snapshot is loaded as soon as it is saved, though it saves back the same: a load resets something that the snapshot lacks, such as a cache"
		d.AlsoPossible = []string{
			"ordering by address: a load puts objects at new addresses, and the game sorts or hashes pointers",
			"a load rebuilds a map, a tree or a free list in another order, which the game then follows",
			"the save rounds or drops part of a value",
		}
	} else if v.game.Game.SaveMemory {
		d.AlsoPossible = []string{"state that is in neither the globals nor the arena: in the C library, as rand's is, or behind a pointer that rbbench could not follow"}
	} else if v.game.Native {
		d.AlsoPossible = []string{"ordering by address: the allocator is not rolled back, so a resimulated frame gets other addresses"}
	}
	return err
}

// differsUnder reports whether the game parts from the straight run under plans that no
// real run is like. The game may refuse those, so a crash is no difference.
func (v *verifier) differsUnder(ctx context.Context, plans *plan.List) (bool, error) {
	m, err := v.compare(ctx, trial{plans: plans}, plans.Ticks)
	if m != nil && v.moving != nil {
		plain := *v
		plain.moving = nil // the study asks this in turn
		_, m, err = plain.study(ctx, m, v.moving)
	}
	return m != nil, unlessCrash(err)
}

func unlessCrash(err error) error {
	if process.Crashed(err) {
		return nil
	}
	return err
}

func (v *verifier) explainRecording(d *result.Desync) {
	d.Diagnosis, d.Evidence = result.DifferentBuild, "this build agrees with itself, but not with the checksum in the recording"
	if recorded := v.recordedSums(); !slices.ContainsFunc(v.Recording.Passes, func(p replay.Pass) bool {
		_, has := recorded[p.Frame]
		return has && p.Frame < d.Frame
	}) {
		d.Evidence += ", from the first one on: check that the column holds what the game's Checksum returns, and that --seed and --set are the match's"
	}
}

// explain gives the diagnosis that the failed check points to by itself.
func (v *verifier) explain(d *result.Desync, m *mismatch) {
	d.Diagnosis = result.UnsavedState
	switch {
	case m.check == settings.CheckRepeat:
		d.Diagnosis, d.Evidence = result.Nondeterminism,
			"two straight runs differ: look for map order, a clock, an address, an unseeded generator, uninitialised bytes or the game's own threads"
	case m.check == settings.CheckOrder:
		d.Diagnosis, d.Evidence = result.MissingDependency,
			"another legal order of the tasks gives another state: order those that share data, with After or Exclusive"
	case m.check == settings.CheckWorkers:
		d.Diagnosis, d.Evidence = result.MissingDependency, fmt.Sprintf(
			"it differs on %d workers, and in no order on one: tasks, chunks or parts that run at once share memory; a race detector finds where", m.workers)
	case m.check == settings.CheckFresh:
		d.Evidence = fmt.Sprintf("it differs in a fresh process that loaded snapshot %d, and not under rollback: a cache or table outside the snapshot is built up by earlier frames", v.numbered(m.from))
	case m.check == settings.CheckMispredict:
		d.Evidence = "it differs only after wrong predictions: something that a mispredicted frame changes is not restored"
	case m.afterLoad:
		d.Evidence = fmt.Sprintf("in tick %d, snapshot %d does not load as it was saved: the load misses something, or the snapshot shares memory with the live state", d.Tick, v.numbered(m.frame))
	default:
		d.Evidence = fmt.Sprintf("it differs when tick %d resimulates it: it reads something that frame %d or an earlier one changed, and that the snapshot lacks", d.Tick, v.numbered(d.Tick-1))
	}
	if m.afterLoad && m.check == settings.CheckFresh { // there is no step of the load to look into
		d.AfterLoad, d.Evidence = false, fmt.Sprintf("snapshot %d does not load into a fresh process as it was saved: the load relies on what is there already", v.numbered(m.from))
	}
}

package verify

import (
	"context"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

// lookEvery is the frames between the checksums of a run that is hardly observed. It is
// prime, so that it falls in with no period of the game's.
const lookEvery = 53

// unobserved is a straight run with no save and no checksum.
func (v *verifier) unobserved() trial {
	return trial{check: settings.CheckUnobserved, plans: v.straight.plans, look: engine.LookNone}
}

// hashesSaves reports whether a checksum is taken of a save.
func (v *verifier) hashesSaves() bool {
	return !v.rules.Fields() && (v.rules.Bytes() || !v.has("checksum"))
}

// observationTrials do without the straight run's checksums, and add the saves if those
// make none.
func (v *verifier) observationTrials() []trial {
	if v.hashesSaves() {
		return []trial{v.unobserved()}
	}
	return []trial{v.unobserved(), {check: settings.CheckUnobserved, plans: plan.Forced(v.Inputs, v.frames, 0)}}
}

// compareNowAndThen is compare for a straight trial that takes no checksums of its own accord.
func (v *verifier) compareNowAndThen(ctx context.Context, t trial, frames int) (*mismatch, error) {
	p, _, err := v.start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer p.Discard()
	for to := 0; to < frames; {
		to = min(to+lookEvery, frames)
		reply, err := p.Trace(ctx, t.trace(to, &engine.Probe{Checksum: true}))
		if err != nil {
			return nil, err
		}
		if reply.Inspection.Checksum != v.Sums[to-1] {
			return &mismatch{trial: t, tick: to - 1, frame: to - 1}, nil
		}
	}
	return nil, nil
}

// narrow moves a mismatch of compareNowAndThen back to the frame where it begins.
func (v *verifier) narrow(ctx context.Context, m *mismatch) error {
	for same := max(m.frame-lookEvery, -1); m.look != engine.LookChecksum && m.frame-same > 1; {
		middle := (same + m.frame) / 2
		seen, err := v.inspect(ctx, m.trial, middle, engine.Probe{Checksum: true})
		switch {
		case err != nil:
			return unlessCrash(err)
		case seen.Checksum == v.Sums[middle]:
			same = middle
		default:
			m.tick, m.frame = middle, middle
		}
	}
	return nil
}

// blameObserver says whether it is the save or the checksum that changes the state, and
// shows what it does to an unobserved one.
func (v *verifier) blameObserver(ctx context.Context, d *result.Desync, m *mismatch) error {
	saved := trial{plans: v.straight.plans, look: engine.LookSave}
	bySave := v.hashesSaves() || m.look == engine.LookChecksum
	if !bySave { // a game's Checksum may well call its Save
		var sums [2]uint64
		for i, t := range []trial{v.unobserved(), saved} {
			seen, err := v.inspect(ctx, t, m.frame, engine.Probe{Checksum: true})
			if err != nil {
				return err
			}
			sums[i] = seen.Checksum
		}
		bySave = sums[0] != sums[1]
	}
	observed := saved
	d.Diagnosis, d.Evidence = result.SaveChangesState,
		"a run that saves after every frame differs from one that never does, with no load at all: saving must only read the state, since peers save different frames"
	if !bySave {
		observed, d.Diagnosis, d.Evidence = v.straight, result.ChecksumChangesState,
			"a run that takes a checksum after every frame differs from one that takes none: the checksum must only read the state, and draw no random number"
	}
	if !bySave && v.rules.Fields() {
		d.Evidence += "; under these --ignore rules, the checksum is of the dump"
	}
	// The call that did it comes before the frame, where a dump shows its own work and no more.
	for frame := max(0, m.frame-1); frame <= m.frame && len(d.Parts)+len(d.Fields) == 0; frame++ {
		expected, err := v.inspect(ctx, v.unobserved(), frame, engine.Probe{State: true})
		if err != nil {
			return err
		}
		actual, err := v.inspect(ctx, observed, frame, engine.Probe{State: true})
		if err != nil {
			return err
		}
		v.Exhibit.Expected, v.Exhibit.Actual = expected, actual
		d.Parts = v.diffParts(expected.Parts, actual.Parts)
		d.Fields, d.MoreFields = v.diffFields(expected.Dump, actual.Dump)
	}
	return nil
}

package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// blameLoad reports whether the load before a mismatch gave the whole state of another
// frame, and then says so in d.
func (v *verifier) blameLoad(ctx context.Context, d *result.Desync, m *mismatch) (bool, error) {
	last := len(m.before) - 1
	if last < 1 || !m.before[last].load {
		return false, nil
	}
	loaded, live := m.before[last].sum, m.before[last-1].sum
	initial, err := v.initialSum(ctx)
	if err != nil {
		return false, unlessCrash(err)
	}
	snapshots := append([]uint64{initial}, v.Sums[:min(m.tick, v.frames)]...)
	if loaded == snapshots[m.frame] {
		return false, nil
	}
	gave := slices.Index(snapshots, loaded)
	for _, s := range m.before[:last] { // these include mispredicted frames
		if !s.load && s.sum == loaded {
			gave = s.frame + 1
		}
	}
	if gave < 0 {
		return false, nil
	}
	if loaded == live {
		if follows, err := v.loadFollowsPlay(ctx, m, loaded); follows || err != nil {
			return false, unlessCrash(err)
		}
	}
	what := fmt.Sprint("snapshot ", v.numbered(gave))
	if gave == m.frame {
		what = "one that was saved for it after a wrong prediction"
	}
	d.Diagnosis, d.Evidence = result.WrongSnapshot, fmt.Sprintf(
		"in tick %d, the load of snapshot %d gave %s, whole: the state is saved, so look for two slots that share a buffer, or a ring that is too short or wrongly indexed", d.Tick, v.numbered(m.frame), what)
	return true, nil
}

// initialSum is the checksum before the first frame.
func (v *verifier) initialSum(ctx context.Context) (uint64, error) {
	p, _, err := v.start(ctx, v.straight)
	if err != nil {
		return 0, err
	}
	defer p.Discard()
	reply, err := p.Trace(ctx, protocol.Trace{Peek: &engine.Probe{Checksum: true, NoDump: true}})
	if err != nil {
		return 0, err
	}
	return reply.Inspection.Checksum, nil
}

// loadFollowsPlay tells a load that leaves the live state as it is from one that gives the
// newest snapshot. They differ once a frame has been played and not saved.
func (v *verifier) loadFollowsPlay(ctx context.Context, m *mismatch, loaded uint64) (bool, error) {
	if m.tick >= v.frames || v.Sums[m.tick] == v.Sums[m.tick-1] {
		return true, nil // that frame could not tell, and unsaved state is the commoner fault
	}
	p, _, err := v.start(ctx, m.trial)
	if err != nil {
		return false, err
	}
	defer p.Discard()
	unsaved := m.trace(0, nil)
	unsaved.Look, unsaved.Rehearsal = engine.LookNone, &protocol.Rehearsal{Plan: &plan.Plan{
		Restore: plan.NoRestore, Passes: []plan.Pass{{Frame: m.tick, Inputs: v.Inputs.Frame(m.tick), New: true}},
	}}
	var reply *protocol.Reply
	for _, t := range []protocol.Trace{m.trace(m.tick, nil), unsaved, m.trace(m.tick+1, nil)} {
		if reply, err = p.Trace(ctx, t); err != nil {
			return false, err
		}
	}
	return reply.Sums[0] != loaded, nil
}

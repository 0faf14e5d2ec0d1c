package verify

import (
	"context"
	"io"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
)

// batch is how many ticks run before their checksums are compared.
const batch = 32

// trial is one way of running the game, in a process of its own.
type trial struct {
	check   string
	plans   *plan.List
	workers int // 0 for one thread that takes the tasks in order
	shuffle uint64
	look    engine.Look
	// recorded plans really happened, so what they show comes before what others do.
	recorded bool
	output   io.Writer // for what it prints; may be nil
	// A trial with parts starts from that state, before tick from.
	from  int
	parts [][]byte
}

// mismatch is a pass that gave another state than the straight run's.
type mismatch struct {
	trial
	tick, step, frame int
	afterLoad         bool // the snapshot that it started from differed too
	// before has the trial's latest states. If a load came just before the pass, it ends with that.
	before []seenState
	// effects is set if the state is right, and only they differ.
	effects *effectsMismatch
}

// seenState is the checksum after a step.
type seenState struct {
	step
	sum uint64
}

// start returns a process at the trial's first tick, and for one that starts
// from a state, the checksum of what it loaded.
func (v *verifier) start(ctx context.Context, t trial) (p *process.Session, loaded uint64, err error) {
	o := v.game
	o.Plans, o.Game.Workers, o.Progress, o.Output = t.plans, max(t.workers, 1), nil, t.output
	o.SavesAll = false // the checks save what they need, whatever --save says
	if p, err = o.Start(ctx); err != nil || t.parts == nil {
		return p, 0, err
	}
	reply, err := p.Do(ctx, protocol.Request{SkipTo: &protocol.SkipTo{Tick: t.from, Parts: t.parts}})
	if err != nil {
		p.Discard()
		return nil, 0, err
	}
	return p, reply.Checksum, nil
}

func (t trial) trace(to int, probe *engine.Probe) protocol.Trace {
	return protocol.Trace{To: to, Serial: t.workers == 0, Shuffle: t.shuffle, Watch: engine.Watch{Look: t.look}, Probe: probe}
}

// compare runs a trial until a pass of one of the first frames differs from the
// straight run's. It returns nil if none does.
func (v *verifier) compare(ctx context.Context, t trial, frames int) (*mismatch, error) {
	compare := (*verifier).compareSteps
	if t.look != engine.LookChecksum {
		compare = (*verifier).compareNowAndThen
	} else if t.check == settings.CheckEffects {
		compare = (*verifier).compareEffects
	}
	m, err := compare(v, ctx, t, frames)
	if m == nil || m.effects != nil || v.undumped == nil {
		return m, err
	}
	other, err := v.undumped.compare(ctx, t, frames)
	if other == nil {
		return nil, err
	} else if other.frame > m.frame {
		m, other.before = other, nil // its checksums are of another kind
	}
	return m, nil
}

// keptStates is how many a mismatch remembers: those of several deep ticks.
const keptStates = 256

// compareSteps compares the checksum after every step.
func (v *verifier) compareSteps(ctx context.Context, t trial, frames int) (*mismatch, error) {
	p, loaded, err := v.start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer p.Discard()
	line := newLineage(t.plans, v.Inputs)
	for line.cursor.Tick < t.from {
		line.next()
	}
	loadDiffered := t.parts != nil && loaded != v.Sums[t.from-1]
	// The last of those frames is resimulated for as long as the window holds it.
	end := min(t.plans.Ticks+1, frames+t.plans.Window-2)
	var seen []seenState
	for line.cursor.Tick < end {
		seen = seen[max(0, len(seen)-keptStates):]
		to := min(line.cursor.Tick+batch, end)
		reply, err := p.Trace(ctx, t.trace(to, nil))
		if err != nil {
			return nil, err
		}
		for sums := reply.Sums; line.cursor.Tick < to; {
			tick := line.cursor.Tick
			for i, s := range line.next() {
				differs := s.trueInputs && s.frame >= 0 && s.frame < frames && sums[0] != v.Sums[s.frame]
				if differs && !s.load {
					return &mismatch{trial: t, tick: tick, step: i, frame: s.frame, afterLoad: loadDiffered, before: seen}, nil
				}
				// Bytes that differ after a load do no harm unless a step shows it.
				seen, sums, loadDiffered = append(seen, seenState{s, sums[0]}), sums[1:], differs
			}
		}
	}
	return nil, nil
}

// inspect runs a trial up to a tick and looks into it.
func (v *verifier) inspect(ctx context.Context, t trial, tick int, probe engine.Probe) (*engine.Inspection, error) {
	p, _, err := v.start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer p.Discard()
	reply, err := p.Trace(ctx, t.trace(tick+1, &probe))
	if err != nil {
		return nil, err
	}
	return reply.Inspection, nil
}

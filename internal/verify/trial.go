package verify

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
)

// batch is how many ticks run before their checksums are compared.
const batch = 32

// trial is one way of running the game, in a process of its own.
type trial struct {
	check   string
	plans   *plan.List
	path    string // of the plans
	workers int    // 0 for one thread that takes the tasks in order
	shuffle uint64
	// A trial with parts starts from that state, before tick from.
	from  int
	parts [][]byte
}

// mismatch is a pass that gave another state than the straight run's.
type mismatch struct {
	trial
	tick, step, frame int
	afterLoad         bool // the snapshot that it started from differed too
}

// newTrial writes out plans for a trial.
func (v *verifier) newTrial(check string, plans *plan.List) (trial, error) {
	file, err := os.CreateTemp(v.Scratch, "plans-")
	if err != nil {
		return trial{}, err
	}
	_, err = file.Write(plans.Bytes())
	return trial{check: check, plans: plans, path: file.Name()}, errors.Join(err, file.Close())
}

// start returns a process at the trial's first tick, and for one that adopts a
// state, that state's checksum there.
func (v *verifier) start(ctx context.Context, t trial) (p *child.Process, adopted uint64, err error) {
	o := v.Child
	o.Game.Plans, o.Game.Workers, o.Progress = t.path, max(t.workers, 1), nil
	if p, err = child.Start(ctx, o); err != nil || t.parts == nil {
		return p, 0, err
	}
	if adopted, err = p.Adopt(ctx, t.from, t.parts); err != nil {
		discard(p)
	}
	return p, adopted, err
}

func discard(p *child.Process) { _ = p.Close() } // it kept no log, so nothing can be lost

func (t trial) trace(to int, probe *engine.Probe) child.Trace {
	return child.Trace{To: to, Serial: t.workers == 0, Shuffle: t.shuffle, Probe: probe}
}

// compare runs a trial until a pass of one of the first frames differs from the
// straight run's. It returns nil if none does.
func (v *verifier) compare(ctx context.Context, t trial, frames int) (*mismatch, error) {
	p, adopted, err := v.start(ctx, t)
	if err != nil {
		return nil, err
	}
	defer discard(p)
	line := newLineage(t.plans, v.Inputs)
	for line.cursor.Tick < t.from {
		line.next()
	}
	loadDiffered := t.parts != nil && adopted != v.Sums[t.from-1]
	// The last of those frames is resimulated for as long as the window holds it.
	end := min(t.plans.Ticks+1, frames+t.plans.Window-2)
	for line.cursor.Tick < end {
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
					return &mismatch{t, tick, i, s.frame, loadDiffered}, nil
				}
				// Bytes that differ after a load do no harm unless a step shows it.
				sums, loadDiffered = sums[1:], differs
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
	defer discard(p)
	reply, err := p.Trace(ctx, t.trace(tick+1, &probe))
	if err != nil {
		return nil, err
	}
	return reply.Inspection, nil
}

// step is a restore or a pass, and leaves the state after frame.
type step struct {
	frame      int
	load       bool
	trueInputs bool // no misprediction has left a trace in that state
}

// lineage follows plans, and knows which states must equal a straight run's.
type lineage struct {
	cursor *plan.Cursor
	inputs plan.Inputs
	live   bool
	saved  []bool // by slot
	steps  []step
	// kept holds the wrong inputs that no pass corrects. A client leaves those
	// after which it found the server's state all the same. That was by the tick
	// that confirmed them, and until there the frames are unsure.
	kept   map[int][]byte
	unsure map[int]bool
}

func newLineage(plans *plan.List, inputs plan.Inputs) *lineage {
	l := &lineage{cursor: plans.Cursor(), inputs: inputs, live: true, saved: make([]bool, plans.Window), kept: map[int][]byte{}, unsure: map[int]bool{}}
	l.saved[0] = true
	for c := plans.Cursor(); c.Tick <= plans.Ticks; {
		tick := c.Tick
		p := c.Next()
		for _, pass := range p.Passes {
			if delete(l.kept, pass.Frame); !bytes.Equal(pass.Inputs, inputs.Frame(pass.Frame)) {
				l.kept[pass.Frame] = pass.Inputs
			}
		}
		for confirmed := p.ConfirmFrom; confirmed < p.ConfirmTo; confirmed++ {
			for frame := confirmed; l.kept[confirmed] != nil && frame < tick-1; frame++ {
				l.unsure[frame] = true
			}
		}
	}
	return l
}

// final returns the inputs of a frame's last pass.
func (l *lineage) final(frame int) []byte {
	if inputs, wrong := l.kept[frame]; wrong {
		return inputs
	}
	return l.inputs.Frame(frame)
}

// mustMatch reports whether the live state, which is that after a frame, must
// equal a straight run's.
func (l *lineage) mustMatch(frame int) bool { return l.live && !l.unsure[frame] }

// next returns the next tick's steps, which are valid until the following call.
func (l *lineage) next() []step {
	p := l.cursor.Next()
	if l.steps = l.steps[:0]; p.Restore != plan.NoRestore {
		l.live = l.saved[p.Restore%len(l.saved)]
		l.steps = append(l.steps, step{p.Restore - 1, true, l.mustMatch(p.Restore - 1)})
	}
	for _, pass := range p.Passes {
		if l.live = l.live && bytes.Equal(pass.Inputs, l.final(pass.Frame)); pass.Save {
			l.saved[(pass.Frame+1)%len(l.saved)] = l.live
		}
		l.steps = append(l.steps, step{pass.Frame, false, l.mustMatch(pass.Frame)})
	}
	return l.steps
}

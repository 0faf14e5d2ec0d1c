package explore

import (
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/scheduler"
)

// programPiece is how many frames go into one message to a program. A game that allows a
// rollback of any depth can wait so long for a confirmation.
const programPiece = 4

// Explorer carries out batches on one game.
type Explorer struct {
	engine   *engine.Engine
	position *flight.Position
	width    int // of a frame's inputs
	piece    int // frames in a plan
	shelf    shelf
	start    [][]byte
	state    *state
	meter    meter
	plan     plan.Plan
	// These are of the batch under way.
	batch  *Batch
	report *Report
}

// New takes over a game that is at the start of its match. width is the size of all
// players' inputs together.
func New(e *engine.Engine, position *flight.Position, width int) (*Explorer, error) {
	x := &Explorer{engine: e, position: position, width: width, piece: 1, meter: newMeter(e.Layout())}
	if e.Remote() {
		x.piece = programPiece
	}
	if err := e.BeginBranching(); err != nil {
		return nil, err
	}
	parts, err := x.liveParts()
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		x.start = append(x.start, slices.Clone(part))
	}
	x.state = newState(e.Layout(), x.start)
	return x, nil
}

// Explore plays a batch.
func (x *Explorer) Explore(b *Batch) (*Report, error) {
	if err := x.shelf.open(b.Room); err != nil {
		return nil, err
	}
	x.batch, x.report = b, &Report{Groups: make([]Played, len(b.Groups))}
	x.engine.SkipConfirmation(b.Unconfirmed)
	x.state.useDump = (b.Dump || !x.engine.HasBytes()) && slices.Contains(x.engine.Layout().Abilities, "dump")
	if b.Rewatch {
		x.state.watch(b.Watch)
	}
	for i := range b.Groups {
		if err := x.playGroup(i, &b.Groups[i]); err != nil {
			return nil, err
		}
	}
	x.report.Measures, x.report.Dropped = x.meter.names, x.shelf.takeDropped()
	for _, part := range x.start {
		x.report.StateBytes += int64(len(part))
	}
	return x.report, nil
}

// moment is a state that trials can begin in.
type moment struct {
	frame   int // that follows it
	parts   [][]byte
	signals []byte // of the frame before
}

// keep returns the live state, which it puts on the shelf.
func (x *Explorer) keep(name Snapshot, frame int) (moment, error) {
	parts, err := x.liveParts()
	if err != nil {
		return moment{}, err
	}
	return momentOf(frame, x.shelf.put(name, append(slices.Clip(parts), x.state.names.saveSignals()))), nil
}

func momentOf(frame int, kept [][]byte) moment {
	return moment{frame, kept[:len(kept)-1], kept[len(kept)-1]}
}

func (x *Explorer) playGroup(index int, g *Group) (err error) {
	played, from, legs := &x.report.Groups[index], moment{parts: x.start}, g.Legs
	if g.From != Start {
		kept, found := x.shelf.get(g.From)
		if played.Missed = !found; played.Missed {
			for _, leg := range legs {
				x.shelf.dropped = append(x.shelf.dropped, leg.Keep)
			}
			return nil
		}
		from = momentOf(g.Frame, kept)
	}
	played.Trials = make([]Trial, len(g.Trials))
	end := 0
	for i, inputs := range g.Trials {
		t, begin := &played.Trials[i], from
		x.position.Tick = int64(index * (MaxTrials + 1))
		if t.Restore, err = x.restore(from); err != nil {
			return err
		}
		if len(legs) > 0 {
			t.Restore, played.Travelled = nil, true // the load was of another state
			if begin, err = x.travel(from.frame, legs); err != nil {
				return err
			}
			if played.Checksum, err = x.engine.Checksum(); err != nil {
				return err
			}
		}
		if x.engine.HasBytes() {
			from, legs = begin, nil
		}
		if i == 0 {
			x.state.names.loadSignals(begin.signals)
			if err := x.read(begin.parts); err != nil {
				return err
			}
			played.Words = x.state.words()
		}
		x.position.Tick += int64(i + 1)
		if err := x.playTrial(g, begin.frame, inputs, t); err != nil {
			return err
		}
		switch end = begin.frame + len(t.Passes); {
		case len(g.Trials) == 1 || len(t.Looks) == 0 || t.Cut || played.Trials[0].Cut:
		case i == 0:
			x.state.remember()
		default:
			t.Found = x.state.sinceRemembered(t.Found, len(t.Looks)-1)
		}
	}
	if g.KeepEnd != Start {
		_, err = x.keep(g.KeepEnd, end)
	}
	return err
}

// restore loads a moment, and returns what that cost.
func (x *Explorer) restore(m moment) ([]float32, error) {
	if err := x.engine.Place(m.frame, m.parts); err != nil {
		return nil, err
	}
	t, err := x.engine.Branch(&plan.Plan{Restore: m.frame, ConfirmFrom: m.frame, ConfirmTo: m.frame}, x.state.signal)
	if err != nil {
		return nil, err
	}
	return x.meter.restore(t), nil
}

// travel plays legs from a frame, and keeps the end of each. It returns the last one's.
func (x *Explorer) travel(frame int, legs []Leg) (end moment, err error) {
	for _, leg := range legs {
		last := len(leg.Inputs) - x.width
		for _, inputs := range [][]byte{leg.Inputs[:last], leg.Inputs[last:]} {
			x.state.forgetSignals()
			if _, err := x.advance(frame, inputs, saveNone, nil); err != nil {
				return end, err
			}
			frame += len(inputs) / x.width
		}
		if end, err = x.keep(leg.Keep, frame); err != nil {
			return end, err
		}
	}
	return end, nil
}

func (x *Explorer) playTrial(g *Group, frame int, inputs []byte, t *Trial) (err error) {
	saves, frames := saveLast, len(inputs)/x.width
	if g.SaveAll {
		saves = saveAll
	}
	t.Passes = make([]Pass, 0, frames)
	for from, to := 0, g.First; from < frames && !t.Cut; from, to = to, to+g.Stride {
		to = min(to, frames)
		x.meter.reset()
		x.state.forgetSignals()
		if t.Passes, err = x.advance(frame+from, inputs[from*x.width:to*x.width], saves, t.Passes); err != nil {
			return err
		}
		if err := x.look(t, to == frames); err != nil {
			return err
		}
	}
	return nil
}

// look adds the live state to a trial.
func (x *Explorer) look(t *Trial, last bool) error {
	began, frames, ceiling := scheduler.Now(), len(t.Passes), x.batch.Ceiling
	t.Cut = ceiling > 0 && frames >= sustained && !slices.ContainsFunc(t.Passes[frames-sustained:], func(p Pass) bool { return p.Play < ceiling })
	l := Look{Frames: frames, Peak: slices.Clone(x.meter.peak), Least: slices.Clone(x.meter.least)}
	if !x.batch.Blind {
		parts, err := x.liveParts()
		if err == nil {
			err = x.read(parts)
		}
		if err != nil {
			return err
		}
		if l.Words = x.state.words(); last || x.state.small() {
			t.Found = x.state.sinceStart(t.Found, len(t.Looks))
		}
	}
	t.Looks = append(t.Looks, l)
	x.report.Looks++
	x.report.Looking += scheduler.Now() - began + int64(t.Passes[frames-1].Save)
	return nil
}

// sustained is how many passes in a row must be over the ceiling. Fewer are a spike, which
// the play must get past.
const sustained = 10

// saving is which of some frames are followed by a save.
type saving int

const (
	saveNone saving = iota
	saveLast
	saveAll
)

// advance plays inputs from a frame on, and appends their costs to passes.
func (x *Explorer) advance(frame int, inputs []byte, saves saving, passes []Pass) ([]Pass, error) {
	for p := &x.plan; len(inputs) > 0; {
		*p = plan.Plan{Restore: plan.NoRestore, Passes: p.Passes[:0], ConfirmFrom: frame}
		for ; len(p.Passes) < x.piece && len(inputs) > 0; frame, inputs = frame+1, inputs[x.width:] {
			save := saves == saveAll || saves == saveLast && len(inputs) == x.width
			p.Passes = append(p.Passes, plan.Pass{Frame: frame, Inputs: inputs[:x.width:x.width], New: true, Save: save})
		}
		p.ConfirmTo = frame
		t, err := x.engine.Branch(p, x.state.signal)
		if err != nil {
			return nil, err
		}
		passes = x.meter.passes(passes, t)
		for _, pass := range passes[len(passes)-len(p.Passes):] {
			x.report.Frames++
			x.report.Stepping += int64(pass.Play + pass.Once)
		}
	}
	return passes, nil
}

// liveParts is nil for a game of slots.
func (x *Explorer) liveParts() ([][]byte, error) {
	if !x.engine.HasBytes() {
		return nil, nil
	}
	return x.engine.LiveParts()
}

// read takes in the live state, whose parts are given.
func (x *Explorer) read(parts [][]byte) error {
	x.state.readParts(parts, x.engine.Remote())
	if !x.state.useDump {
		return nil
	}
	dump, err := x.engine.LiveDump()
	x.state.readDump(dump)
	return err
}

package verify

import (
	"bytes"

	"github.com/rbbench/rbbench/internal/plan"
)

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
			delete(l.kept, pass.Frame)
			if !bytes.Equal(pass.Inputs, inputs.Frame(pass.Frame)) {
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
	l.steps = l.steps[:0]
	if p.Restore != plan.NoRestore {
		l.live = l.saved[p.Restore%len(l.saved)]
		l.steps = append(l.steps, step{p.Restore - 1, true, l.mustMatch(p.Restore - 1)})
	}
	for _, pass := range p.Passes {
		l.live = l.live && bytes.Equal(pass.Inputs, l.final(pass.Frame))
		if pass.Save {
			l.saved[(pass.Frame+1)%len(l.saved)] = l.live
		}
		l.steps = append(l.steps, step{pass.Frame, false, l.mustMatch(pass.Frame)})
	}
	return l.steps
}

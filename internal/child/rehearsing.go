package child

import (
	"context"
	"strings"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/plan"
)

// rehearsal is a plan that the parent made up after seeing the last one's
// checksums.
type rehearsal struct {
	Plan *plan.Plan `json:"plan"`
	// Compare asks what the plan does to the snapshot that it ends on. States
	// can be large, so the reply's Inspection holds only the difference: in
	// Parts the bytes that changed, and in Dump the value of Field before and
	// after, on a line each.
	Compare bool   `json:"compare,omitempty"`
	Field   string `json:"field,omitempty"`
}

// Difference is how a snapshot changed when it was made again.
type Difference struct {
	Bytes         int    // of gameplay state
	Before, After string // a field's values, or empty where the dump lacks it
}

// Rehearse runs a plan that is not among the game's own, untimed and on one
// thread, and returns the checksum after each pass.
func (p *Process) Rehearse(ctx context.Context, tick *plan.Plan) ([]uint64, error) {
	reply, err := p.Trace(ctx, Trace{Serial: true, Rehearsal: &rehearsal{Plan: tick}})
	if err != nil {
		return nil, err
	}
	return reply.Sums, nil
}

// Revise is Rehearse for a plan that goes back, and ends on a snapshot that
// the process already holds.
func (p *Process) Revise(ctx context.Context, tick *plan.Plan, field string) (sums []uint64, d Difference, err error) {
	reply, err := p.Trace(ctx, Trace{Serial: true, Rehearsal: &rehearsal{Plan: tick, Compare: true, Field: field}})
	if err != nil {
		return nil, d, err
	}
	for _, changed := range reply.Inspection.Parts {
		d.Bytes += len(changed)
	}
	d.Before, d.After, _ = strings.Cut(string(reply.Inspection.Dump), "\n")
	return reply.Sums, d, nil
}

func (s *session) rehearse(r *rehearsal, orderOf func(frame int) []order.Call, reply *Reply) (err error) {
	p := r.Plan
	end := p.Passes[len(p.Passes)-1].Frame + 1
	var before *engine.Inspection
	var last *engine.Probe
	if s.recorder.Position().Tick = int64(end - 1); r.Compare {
		s.recorder.Position().Tick, last = int64(end), &engine.Probe{Step: len(p.Passes), State: true}
		look := plan.Plan{Restore: end, Keep: true, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmFrom}
		if _, before, err = s.engine.Trace(&look, nil, &engine.Probe{State: true}, nil); err != nil {
			return err
		}
	}
	sums, after, err := s.engine.Trace(p, orderOf, last, nil)
	if err != nil {
		return err
	}
	if reply.Sums = sums[len(sums)-len(p.Passes):]; !r.Compare {
		return nil
	}
	reply.Inspection = &engine.Inspection{Dump: []byte(FieldOf(before.Dump, r.Field) + "\n" + FieldOf(after.Dump, r.Field))}
	for i, part := range after.Parts {
		if !s.engine.Layout().Parts[i].Cosmetic {
			reply.Inspection.Parts = append(reply.Inspection.Parts, changedBytes(before.Parts[i], part))
		}
	}
	return nil
}

// changedBytes returns the bytes of b that differ from a's, and those that only
// one of them has.
func changedBytes(a, b []byte) (changed []byte) {
	shared := min(len(a), len(b))
	for i := range shared {
		if a[i] != b[i] {
			changed = append(changed, b[i])
		}
	}
	return append(append(changed, a[shared:]...), b[shared:]...)
}

// FieldOf returns the value of the first field of a dump with a name, or "".
func FieldOf(dump []byte, name string) string {
	if name == "" {
		return ""
	}
	for n, value := range (ignore.Rules{}).Kept(dump) {
		if string(n) == name {
			return string(value)
		}
	}
	return ""
}

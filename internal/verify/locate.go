package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

// locate runs both sides again, and looks inside the frame.
func (v *verifier) locate(ctx context.Context, d *result.Desync, m *mismatch) error {
	frame, probe := m.frame, engine.Probe{Step: m.step, Marks: true, State: true}
	if d.AfterLoad {
		frame, probe.Step = m.frame-1, m.step-1
	}
	var expected, actual *engine.Inspection
	var crash error
	err := retry(func(int) (differ bool, err error) {
		if expected, err = v.inspect(ctx, v.straight, frame, engine.Probe{Marks: probe.Marks, State: true}); err == nil {
			actual, err = v.inspect(ctx, m.trial, m.tick, probe)
		}
		if process.Crashed(err) {
			// A game need not be able to save between its tasks.
			expected, probe.Marks, crash = nil, false, err
			return false, nil
		}
		return err == nil && expected.Checksum != actual.Checksum, err
	})
	if err != nil || expected == nil || expected.Checksum == actual.Checksum {
		d.Evidence += "; the two states could not be captured"
		if expected == nil && crash != nil {
			d.Evidence += ": " + crash.Error()
		}
		return err
	}
	v.Exhibit.Expected, v.Exhibit.Actual = expected, actual
	d.Parts = v.diffParts(expected.Parts, actual.Parts)
	fields := v.differingInDumps(expected.Dump, actual.Dump)
	if !d.AfterLoad && len(fields) > 1 {
		if err := v.markEarlier(ctx, fields, m); err != nil {
			return err
		}
	}
	d.Fields, d.MoreFields = rankFields(fields)
	if err := v.nameVariables(ctx, d, m); err != nil || d.AfterLoad {
		return err
	}
	post, found := firstDifferent(expected.Fenceposts, actual.Fenceposts)
	d.Fencepost = post.Name
	if !v.has("tasks") {
		return nil
	}
	if m.check == settings.CheckOrder {
		return v.findPair(ctx, d, m)
	}
	if task, differs := firstDifferent(expected.Tasks, actual.Tasks); differs {
		d.Task = v.Layout.Tasks[task.Task].Name
	} else if found && post.Task >= 0 {
		d.Task = v.Layout.Tasks[post.Task].Name
	}
	return nil
}

// markEarlier marks the fields that differed before the frame too. A dump may show state
// that the checksum leaves out, and the cause is then among those.
func (v *verifier) markEarlier(ctx context.Context, fields []result.FieldDiff, m *mismatch) error {
	var dumps [2][]byte
	for i, side := range []mismatch{{trial: v.straight, tick: m.frame}, *m} {
		t, tick, step := side.trial, side.tick, side.step-1
		switch {
		case step >= 0:
		case tick == 0:
			t.plans, step = editedPlans(t.plans, 0, func(plan.Plan) []plan.Plan { return []plan.Plan{{Restore: 0}} }), 0
		case tick == t.from:
			return nil // no step comes before a fresh process's first
		default:
			line := newLineage(t.plans, v.Inputs)
			for tick--; line.cursor.Tick <= tick; {
				step = len(line.next()) - 1
			}
		}
		seen, err := v.inspect(ctx, t, tick, engine.Probe{Step: step, State: true})
		if process.Crashed(err) {
			return nil
		} else if err != nil || seen == nil {
			return err
		}
		dumps[i] = seen.Dump
	}
	earlier := map[string]bool{}
	for _, f := range v.differingInDumps(dumps[0], dumps[1]) {
		earlier[f.Name] = true
	}
	for i, f := range fields {
		fields[i].Before = earlier[f.Name]
	}
	return nil
}

// editedPlans copies the plans before a tick, and ends with those that are made of the tick's own.
func editedPlans(plans *plan.List, tick int, replace func(plan.Plan) []plan.Plan) *plan.List {
	b, c := plan.NewBuilder(plans.Players, plans.InputSize), plans.Cursor()
	for c.Tick < tick {
		b.Add(c.Next())
	}
	var confirmed int
	for _, p := range replace(*c.Next()) {
		b.Add(&p)
		confirmed = p.ConfirmTo
	}
	return b.Finish(&plan.Plan{Restore: plan.NoRestore, ConfirmFrom: confirmed, ConfirmTo: confirmed})
}

// firstDifferent returns the first expected mark whose place the other pass has
// too, but not with that sum. Their order there does not count, as it may have
// run its tasks in another.
func firstDifferent(expected, actual []engine.Mark) (engine.Mark, bool) {
	places, left := map[engine.Mark]bool{}, map[engine.Mark]int{}
	for _, mark := range actual {
		left[mark]++
		places[engine.Mark{Task: mark.Task, Name: mark.Name}] = true
	}
	for _, mark := range expected {
		left[mark]--
		if left[mark] < 0 && places[engine.Mark{Task: mark.Task, Name: mark.Name}] {
			return mark, true
		}
	}
	return engine.Mark{}, false
}

// findPair narrows a bad order down to the two tasks that lack an edge.
func (v *verifier) findPair(ctx context.Context, d *result.Desync, m *mismatch) (err error) {
	early, late := order.Bisect(order.Declared(v.Layout), order.Shuffled(v.Layout, m.shuffle, m.frame), func(calls []order.Call) bool {
		seen, failed := v.inspect(ctx, m.trial, m.tick, engine.Probe{Order: slices.Clone(calls)})
		if !process.Crashed(failed) {
			err = cmp.Or(err, failed)
		}
		return failed != nil || seen.Checksum != v.Sums[m.frame]
	})
	switch {
	case err != nil || early == late:
	case early.Task == late.Task:
		d.Task, d.OtherTask = v.Layout.Tasks[early.Task].Name, v.Layout.Tasks[late.Task].Name
		d.Evidence = "the chunks of one task give another state in another order: each must keep to its own range"
	default:
		d.Task, d.OtherTask = v.Layout.Tasks[early.Task].Name, v.Layout.Tasks[late.Task].Name
	}
	return err
}

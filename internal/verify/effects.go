package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// effectsDepth gives every frame a predicted pass, a resimulated one and a confirmed one.
const effectsDepth = 2

// effectsMismatch is a pass, or a frame's confirmation, that asked for other effects.
type effectsMismatch struct {
	pass             string // which kind it was
	expected, actual []engine.AskedEffect
	// renumbered says that the names are right, and expected is an earlier pass's.
	renumbered bool
}

// asker is a frame's passes, or its confirmation.
type asker struct {
	frame      int
	confirming bool
}

// byAsker groups a tick's requests. Each group is sorted and has no repeats, since neither
// matters to what is heard.
func byAsker(asked []engine.AskedEffect) map[asker][]engine.AskedEffect {
	slices.SortFunc(asked, func(a, b engine.AskedEffect) int {
		return cmp.Or(strings.Compare(effectName(a), effectName(b)), cmp.Compare(a.ID, b.ID))
	})
	groups := map[asker][]engine.AskedEffect{}
	for _, e := range asked {
		key := asker{e.Frame, e.Confirming}
		if group := groups[key]; len(group) == 0 || group[len(group)-1] != e {
			groups[key] = append(group, e)
		}
	}
	return groups
}

func effectName(e engine.AskedEffect) string {
	if e.Stop {
		return "stop of " + e.Name
	}
	return e.Name
}

// compareEffects is compare for what the passes ask for. Names are compared with a straight
// run's, and IDs only among one process's passes, as they may be addresses.
func (v *verifier) compareEffects(ctx context.Context, t trial, frames int) (*mismatch, error) {
	if m, err := v.compareSteps(ctx, t, frames); m != nil || err != nil {
		return m, err
	}
	straight := map[asker][]engine.AskedEffect{}
	err := v.listen(ctx, v.straight, func(_ int, _ *plan.Plan, asked map[asker][]engine.AskedEffect) bool {
		for key, group := range asked {
			straight[key] = group
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	var m *mismatch
	first := map[asker][]engine.AskedEffect{} // of each frame's first pass
	err = v.listen(ctx, t, func(tick int, p *plan.Plan, asked map[asker][]engine.AskedEffect) bool {
		check := func(key asker, pass string, firstTime bool) {
			if firstTime {
				first[key] = asked[key]
			}
			sameName := func(a, b engine.AskedEffect) bool { return a.Name == b.Name && a.Stop == b.Stop }
			found := &effectsMismatch{pass: pass, expected: straight[key], actual: asked[key]}
			if slices.EqualFunc(found.expected, found.actual, sameName) {
				found.expected, found.renumbered = first[key], true
			}
			if m == nil && key.frame < frames && !slices.Equal(found.expected, found.actual) {
				m = &mismatch{trial: t, tick: tick, frame: key.frame, effects: found}
			}
		}
		for _, pass := range p.Passes {
			check(asker{frame: pass.Frame}, map[bool]string{true: "predicted pass", false: "resimulation"}[pass.New], pass.New)
		}
		for frame := p.ConfirmFrom; frame < p.ConfirmTo; frame++ {
			check(asker{frame, true}, "confirmation", true)
		}
		return m == nil
	})
	return m, err
}

// listen plays a trial, and hands each tick's requests to hear until that returns false.
func (v *verifier) listen(ctx context.Context, t trial, hear func(tick int, p *plan.Plan, asked map[asker][]engine.AskedEffect) bool) error {
	p, _, err := v.start(ctx, t)
	if err != nil {
		return err
	}
	defer p.Discard()
	for c := t.plans.Cursor(); c.Tick <= t.plans.Ticks; {
		request := t.trace(c.Tick+batch, nil)
		request.Watch = engine.Watch{Look: engine.LookNone, Effects: true}
		reply, err := p.Trace(ctx, request)
		if err != nil {
			return err
		}
		for _, asked := range reply.Asked {
			if tick := c.Tick; !hear(tick, c.Next(), byAsker(asked)) {
				return nil
			}
		}
	}
	return nil
}

func (e *effectsMismatch) explain(d *result.Desync) {
	d.Diagnosis, d.Effects = result.EffectsDiffer, e.table()
	const everyPass = "ask for an effect on every pass of its frame, whatever Confirmed and Resimulating say, and mark one that must wait as confirmed-only"
	switch {
	case e.renumbered:
		d.Evidence = "gives an effect another ID than its first pass did, so every rollback restarts it: draw IDs from saved state"
	case e.pass == "confirmation":
		d.Evidence = "asks for other effects than in a straight run: a confirmation task runs frames later, so it must read what that frame recorded, and not the live state"
	case len(e.actual) >= len(e.expected):
		d.Evidence = "asks for other effects than a straight run does, so a rollback starts or changes them: choose them by saved state alone"
	case e.pass == "resimulation":
		d.Evidence = "leaves out an effect, so a rollback cuts it off: " + everyPass
	default:
		d.Evidence = "leaves out an effect, which is lost whenever the prediction was right: " + everyPass
	}
	d.Evidence = fmt.Sprintf("the state is right, but the frame's %s %s", e.pass, d.Evidence)
}

// table has the IDs on both sides, for each name that differs.
func (e *effectsMismatch) table() (rows []result.FieldDiff) {
	ids := func(effects []engine.AskedEffect, name string) (list []string) {
		for _, effect := range effects {
			if effectName(effect) == name {
				list = append(list, strconv.FormatUint(effect.ID, 10))
			}
		}
		return list
	}
	shown := func(ids []string) string {
		if len(ids) == 0 {
			return absent
		}
		return cut("ID " + strings.Join(ids, ", "))
	}
	var names []string
	for _, effect := range slices.Concat(e.expected, e.actual) {
		names = append(names, effectName(effect))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		expected, actual := ids(e.expected, name), ids(e.actual, name)
		if len(rows) < maxFields && (len(expected) != len(actual) || e.renumbered && !slices.Equal(expected, actual)) {
			rows = append(rows, result.FieldDiff{Name: cut(name), Expected: shown(expected), Actual: shown(actual)})
		}
	}
	return rows
}

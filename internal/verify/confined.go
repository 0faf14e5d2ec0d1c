package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/verify/inert"
	"github.com/rbbench/rbbench/result"
)

// A difference is confined if it keeps to mostConfined bytes, which hold an engine's
// timers, and play changes confinedShare times as many others.
const mostConfined, confinedShare = 256, 8

// suggestTimers says so if two straight runs differ in only a few numbers, to the end of the
// match. They may be an engine's timers, or a score: only the game's author knows.
func (v *verifier) suggestTimers(ctx context.Context, d *result.Desync) error {
	frames := v.Plans.Ticks
	t := trial{plans: plan.Straight(v.Inputs, frames), look: engine.LookNone}
	var runs [2]*process.Session
	for i := range runs {
		p, _, err := v.start(ctx, t)
		if err != nil {
			return unlessCrash(err)
		}
		defer p.Discard()
		runs[i] = p
	}
	j, b := &inert.Judge{Parts: v.Layout.Parts, Rules: v.rules}, &inertBytes{given: v.game.Game.Ignore}
	for to := 0; to < frames; {
		to = min(to+1+frames/studiedPairs, frames)
		var saved [2][][]byte
		for i, p := range runs {
			reply, err := p.Trace(ctx, t.trace(to, &engine.Probe{State: true, NoDump: true}))
			if err != nil {
				return unlessCrash(err)
			}
			saved[i] = reply.Inspection.Parts
		}
		numbers, sameSize := j.Numbers(inert.Pair{A: j.StateOf(runs[0], saved[0]), B: j.StateOf(runs[1], saved[1])})
		if !sameSize || len(numbers) > mostConfined {
			return nil
		}
		b.Observe(saved[0], saved[1])
		b.Add(numbers)
		b.typesOf(v.settings, v.Layout.Parts, saved[0])
	}
	if differing, live := b.Counts(); differing > 0 && differing <= mostConfined && differing*confinedShare <= live {
		d.AlsoPossible = slices.Insert(d.AlsoPossible, 0, fmt.Sprintf(
			"harmless timers or statistics: the difference never spreads beyond %d bytes. If no player would see them, add --ignore '%s'", differing, strings.Join(b.rules(), ",")))
	}
	return nil
}

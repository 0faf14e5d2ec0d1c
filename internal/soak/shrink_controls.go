package soak

import (
	"context"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

const (
	// Values are eased only in a match with at most mostEased inputs, as each takes
	// easingSteps tries. Those bring it within 1/64 of the way to the nearest that fails.
	mostEased, easingSteps = 8, 6
)

// restControls rests one control at a time: for the whole match, and then for shorter
// and shorter stretches. It goes backwards, as a hold that loses its end gains no press.
// What is left, it eases towards rest.
func (k *shrinker) restControls(ctx context.Context, layout *controls.Layout) {
	for size := k.best.frames; size > 0; size /= 2 {
		for _, f := range layout.Fields {
			for player := range k.best.inputs.Players {
				for from := (k.best.frames - 1) / size * size; from >= 0 && ctx.Err() == nil; from -= size {
					k.trySetting(ctx, f, f.Rest(), player, from, from+size)
				}
			}
		}
	}
	if k.best.active() > mostEased {
		return
	}
	for _, f := range layout.Fields {
		for frame := 0; frame < k.best.frames && (f.Kind == game.Axis || f.Kind == game.Range); frame++ {
			for player := range k.best.inputs.Players {
				k.ease(ctx, f, player, frame)
			}
		}
	}
}

// ease looks for the value nearest to rest that still fails.
func (k *shrinker) ease(ctx context.Context, f controls.Field, player, frame int) {
	passes := f.Rest()
	for step := 0; step < easingSteps && frame < k.best.frames; step++ {
		halfway := passes/2 + f.Get(k.best.inputs.Player(frame, player))/2
		if !k.trySetting(ctx, f, halfway, player, frame, frame+1) {
			passes = halfway
		}
	}
}

// trySetting tries the best match with one value for a player's control from up to to.
func (k *shrinker) trySetting(ctx context.Context, f controls.Field, value float64, player, from, to int) bool {
	to = min(to, k.best.frames)
	for from < to && f.Get(k.best.inputs.Player(from, player)) == value {
		from++
	}
	if from >= to {
		return false // without the cost of a copy
	}
	m := k.best.upTo(k.best.frames)
	for frame := from; frame < to; frame++ {
		f.Set(m.inputs.Player(frame, player), value)
	}
	return k.try(ctx, m)
}

// letGo returns a copy without the rest of each hold that begins from up to to, so that taking
// those frames out makes no new press at the seam.
func (m match) letGo(layout *controls.Layout, from, to int) match {
	out := m.upTo(m.frames)
	for _, f := range layout.Fields {
		for player := range m.inputs.Players {
			held := f.Get(m.inputs.Player(to-1, player))
			if from > 0 && f.Get(m.inputs.Player(from-1, player)) == held {
				continue
			}
			for frame := to; frame < m.frames && f.Get(m.inputs.Player(frame, player)) == held; frame++ {
				f.Set(out.inputs.Player(frame, player), f.Rest())
			}
		}
	}
	return out
}

package soak

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/result"
)

// shrinker looks for a smaller match that still fails.
type shrinker struct {
	// fails reports whether a match shows the failure, and how many of its
	// frames that should take.
	fails func(context.Context, match) (needed int, failed bool)
	// keepPace forbids taking frames out of the middle.
	keepPace bool

	best  match
	tried map[uint64]bool
}

// shrink cuts the end off m, then takes out stretches of frames, and then rests single controls.
// Each makes room for the other, so they take turns until nothing more goes or ctx ends.
func (k *shrinker) shrink(ctx context.Context, m match, needed int) match {
	k.best, k.tried = m, map[uint64]bool{xxh3.Hash(m.bytes()): true}
	k.try(ctx, m.upTo(needed))
	k.rest(ctx, 0, k.best.frames)
	names := m.inputs.Names()
	for before := (result.MatchSize{}); before != size(k.best); {
		before = size(k.best)
		k.cutStretches(ctx, names)
		if names != nil {
			k.restControls(ctx, names)
		}
	}
	return k.best
}

// cutStretches takes out stretches of frames, longest first, or else rests the players in them.
func (k *shrinker) cutStretches(ctx context.Context, names *controls.Layout) {
	for size := (k.best.frames + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < k.best.frames && ctx.Err() == nil; {
			to := min(from+size, k.best.frames)
			if k.keepPace || !k.cut(ctx, names, from, to) {
				k.rest(ctx, from, to)
				from = to
			}
		}
	}
}

// cut tries the best match without some frames, and then also without the holds that begin in them.
func (k *shrinker) cut(ctx context.Context, names *controls.Layout, from, to int) bool {
	return k.try(ctx, k.best.without(from, to)) || names != nil && k.try(ctx, k.best.letGo(names, from, to).without(from, to))
}

func (k *shrinker) rest(ctx context.Context, from, to int) {
	for player := everyone; player < k.best.inputs.Players; player++ {
		k.try(ctx, k.best.resting(player, from, min(to, k.best.frames)))
	}
}

// try makes m the best if it fails.
func (k *shrinker) try(ctx context.Context, m match) bool {
	id := xxh3.Hash(m.bytes())
	if m.frames == 0 || k.tried[id] || ctx.Err() != nil {
		return false
	}
	k.tried[id] = true
	needed, failed := k.fails(ctx, m)
	if failed {
		k.best = m
		k.try(ctx, m.upTo(needed))
	}
	return failed
}

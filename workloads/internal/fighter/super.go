package fighter

import "github.com/rbbench/rbbench/game"

const (
	stormCooldown = 10 * 60
	stormRadius   = 5 * one / 2
)

// stormOrder is all that a storm depends on.
type stormOrder struct {
	dice  dice
	owner int32
	bows  vec
	aim   fix // along the stage
}

// spawnStorm is the super: it plans and spawns a whole volley in one frame, in
// one task. That is a natural way to write it and costs one slow frame offline.
// Under rollback, every tick that resimulates the frame pays again.
func (w *world) spawnStorm(f *game.Frame) {
	w.unaimed = 0
	for p := range players {
		me := &w.duel.fighters[p]
		if !me.releases(storm) {
			continue
		}
		o := stormOrder{
			dice: dice(hash(w.duel.inputs[0].luck, w.duel.inputs[1].luck) ^ w.seed), owner: int32(p),
			bows: vec{x: me.pos.x - 4*one*me.facing, y: 3 * one}, aim: w.duel.fighters[1-p].pos.x,
		}
		if !w.recreateVolley(o) {
			d := o.dice
			zone := f.Zone("storm.scatter")
			w.scatterTargets(o.aim, &d)
			zone.End()
			w.nockArrows(o, &d)
			if w.parallelAim {
				w.unaimed = len(w.arrows)
			} else {
				zone = f.Zone("storm.aim")
				w.aimArrows(0, len(w.arrows))
				zone.End()
			}
		}
		w.listLiveArrows()
	}
}

// nockArrows gives each target an arrow and a time of flight.
func (w *world) nockArrows(o stormOrder, d *dice) {
	for i := range w.targets.spots {
		from := o.bows.add(d.within(vec{one, half, stageHalfDepth}))
		w.arrows[i] = arrow{pos: from, owner: o.owner, state: flying, life: 45 + int32(d.below(40))}
	}
}

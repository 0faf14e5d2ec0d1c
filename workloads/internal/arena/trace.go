package arena

// ray is a bullet's path, or one frame of a bolt's.
type ray struct {
	from, direction vec // direction has length 1
	reach, damage   float32
	shooter         int32
	bolt            int32 // which of the shooter's, or none
}

const none = -1

// hit is the first thing that a ray met, as it was at the request's moment.
type hit struct {
	actor    int32 // or none
	life     life
	limb     int32 // or none, of a barrier
	distance float32
	guard    float32
}

// trace casts a ray through the rewound world. Shots pass through their own
// player and that player's barrier.
func (w *world) trace(r *ray) hit {
	first, n := hit{actor: none, limb: none, distance: r.reach}, int32(len(w.players))
	for i := range n {
		shown := w.actors[i].shown
		if shown == absent || i == r.shooter || !r.passesNear(w.targets[i][pelvisJoint], hullRadius) {
			continue
		}
		for j, l := range limbs {
			if d := r.toCapsule(w.targets[i][l.from], w.targets[i][l.to], l.radius); d < first.distance {
				first = hit{i, shown, int32(j), d, w.players[i].guard}
			}
		}
	}
	for i := range n {
		if shown := w.actors[n+i].shown; shown != absent && i != r.shooter {
			if d := r.toBox(&w.players[i].barrier.box); d < first.distance {
				first = hit{n + i, shown, none, d, 0}
			}
		}
	}
	return first
}

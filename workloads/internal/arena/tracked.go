package arena

// The registered types. To have a shot judged against something more, write a
// blend for its type and register it here. Recording, rewinding, disabling and
// the snapshot follow.

// register says what is kept of a player and of their barrier.
func (w *world) register(i int) {
	p, body := &w.players[i], &w.actors[i]
	if w.proxies {
		w.targets[i] = trackProxy(body, &w.colliders[i])
	} else {
		w.targets[i] = trackWhole(body, &p.pose, &w.colliders[i])
	}
	// These are light already, so they are rewound where they stand.
	register(body, &p.guard, &p.guard, blendNumber)
	register(&w.actors[len(w.players)+i], &p.barrier.box, &p.barrier.box, blendBox)
}

func blendNumber(dst, from, to *float32, t float32) { *dst = lerp(*from, *to, t) }

func blendBox(dst, from, to *box, t float32) {
	dst.low, dst.high = from.low.lerp(to.low, t), from.high.lerp(to.high, t)
}

func blendHull(dst, from, to *hull, t float32) {
	for i := range dst {
		dst[i] = from[i].lerp(to[i], t)
	}
}

func blendPose(dst, from, to *pose, t float32) {
	for i := range dst {
		dst[i] = transform{from[i].at.lerp(to[i].at, t), from[i].turn.lerp(to[i].turn, t)}
	}
}

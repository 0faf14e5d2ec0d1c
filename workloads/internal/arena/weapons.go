package arena

import "github.com/rbbench/rbbench/game"

const (
	bulletReach = 100 // metres
	pellets     = 8   // in a shell
	boltSpeed   = 30  // metres a second
	boltFrames  = rate
	burstGap    = 2 // frames between the rounds of a burst
	maxBolts    = boltFrames / burstGap
)

type weapons struct {
	ready          int32 // the frame from which the player may fire again
	bullets, burst int32 // the rounds to come, of the rifle and of the plasma gun
	fired          uint32
	bolts          [maxBolts]bolt
}

// bolt is a projectile. It flies through the world as its shooter sees it, so it
// makes a request in every frame, at the offset that it was fired with.
type bolt struct {
	at, direction vec
	left          int32 // frames of flight
	offset        int32 // in frames
}

// shoot turns the inputs, and the bolts in flight, into this frame's requests.
func (w *world) shoot(f *game.Frame) {
	w.queue.clear()
	for i := range w.players {
		w.drift(f.Number(), i)
		if w.players[i].life != absent {
			w.chooseTarget(f, i)
			w.fire(f, i)
		}
		w.flyBolts(f.Number(), i)
	}
}

func (w *world) chooseTarget(f *game.Frame, i int) {
	p, n := &w.players[i], len(w.players)
	if w.players[p.client.target].life == absent || p.pressed(f.Pad(i), game.Z) {
		p.client.target = int32((i + 1 + int(w.random(targeting, f.Number(), i)*float32(n-1))) % n)
	}
}

func (w *world) fire(f *game.Frame, i int) {
	frame, pad, p := f.Number(), f.Pad(i), &w.players[i]
	guns, view := &p.weapons, p.client.view(frame)
	if p.pressed(pad, game.A) {
		guns.bullets = 3
	}
	if p.pressed(pad, game.X) {
		guns.burst = 6
	}
	if frame < int(guns.ready) {
		return
	}
	// The client aims at its target as it draws it, and the C-stick adds to that.
	muzzle := p.pose[right+wrist].at
	nudge := p.pose[pelvis].turn.rotate(vec{x: float32(pad.CStickX), y: float32(pad.CStickY)}.scale(1.0 / 127))
	aim := w.players[p.client.target].client.seenAt(view).add(nudge).sub(muzzle).unit()
	round := func(pellet int, spread, damage float32) ray {
		p.score.shots++
		direction := aim.add(w.scatter(spreading, frame, i*pellets+pellet).scale(spread)).unit()
		return ray{muzzle, direction, bulletReach, damage, int32(i), none}
	}
	switch {
	case p.pressed(pad, game.B):
		var shell [pellets]ray
		for pellet := range shell {
			shell[pellet] = round(pellet, 0.05, 6)
		}
		w.enqueue(frame, view, shell[:]...)
	case guns.bullets > 0:
		guns.bullets--
		w.enqueue(frame, view, round(0, 0.006, 9))
	case guns.burst > 0:
		guns.burst--
		guns.bolts[guns.fired%maxBolts] = bolt{muzzle, round(0, 0.02, 0).direction, boltFrames, p.client.wholeFrames()}
		guns.fired++
	default:
		return
	}
	guns.ready = int32(frame + burstGap)
}

func (w *world) flyBolts(frame, i int) {
	const step, damage = boltSpeed * timeStep, 12
	bolts := &w.players[i].weapons.bolts
	for j := range bolts {
		if b := &bolts[j]; b.left > 0 {
			w.enqueue(frame, momentOf(frame-int(b.offset)), ray{b.at, b.direction, step, damage, int32(i), int32(j)})
			b.at, b.left = b.at.add(b.direction.scale(step)), b.left-1
			if b.at.y < 0 {
				b.left = 0
			}
		}
	}
}

package arena

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

const (
	runSpeed      = 6 // metres a second
	jumpSpeed     = 5
	gravity       = 14
	fullHealth    = 100
	respawnFrames = rate
	barrierFrames = 2 * rate
)

// barrier is cover that a player raises out of the floor for a while.
type barrier struct {
	life   life
	raised uint32 // how many so far
	until  int32  // the frame on which it goes
	box    box
}

func (w *world) move(f *game.Frame) {
	frame := f.Number()
	for i := range w.players {
		p, pad := &w.players[i], f.Pad(i)
		if p.life == absent && frame >= int(p.spawnAt) {
			w.spawn(frame, i)
		}
		if p.life != absent {
			w.run(frame, p, pad)
			if p.pressed(pad, game.R) {
				p.raiseBarrier(frame)
			}
		}
		if b := &p.barrier; frame >= int(b.until) {
			b.life = absent
		} else {
			b.box.high.y = ease(b.box.high.y, 2, 0.3)
		}
		p.client.held = uint32(pad.Buttons)
	}
	fencepost(f, "moved", w.players)
}

func (w *world) spawn(frame, i int) {
	p := &w.players[i]
	p.spawns++
	p.life, p.health, p.guard, p.crouch = life(p.spawns), fullHealth, 0, 0
	p.at, p.velocity = w.scatter(spawning, frame, i).scale(w.size), vec{}
	p.at.y = 0
}

// run faces a player to their target, and moves them by the stick from there.
func (w *world) run(frame int, p *player, pad game.Pad) {
	to := w.players[p.client.target].client.seenAt(p.client.view(frame)).sub(p.at)
	p.heading = float32(math.Atan2(float64(to.x), float64(to.z)))
	p.guard, p.crouch = ease(p.guard, holds(pad, game.L), 0.4), ease(p.crouch, holds(pad, game.Down), 0.4)

	stick := vec{x: float32(pad.StickX), z: float32(pad.StickY)}
	wish := about(vec{y: 1}, p.heading).rotate(stick).scale(runSpeed * (1 - p.crouch/2) / max(127, stick.length()))
	v := &p.velocity
	v.x, v.y, v.z = ease(v.x, wish.x, 0.3), v.y-gravity*timeStep, ease(v.z, wish.z, 0.3)
	if p.at.y == 0 && p.pressed(pad, game.Y) {
		v.y = jumpSpeed
	}
	at := p.at.add(v.scale(timeStep))
	if at.y <= 0 {
		at.y, v.y = 0, 0
	}
	p.at = vec{clamp(at.x, -w.size, w.size), at.y, clamp(at.z, -w.size, w.size)}
	p.stride += 2 * p.groundSpeed() * timeStep
	if p.stride > 2*math.Pi {
		p.stride -= 2 * math.Pi
	}
}

func (p *player) groundSpeed() float32 { return vec{x: p.velocity.x, z: p.velocity.z}.length() }

// raiseBarrier puts one across the player's way, in place of their last.
func (p *player) raiseBarrier(frame int) {
	ahead := about(vec{y: 1}, p.heading).rotate(vec{z: 1.5})
	middle, half := vec{x: p.at.x + ahead.x, z: p.at.z + ahead.z}, vec{x: 0.8, z: 0.1}
	if ahead.x*ahead.x > ahead.z*ahead.z {
		half.x, half.z = half.z, half.x
	}
	n := p.barrier.raised + 1
	p.barrier = barrier{life(n), n, int32(frame + barrierFrames), box{middle.sub(half), middle.add(half)}}
}

func (p *player) pressed(pad game.Pad, b game.Buttons) bool {
	return pad.Buttons&^game.Buttons(p.client.held)&b != 0
}

func holds(pad game.Pad, b game.Buttons) float32 {
	if pad.Buttons&b != 0 {
		return 1
	}
	return 0
}

package physics

import (
	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	playerDensity = 4
	thrust        = 25  // m/s² at full stick
	spin          = 30  // rad/s² at full C-stick
	jumpSpeed     = 6   // m/s
	blastSpeed    = 5   // m/s, at the centre
	blastRadius   = 3.5 // m, doubled by a full trigger
)

type player struct {
	body *box2d.B2Body
	held game.Buttons
}

func (a *arena) control(p *player, pad game.Pad) {
	pressed := pad.Buttons &^ p.held
	p.held = pad.Buttons
	axis := func(stick int8, less, more game.Buttons) float64 {
		value := float64(stick) / 127
		if pad.Buttons&less != 0 {
			value--
		}
		if pad.Buttons&more != 0 {
			value++
		}
		return max(-1, min(value, 1))
	}
	body := p.body
	push := vec(axis(pad.StickX, game.Left, game.Right), axis(pad.StickY, game.Down, game.Up))
	body.ApplyForceToCenter(box2d.B2Vec2MulScalar(thrust*body.GetMass(), push), true)
	body.ApplyTorque(-spin*body.GetInertia()*axis(pad.CStickX, game.L, game.R), true)
	body.SetGravityScale(1 - float64(pad.CStickY)/256)

	if pressed&(game.X|game.Y) != 0 {
		body.ApplyLinearImpulseToCenter(vec(0, jumpSpeed*body.GetMass()), true)
	}
	radius := blastRadius * (1 + float64(pad.Trigger)/255)
	if pressed&game.A != 0 {
		a.blast(body.GetPosition(), radius, blastSpeed)
	}
	if pressed&(game.B|game.Z) != 0 {
		a.blast(body.GetPosition(), radius, -blastSpeed)
	}
}

// blast throws loose bodies away from centre, or towards it at a negative speed.
func (a *arena) blast(centre box2d.B2Vec2, radius, speed float64) {
	for _, l := range a.loose {
		away := box2d.B2Vec2Sub(l.body.M_sweep.C, centre)
		if distance := away.Normalize(); distance < radius {
			l.body.ApplyLinearImpulseToCenter(box2d.B2Vec2MulScalar(speed*(1-distance/radius)*l.body.M_mass, away), true)
		}
	}
}

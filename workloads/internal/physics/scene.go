package physics

import (
	"math"
	"math/rand/v2"

	"github.com/ByteArena/box2d"
)

const (
	pitch         = 1.02 // metres between neighbours at the start
	wall          = 2.0  // half the thickness of a wall
	shelfRows     = 3
	recyclePeriod = 20 // frames
)

// looseBody is a body that the players push about.
type looseBody struct {
	body *box2d.B2Body
	drop box2d.B2Vec2 // above the place where it began
}

func vec(x, y float64) box2d.B2Vec2 { return box2d.B2Vec2{X: x, Y: y} }

// newArena builds a closed room with a pile on the floor and two shelves of
// boxes, which fall asleep until something reaches them. The seed only moves
// bodies, so snapshots fit any arena with as many bodies.
func newArena(seed uint64, count int) *arena {
	a := &arena{world: box2d.MakeB2World(vec(0, -10))}
	random := rand.New(rand.NewPCG(seed, 0))
	jitter := func() float64 { return (random.Float64() - 0.5) * (pitch - 1) }

	shelved := count / 10 // on each shelf
	piled := count - 2*shelved
	shelfColumns := (shelved + shelfRows - 1) / shelfRows
	columns := max(int(math.Sqrt(4*float64(piled))), 2*shelfColumns+8)
	width := float64(columns) * pitch
	pileTop := float64((piled+columns-1)/columns) * pitch
	shelfTop := pileTop + 5
	height := shelfTop + shelfRows + 5

	a.addWall(vec(width/2, -wall), width/2+2*wall, wall)
	a.addWall(vec(width/2, height+wall), width/2+2*wall, wall)
	a.addWall(vec(-wall, height/2), wall, height/2)
	a.addWall(vec(width+wall, height/2), wall, height/2)

	for i := range piled {
		at := vec((float64(i%columns)+0.5)*pitch, (float64(i/columns)+0.5)*pitch)
		a.addLoose(pileShape(i), at, jitter(), pileTop+3)
	}
	shelfWidth := float64(shelfColumns)*pitch + 0.5
	for _, left := range []float64{0, width - shelfWidth} {
		a.addWall(vec(left+shelfWidth/2, shelfTop-0.25), shelfWidth/2, 0.25)
		for i := range shelved {
			at := vec(left+0.25+(float64(i%shelfColumns)+0.5)*pitch, shelfTop+(float64(i/shelfColumns)+0.5)*pitch)
			a.addLoose(box(0.45, 0.5), at, jitter(), height-2)
		}
	}
	for i := range a.players {
		body := a.add(box2d.B2BodyType.B2_dynamicBody, circle(1), vec(width/2+4*float64(i)-2, pileTop+1.5), playerDensity)
		body.SetBullet(true)
		body.SetSleepingAllowed(false)
		body.SetLinearDamping(0.5)
		body.SetAngularDamping(1)
		a.players[i].body = body
	}
	return a
}

func pileShape(i int) box2d.B2ShapeInterface {
	switch i % 7 {
	case 0, 3, 5:
		return circle(0.5)
	case 1:
		shape := box2d.NewB2PolygonShape()
		shape.Set([]box2d.B2Vec2{vec(-0.5, -0.5), vec(0.5, -0.5), vec(0.25, 0.5), vec(-0.25, 0.5)}, 4)
		return shape
	}
	return box(0.5, 0.5)
}

func box(halfWidth, halfHeight float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2PolygonShape()
	shape.SetAsBox(halfWidth, halfHeight)
	return shape
}

func circle(radius float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2CircleShape()
	shape.M_radius = radius
	return shape
}

func (a *arena) addWall(centre box2d.B2Vec2, halfWidth, halfHeight float64) {
	a.add(box2d.B2BodyType.B2_staticBody, box(halfWidth, halfHeight), centre, 0)
}

func (a *arena) addLoose(shape box2d.B2ShapeInterface, at box2d.B2Vec2, jitter, dropHeight float64) {
	body := a.add(box2d.B2BodyType.B2_dynamicBody, shape, vec(at.X+jitter, at.Y), 1)
	a.loose = append(a.loose, looseBody{body, vec(at.X, dropHeight)})
}

func (a *arena) add(bodyType uint8, shape box2d.B2ShapeInterface, at box2d.B2Vec2, density float64) *box2d.B2Body {
	def := box2d.MakeB2BodyDef()
	def.Type, def.Position, def.UserData = bodyType, at, len(a.bodies)
	body := a.world.CreateBody(&def)
	fixture := box2d.MakeB2FixtureDef()
	fixture.Shape, fixture.Density, fixture.Friction = shape, density, 0.4
	body.CreateFixtureFromDef(&fixture)
	a.bodies = append(a.bodies, body)
	return body
}

// recycle drops each body in turn from above its first place. That refills the
// shelves and keeps the load steady, however long or idle the match.
func (a *arena) recycle(frame int) {
	if frame%recyclePeriod != recyclePeriod-1 {
		return
	}
	const stride = 7919 // a prime above any count, so every body has its turn
	turn := frame / recyclePeriod % len(a.loose)
	l := a.loose[turn*stride%len(a.loose)]
	l.body.SetTransform(l.drop, 0)
	l.body.SetLinearVelocity(vec(0, -1))
	l.body.SetAngularVelocity(0)
	l.body.SetAwake(true)
}

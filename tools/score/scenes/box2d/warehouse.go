package main

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	players   = 2
	side      = 64 // metres
	frameTime = 1.0 / 60
	// A moving body is saved as its place, angle, velocity and spin.
	bodyBytes = 6 * 8
	// A tile is a metre wide.
	tilesOnFloor = side * side
)

// warehouse is what the scenes share: a floor with pillars, seen from above.
//
// Box2D cannot save its contacts, so no step may depend on the last one's: each
// begins with forgetContacts. Poses and velocities are then the whole state.
// Bodies are all added at the start.
type warehouse struct {
	world  box2d.B2World
	movers []*box2d.B2Body // the players come first
}

func vec(x, y float64) box2d.B2Vec2 { return box2d.MakeB2Vec2(x, y) }

func tileAt(at box2d.B2Vec2) int {
	index := func(v float64) int { return min(max(int(v), 0), side-1) }
	return index(at.Y)*side + index(at.X)
}

func towards(angle, length float64) box2d.B2Vec2 {
	sin, cos := math.Sincos(angle)
	return vec(length*cos, length*sin)
}

func newWarehouse() *warehouse {
	w := &warehouse{world: box2d.MakeB2World(vec(0, 0))}
	w.world.M_warmStarting, w.world.M_continuousPhysics = false, false
	w.world.SetAllowSleeping(false)
	for x := 4.0; x < side; x += 8 {
		for y := 4.0; y < side; y += 8 {
			w.addBody(box2d.B2BodyType.B2_staticBody, box(1, 0.6), vec(x, y))
		}
	}
	for p := range players {
		w.addMover(disc(0.6), vec(24+16*float64(p), 32))
	}
	return w
}

func box(halfWidth, halfHeight float64) box2d.B2ShapeInterface {
	shape := box2d.NewB2PolygonShape()
	shape.SetAsBox(halfWidth, halfHeight)
	return shape
}

func disc(radius float64) box2d.B2ShapeInterface {
	return &box2d.B2CircleShape{B2Shape: box2d.B2Shape{M_type: box2d.B2Shape_Type.E_circle, M_radius: radius}}
}

func (w *warehouse) addBody(kind uint8, shape box2d.B2ShapeInterface, at box2d.B2Vec2) *box2d.B2Body {
	def := box2d.MakeB2BodyDef()
	def.Type, def.Position, def.LinearDamping, def.AngularDamping = kind, at, 2, 2
	body := w.world.CreateBody(&def)
	body.CreateFixture(shape, 1)
	return body
}

func (w *warehouse) addMover(shape box2d.B2ShapeInterface, at box2d.B2Vec2) *box2d.B2Body {
	body := w.addBody(box2d.B2BodyType.B2_dynamicBody, shape, at)
	w.movers = append(w.movers, body)
	return body
}

func (w *warehouse) steerPlayers(f *game.Frame) {
	for p, body := range w.movers[:players] {
		pad := f.Pad(p)
		body.ApplyForceToCenter(vec(float64(pad.StickX)/8, float64(pad.StickY)/8), true)
	}
}

// forgetContacts has the next step find every contact anew. It finds them in
// the order of their fixtures, whatever shape the tree has grown into.
func (w *warehouse) forgetContacts() {
	contacts := &w.world.M_contactManager
	for contacts.M_contactList != nil {
		contacts.Destroy(contacts.M_contactList)
	}
	for _, body := range w.movers {
		contacts.M_broadPhase.TouchProxy(body.M_fixtureList.M_proxies[0].ProxyId)
	}
	contacts.FindNewContacts()
}

func (w *warehouse) moveBodies(f *game.Frame) {
	defer f.Zone("moveBodies").End()
	const velocityIterations, positionIterations = 8, 3
	w.forgetContacts()
	w.world.Step(frameTime, velocityIterations, positionIterations)
}

func (w *warehouse) Save(dst []byte) []byte {
	for _, body := range w.movers {
		at, velocity := body.GetPosition(), body.GetLinearVelocity()
		for _, v := range [...]float64{at.X, at.Y, body.GetAngle(), velocity.X, velocity.Y, body.GetAngularVelocity()} {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
		}
	}
	return dst
}

// loadBodies restores what Save wrote, and then fills own from the rest of src.
func (w *warehouse) loadBodies(src, own []byte) error {
	if len(src) != len(w.movers)*bodyBytes+len(own) {
		return errors.New("the snapshot is of another scene")
	}
	next := func() float64 {
		v := math.Float64frombits(binary.LittleEndian.Uint64(src))
		src = src[8:]
		return v
	}
	for _, body := range w.movers {
		body.SetTransform(vec(next(), next()), next())
		body.SetLinearVelocity(vec(next(), next()))
		body.SetAngularVelocity(next())
	}
	copy(own, src)
	return nil
}

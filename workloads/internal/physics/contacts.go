package physics

import (
	"fmt"

	"github.com/ByteArena/box2d"
)

const (
	pointSize    = 16 + 2*8 + 4
	manifoldSize = 2*4 + 2*16 + box2d.B2_maxManifoldPoints*pointSize
	contactSize  = 4*4 + 8 + manifoldSize

	// A contact's kind is its number of polygons, which decides its Go type.
	contactKinds = 3
	// maxSpares stops the spares growing while one tick is looped.
	maxSpares = 256
)

// fields reaches a contact's data without its getters, which copy all of it.
func fields(contact box2d.B2ContactInterface) (c *box2d.B2Contact, kind int) {
	switch c := contact.(type) {
	case *box2d.B2CircleContact:
		return &c.B2Contact, 0
	case *box2d.B2PolygonAndCircleContact:
		return &c.B2Contact, 1
	case *box2d.B2PolygonContact:
		return &c.B2Contact, 2
	}
	panic(fmt.Sprintf("physics: the scene has no shapes that make a %T", contact))
}

func polygons(f *box2d.B2Fixture) int {
	if _, ok := f.M_shape.(*box2d.B2PolygonShape); ok {
		return 1
	}
	return 0
}

// saveContacts writes the world's list from its end, oldest contact first.
// Box2D puts each new contact at the head of that list and of both bodies'
// lists, so this one order gives all of them: the order the solver works in.
func (a *arena) saveContacts(r *record) {
	manager := &a.world.M_contactManager
	end := r.at + manager.M_contactCount*contactSize
	at := end
	for contact := manager.M_contactList; contact != nil; {
		c, _ := fields(contact)
		at -= contactSize
		r.at = at
		r.putInt(c.M_fixtureA.M_body.M_userData.(int))
		r.putInt(c.M_fixtureB.M_body.M_userData.(int))
		r.putUint(c.M_flags)
		r.putInt(c.M_toiCount)
		r.putFloat(c.M_toi)
		saveManifold(r, c.M_manifold)
		contact = c.M_next
	}
	r.at = end
}

func (a *arena) loadContacts(r *record, count int) {
	manager := &a.world.M_contactManager
	for contact := manager.M_contactList; contact != nil; {
		c, kind := fields(contact)
		a.spares[kind] = append(a.spares[kind], contact)
		contact = c.M_next
	}
	for _, b := range a.bodies {
		b.M_contactList = nil
	}
	manager.M_contactList, manager.M_contactCount = nil, count

	var head *box2d.B2Contact
	for range count {
		bodyA, bodyB := a.bodies[r.int()], a.bodies[r.int()]
		contact, c := a.contactBetween(bodyA.M_fixtureList, bodyB.M_fixtureList)
		c.M_flags, c.M_toiCount, c.M_toi = r.uint(), r.int(), r.float()
		loadManifold(r, c.M_manifold)

		c.M_prev, c.M_next = nil, manager.M_contactList
		if head != nil {
			head.M_prev = contact
		}
		manager.M_contactList, head = contact, c
		link(c.M_nodeA, contact, bodyA, bodyB)
		link(c.M_nodeB, contact, bodyB, bodyA)
	}
	for kind, spares := range a.spares {
		keep := min(len(spares), maxSpares)
		clear(spares[keep:])
		a.spares[kind] = spares[:keep]
	}
}

// contactBetween returns an unlinked contact, a spare one if it can.
func (a *arena) contactBetween(fixtureA, fixtureB *box2d.B2Fixture) (box2d.B2ContactInterface, *box2d.B2Contact) {
	var contact box2d.B2ContactInterface
	spares := &a.spares[polygons(fixtureA)+polygons(fixtureB)]
	if last := len(*spares) - 1; last >= 0 {
		contact, (*spares)[last] = (*spares)[last], nil
		*spares = (*spares)[:last]
	} else {
		// Only the factory fills the table that destroying a contact needs.
		library.Lock()
		contact = box2d.B2ContactFactory(fixtureA, 0, fixtureB, 0)
		library.Unlock()
	}
	c, _ := fields(contact)
	c.M_fixtureA, c.M_fixtureB = fixtureA, fixtureB
	c.ResetFriction()
	c.ResetRestitution()
	return contact, c
}

func link(edge *box2d.B2ContactEdge, contact box2d.B2ContactInterface, body, other *box2d.B2Body) {
	*edge = box2d.B2ContactEdge{Other: other, Contact: contact, Next: body.M_contactList}
	if edge.Next != nil {
		edge.Next.Prev = edge
	}
	body.M_contactList = edge
}

func saveManifold(r *record, m *box2d.B2Manifold) {
	r.putInt(int(m.Type))
	r.putInt(m.PointCount)
	r.putVec(m.LocalNormal)
	r.putVec(m.LocalPoint)
	for i := range m.Points {
		p := &m.Points[i]
		r.putVec(p.LocalPoint)
		r.putVec(vec(p.NormalImpulse, p.TangentImpulse))
		id := r.next(4)
		id[0], id[1], id[2], id[3] = p.Id.IndexA, p.Id.IndexB, p.Id.TypeA, p.Id.TypeB
	}
}

func loadManifold(r *record, m *box2d.B2Manifold) {
	m.Type, m.PointCount, m.LocalNormal, m.LocalPoint = uint8(r.int()), r.int(), r.vec(), r.vec()
	for i := range m.Points {
		p := &m.Points[i]
		p.LocalPoint, p.NormalImpulse, p.TangentImpulse = r.vec(), r.float(), r.float()
		id := r.next(4)
		p.Id = box2d.B2ContactID{IndexA: id[0], IndexB: id[1], TypeA: id[2], TypeB: id[3]}
	}
}

package fighter

import "encoding/binary"

// Per-object serialisation is where most engines start: every type lists its
// fields. It copes with pointers and padding, and pays for each field.

func each[T any, P object[T]](a *archive, items []T) {
	for i := range items {
		P(&items[i]).serialise(a)
	}
}

func field[T ~int32 | ~uint32](a *archive, v *T) {
	switch {
	case !a.loading:
		a.data = binary.NativeEndian.AppendUint32(a.data, uint32(*v))
	case len(a.data) < 4:
		a.misfit = true
	default:
		*v, a.data = T(binary.NativeEndian.Uint32(a.data)), a.data[4:]
	}
}

func fields[T ~int32 | ~uint32](a *archive, values ...*T) {
	for _, v := range values {
		field(a, v)
	}
}

func array[T ~int32 | ~uint32](a *archive, values []T) {
	for i := range values {
		field(a, &values[i])
	}
}

func vecs(a *archive, values ...*vec) {
	for _, v := range values {
		v.serialise(a)
	}
}

func (a *fix) serialise(to *archive)  { field(to, a) }
func (a *vec) serialise(to *archive)  { fields(to, &a.x, &a.y, &a.z) }
func (a *quat) serialise(to *archive) { fields(to, &a.x, &a.y, &a.z, &a.w) }

func (d *duel) serialise(a *archive) {
	d.match.serialise(a)
	each(a, d.inputs[:])
	each(a, d.fighters[:])
	each(a, d.poses[:])
	each(a, d.fireballs[:])
	array(a, d.wading[:])
	fields(a, &d.promoted.chime, &d.promoted.clock)
	d.promoted.chain.serialise(a)
}

func (m *match) serialise(a *archive) {
	field(a, &m.phase)
	fields(a, &m.clock, &m.round, &m.wins[0], &m.wins[1], &m.skyBusy)
}

func (c *controller) serialise(a *archive) {
	field(a, &c.held)
	field(a, &c.walk)
	field(a, &c.vertical)
	field(a, &c.wanted)
	field(a, &c.patience)
	field(a, &c.luck)
}

func (me *fighter) serialise(a *archive) {
	vecs(a, &me.pos, &me.vel)
	field(a, &me.facing)
	field(a, &me.action)
	field(a, &me.move)
	field(a, &me.signal)
	fields(a, &me.clock, &me.stun, &me.connected, &me.combo, &me.health, &me.meter)
}

func (p *pose) serialise(a *archive) {
	each(a, p.turns[:])
	field(a, &p.drop)
}

func (b *fireball) serialise(a *archive) {
	b.pos.serialise(a)
	field(a, &b.direction)
	fields(a, &b.owner, &b.life)
}

func (t *fiber) serialise(a *archive) {
	field(a, &t.next)
	for _, s := range [...]*stack{&t.values, &t.returns} {
		field(a, &s.n)
		array(a, s.items[:])
	}
}

func (a *arrow) serialise(to *archive) {
	vecs(to, &a.pos, &a.vel)
	field(to, &a.owner)
	field(to, &a.state)
	field(to, &a.life)
}

func (s *stone) serialise(a *archive)     { vecs(a, &s.pos, &s.vel) }
func (c *waterCell) serialise(a *archive) { fields(a, &c.height, &c.vel) }

func (c *cue) serialise(a *archive) {
	field(a, &c.kind)
	fields(a, &c.born, &c.count, &c.variant)
	c.at.serialise(a)
}

func (p *particle) serialise(a *archive) {
	vecs(a, &p.pos, &p.vel)
	field(a, &p.life)
}

func (b *blade) serialise(a *archive) {
	vecs(a, &b.root, &b.tip, &b.vel)
	field(a, &b.height)
}

func (s *spectator) serialise(a *archive) {
	s.pose.serialise(a)
	each(a, s.joints[:])
	vecs(a, &s.seat, &s.lantern, &s.lastLantern)
	field(a, &s.clock)
	field(a, &s.zeal)
}

func (s *scene) serialise(a *archive) {
	s.camera.pos.serialise(a)
	fields(a, &s.camera.shake, &s.excitement)
}

func (c *cloth) serialise(a *archive) {
	each(a, c.points[:])
	each(a, c.last[:])
}

func (c *chain) serialise(a *archive) {
	each(a, c.links[:])
	each(a, c.last[:])
}

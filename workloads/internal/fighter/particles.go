package fighter

import "github.com/rbbench/rbbench/game"

const (
	systemSize = 256 // the most particles in a system
	sparkSlots = 128 // bursts beyond them are dropped
)

type cueKind int32

const (
	gustOfPetals cueKind = iota
	impactSparks
	fireTrail
	dust
)

var looks = [...]struct {
	frames              int32
	speed, grip, weight fix
}{
	gustOfPetals: {600, mm, one / 9, gravity / 8},
	impactSparks: {45, 8 * cm, one / 24, gravity / 2},
	fireTrail:    {45, 2 * cm, one / 24, gravity / 2},
	dust:         {45, cm, one / 24, gravity / 2},
}

// cue is all that the game says of a particle system. It is plain data, and is
// what a snapshot knows the system by. A count of 0 marks a free slot.
type cue struct {
	kind                 cueKind
	born, count, variant int32
	at                   vec
}

type particle struct {
	pos, vel vec
	life     int32 // frames left
}

// trait is what never changes about a particle.
type trait struct {
	grip fix // how quickly it takes on the wind's velocity
	sink fix // how fast it falls through still air
}

// system is a cue come to life: an object on the heap, with a cost to build.
type system struct {
	cue   cue    // that it stands for
	built cue    // that it was built from, which differs after a loose match
	hash  uint32 // of built
	// launch and traits never change, so they are never saved.
	launch    [systemSize]particle
	traits    [systemSize]trait
	particles [systemSize]particle
	clock     int32 // the frame that the particles are about to enter
}

// particleSystems has a slot for each gust of petals, and then sparkSlots.
type particleSystems struct {
	cues  []cue
	slots []*system // nil where the cue is free
	gusts int

	pool, graveyard, recreatable, cached shelf
	built                                int // since it was last reported
}

func (w *world) initParticles() {
	p := &w.systems
	p.gusts = (w.petals + systemSize - 1) / systemSize
	p.cues, p.slots = make([]cue, p.gusts+sparkSlots), make([]*system, p.gusts+sparkSlots)
	w.initShelves()
	for i := range p.gusts { // at all ages, so that they do not end together
		p.cues[i] = w.gust(i, -i*int(looks[gustOfPetals].frames)/p.gusts)
	}
	w.restoreSystems()
}

func (w *world) gust(slot, frame int) cue {
	return cue{kind: gustOfPetals, born: int32(frame), count: int32(min(systemSize, w.petals-slot*systemSize)), variant: int32(slot)}
}

// build works out how each of a cue's particles sets off.
func (w *world) build(c cue) *system {
	s, look := w.allocate(), &looks[c.kind]
	s.built, s.hash = c, c.hash()
	d := dice(hash(w.seed, s.hash))
	w.systems.built++
	for i := range c.count {
		p := particle{pos: c.at, life: look.frames}
		if c.kind == gustOfPetals {
			p.pos = d.within(vec{skyHalfWidth, skyHeight / 2, skyHalfDepth}).add(vec{y: skyHeight / 2})
		} else {
			p.life -= int32(d.below(30))
		}
		p.vel = d.within(vec{one, one, one}).resized(d.between(look.speed/4, look.speed))
		grip := d.between(look.grip/2, look.grip*3/2)
		s.launch[i], s.traits[i] = p, trait{grip, look.weight.div(grip)}
	}
	s.restart()
	return s
}

func (s *system) restart() {
	copy(s.live(), s.launch[:])
	s.clock = max(s.built.born, 0)
}

func (s *system) live() []particle { return s.particles[:s.built.count] }

// advance moves a system through the wind and around the fighters, by any
// number of frames in one step.
func (w *world) advance(s *system, frames int32) {
	for i := range s.live() {
		p, t := &s.particles[i], s.traits[i]
		if p.life <= 0 {
			continue
		}
		p.life -= frames
		p.vel = p.vel.lerp(w.wind.at(p.pos).sub(vec{y: t.sink}), min(t.grip*fix(frames), one))
		p.pos = p.pos.add(p.vel.scale(fix(frames) * one))
		for b := range w.bodies {
			if out, touching := w.bodies[b].touch(p.pos, cm); touching {
				p.pos, p.vel = p.pos.add(out), p.vel.lerp(w.bodies[b].vel, half)
			}
		}
		if p.pos.y < 0 {
			p.pos.y, p.vel.y = 0, -p.vel.y/2
		}
		if p.pos.x > skyHalfWidth {
			p.pos.x -= 2 * skyHalfWidth
		}
	}
}

// ageSystems ends the systems whose time is up, and renews the gusts.
func (w *world) ageSystems(f *game.Frame) {
	p := &w.systems
	for slot, s := range p.slots {
		if s == nil || int(s.cue.ends()) > f.Number() {
			continue
		}
		w.retire(s)
		p.cues[slot], p.slots[slot] = (cue{}), nil
		if slot < p.gusts {
			w.spawn(f, slot, w.gust(slot, f.Number()))
		}
	}
	f.Observe("particle systems built", float64(p.built))
	p.built = 0
}

func (c *cue) ends() int32 { return c.born + looks[c.kind].frames }

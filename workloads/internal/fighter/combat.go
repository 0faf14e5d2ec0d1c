package fighter

import "github.com/rbbench/rbbench/game"

// hit is a blow that reached a fighter. Hits are all found before any is
// applied, so a trade hurts both players and neither has the advantage.
type hit struct {
	move      moveID
	at        vec
	direction fix   // 1 or -1, unscaled
	count     int32 // arrows arrive many to a frame
}

// hitList has room for a strike, every fireball, a volley of arrows and a chime.
type hitList struct {
	n     int
	items [maxFireballs + 3]hit
}

func (l *hitList) add(h hit) {
	l.items[l.n] = h
	l.n++
}

type impactKind int32

const (
	cleanHit impactKind = iota
	blockedHit
	fireballClash
	arrowInFloor
	chimeOnFloor
)

// impact is gameplay's notice to the rest of the frame that things collided.
type impact struct {
	kind     impactKind
	at       vec
	strength int32
}

// impactList drops what does not fit.
type impactList struct {
	n     int
	items [64]impact
}

func (l *impactList) all() []impact { return l.items[:l.n] }

func (l *impactList) add(i impact) {
	if l.n < len(l.items) {
		l.items[l.n] = i
		l.n++
	}
}

// findStrikes opens the frame's lists, and tests each active hit box against
// the opponent's hurt boxes.
func (w *world) findStrikes(*game.Frame) {
	w.hits[0].n, w.hits[1].n, w.impacts.n = 0, 0, 0
	for p := range players {
		me := &w.duel.fighters[p]
		m := &moves[me.move]
		if me.signal != hitBox || me.connected != 0 {
			continue
		}
		at := w.bodies[p].joints[m.bone]
		if _, touching := w.bodies[1-p].touch(at, m.radius); touching {
			w.hits[1-p].add(hit{me.move, at, me.facing, 1})
			me.connected = 1
		}
	}
}

func (w *world) applyHits(f *game.Frame) {
	if w.duel.match.phase != fighting {
		return
	}
	for p := range players {
		for _, h := range w.hits[p].items[:w.hits[p].n] {
			w.applyHit(&w.duel.fighters[1-p], &w.duel.fighters[p], h)
		}
	}
	fencepost(f, "hits applied", &w.duel.fighters)
	for p := range players {
		w.duel.fighters[p].charge(meterTrickle)
	}
	fencepost(f, "meters charged", &w.duel.fighters)
}

func (w *world) applyHit(attacker, victim *fighter, h hit) {
	if victim.move == storm && victim.clock <= moves[storm].startUp {
		return // a super cannot be interrupted
	}
	b := moves[h.move].blow
	damage, kind := b.damage*h.count, cleanHit
	if (victim.action == blocking || victim.action == blockStun) && !b.unblockable {
		damage, kind = damage/8, blockedHit
		victim.action, victim.stun = blockStun, b.stun*2/3
		victim.vel.x = b.push / 2 * h.direction
	} else {
		damage = damage * (10 - min(victim.combo, 5)) / 10 // long combos pay less
		victim.combo++
		victim.action, victim.stun = hitStun, b.stun
		victim.vel = vec{x: b.push * h.direction, y: max(b.lift, victim.vel.y)}
	}
	victim.move, victim.clock = noMove, 0
	victim.health = max(victim.health-damage, 0)
	victim.charge(damage / 2)
	if h.move != storm && h.move != fallingChime {
		attacker.charge(b.damage)
	}
	w.impacts.add(impact{kind, h.at, damage})
}

func (me *fighter) charge(amount int32) { me.meter = min(me.meter+amount, fullMeter) }

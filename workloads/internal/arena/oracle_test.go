package arena

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
)

// oracle judges rays by brute force. It keeps every player of every frame
// whole, rebuilds the past for each ray, and tries every shape. It shares only
// lerp and the tests of one shape with the server.
type oracle struct {
	past [][]player
	met  coverage
}

// coverage counts the cases that a comparison is only worth something with.
type coverage struct{ bodies, barriers, guarded, between, unborn, gone, replaced, clamped, shared int }

func (o *oracle) judge(r ray, at moment) hit {
	frame, t := int(at/256), float32(at%256)/256
	before, after, present := o.past[frame], o.past[min(frame+1, len(o.past)-1)], o.past[len(o.past)-1]
	best, n := hit{actor: none, limb: none, distance: r.reach}, len(before)
	for id := range 2 * n {
		i := id % n
		if i == int(r.shooter) {
			continue
		}
		a, b := &before[i], &after[i]
		if id >= n {
			if b.barrier.life != a.barrier.life {
				b = a
			}
			was := box{a.barrier.box.low.lerp(b.barrier.box.low, t), a.barrier.box.high.lerp(b.barrier.box.high, t)}
			if d := r.toBox(&was); a.barrier.life != 0 && d < best.distance {
				best = hit{int32(id), a.barrier.life, none, d, 0}
			}
			continue
		}
		if b.life != a.life {
			b = a
		}
		joint := func(j int) vec { return a.pose[hullBones[j]].at.lerp(b.pose[hullBones[j]].at, t) }
		for j, l := range limbs {
			if d := r.toCapsule(joint(l.from), joint(l.to), l.radius); a.life != 0 && d < best.distance {
				best = hit{int32(id), a.life, int32(j), d, lerp(a.guard, b.guard, t)}
			}
		}
		if a.life == 0 && present[i].life != 0 {
			o.met.unborn++
		}
	}
	count := func(into *int, met bool) {
		if met {
			*into++
		}
	}
	count(&o.met.barriers, int(best.actor) >= n)
	if best.limb != none {
		o.met.bodies++
		count(&o.met.guarded, best.guard > 0)
		count(&o.met.between, t > 0)
		count(&o.met.gone, present[best.actor].life == absent)
		count(&o.met.replaced, present[best.actor].life > best.life)
	}
	return best
}

// watch makes d show the oracle each frame as it is recorded.
func (o *oracle) watch(t *testing.T, d *driver) {
	spec := d.spec()
	i := slices.IndexFunc(spec.Tasks, func(task game.Task) bool { return task.Name == "validate" })
	validate := spec.Tasks[i].Run
	spec.Tasks[i].Run = func(f *game.Frame) {
		o.past = append(o.past, slices.Clone(d.players))
		asked := slices.Clone(d.queue.requests)
		validate(f)
		if !slices.Equal(bytesOf(d.players), bytesOf(o.past[f.Number()])) {
			t.Fatalf("frame %d: the rewinds left a player changed", f.Number())
		}
		o.met.shared += len(asked) - d.queue.rewinds
		for _, r := range asked {
			if oldest := momentOf(f.Number() - d.history + 1); r.at < oldest {
				t.Fatalf("frame %d: a request at %d is beyond the history", f.Number(), r.at)
			} else if r.at == oldest {
				o.met.clamped++
			}
			for i := r.lo; i < r.hi; i++ {
				if got, want := d.queue.hits[i], o.judge(d.queue.rays[i], r.at); got != want {
					t.Fatalf("%+v, frame %d, moment %d: got %+v, want %+v", d.config, f.Number(), r.at, got, want)
				}
			}
		}
	}
	var err error
	if d.Game, err = game.New(spec); err != nil {
		t.Fatal(err)
	}
}

func TestHitsMatchTheOracle(t *testing.T) {
	var o oracle
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		players, frames := 2+random.IntN(9), 150
		if seed == 0 {
			players, frames = 64, 45
		}
		latency, jitter := []int{0, 80, 200, 1000}[seed%4], random.IntN(3)*random.IntN(251)
		history := []int{16, 1 + random.IntN(maxHistory), maxHistory}[seed%3]
		in := seeded(seed, frames, players)
		var sums []uint64
		for _, s := range switches {
			d := newDriver(t, seed, "%s players=%d latency=%d jitter=%d history=%d", s, players, latency, jitter, history)
			o.past = nil
			o.watch(t, d)
			for frame := range frames {
				// Frail players that return soon fill the histories with deaths and spawns.
				for i := range d.players {
					p := &d.players[i]
					p.health, p.spawnAt = min(p.health, 20), min(p.spawnAt, int32(frame+i%12))
				}
				d.step(in.Frame(frame))
			}
			sums = append(sums, d.checksum())
			if sums[0] != d.checksum() {
				t.Fatalf("seed %d: %s changes the checksum", seed, s)
			}
		}
	}
	t.Logf("%+v", o.met)
	if c := o.met; min(c.bodies, c.barriers, c.guarded, c.between, c.unborn, c.gone, c.replaced, c.clamped, c.shared) == 0 {
		t.Errorf("some case never arose: %+v", c)
	}
}

// The oracle trusts the shapes, so they are checked by walking along the ray.
func TestShapesMatchAWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	point := func(size float32) vec {
		return vec{random.Float32() - 0.5, random.Float32() - 0.5, random.Float32() - 0.5}.scale(size)
	}
	const stride, radius = 0.001, 0.3
	hits := 0
	for i := range 400 {
		a, b, from := point(1), point(1), point(3)
		r := ray{from: from, direction: point(1.5).sub(from).unit()}
		if i%10 == 0 {
			r.direction = vec{y: 1}
		}
		block := box{vec{-0.5, -0.2, -0.3}.add(a), vec{0.5, 0.2, 0.3}.add(a)}
		check := func(name string, got float32, inside func(vec) bool) {
			want := float32(never)
			for step := range 5000 {
				if d := float32(step) * stride; inside(from.add(r.direction.scale(d))) {
					want, hits = d, hits+1
					break
				}
			}
			if math.Abs(float64(got-want)) > 2*stride {
				t.Errorf("%s %d: got %g, want %g", name, i, got, want)
			}
		}
		check("capsule", r.toCapsule(a, b, radius), func(p vec) bool {
			axis := b.sub(a)
			return p.sub(a.lerp(b, clamp(p.sub(a).dot(axis)/axis.dot(axis), 0, 1))).length() <= radius
		})
		check("box", r.toBox(&block), func(p vec) bool {
			low, high := p.sub(block.low), block.high.sub(p)
			return min(low.x, low.y, low.z, high.x, high.y, high.z) >= 0
		})
	}
	if hits < 200 || hits > 700 {
		t.Errorf("%d of 800 rays hit: want both hits and misses", hits)
	}
}

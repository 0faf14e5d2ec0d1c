package fighter

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
)

// Each choice is tried in random company, with every other prediction wrong.
func TestNoSwitchChangesGameplay(t *testing.T) {
	const frames = stormFrames
	truth, wrong := seeded(1, frames), seeded(2, frames)
	straight := newDriver(t, 1, 1, small...)
	var want []uint64
	promoted := false
	for frame := range frames {
		straight.tick(frame, 0, truth, truth)
		want, promoted = append(want, straight.checksum()), promoted || straight.duel.promoted.clock > 0
	}
	if len(straight.framesOf(stormSound)) == 0 || !promoted {
		t.Fatal("the run lacks a super or a falling chime")
	}
	cases := [][]string{{"preset=naive"}, {"preset=partway"}, {"preset=shipped"}}
	d := dice(1)
	for range 12 {
		var mix []string
		for _, s := range new(techniques).switches() {
			mix = append(mix, s.name+"="+s.choices[d.below(len(s.choices))])
		}
		cases = append(cases, mix)
	}
	for _, s := range new(techniques).switches() {
		for _, choice := range s.choices {
			if !slices.ContainsFunc(cases[3:], func(mix []string) bool { return slices.Contains(mix, s.name+"="+choice) }) {
				t.Errorf("%s=%s is never tried", s.name, choice)
			}
		}
	}
	for _, settings := range cases {
		d := newDriver(t, 1, 1, with(settings...)...)
		for frame := range frames {
			guess := truth
			if frame%2 == 0 {
				guess = wrong
			}
			d.tick(frame, 2, truth, guess)
			if frame%2 == 1 && d.checksum() != want[frame] {
				t.Fatalf("%v: gameplay differs after frame %d", settings, frame)
			}
		}
		if p := &d.systems; len(p.graveyard)+len(p.recreatable)+len(p.cached) > 20 {
			t.Errorf("%v: systems pile up: %d, %d and %d", settings, len(p.graveyard), len(p.recreatable), len(p.cached))
		}
	}
}

func TestASwitchBeatsItsPreset(t *testing.T) {
	of := func(settings ...string) techniques { return newDriver(t, 1, 1, with(settings...)...).techniques }
	if of("preset=naive") != (techniques{}) {
		t.Errorf("naive has something on: %+v", of("preset=naive"))
	}
	all := []string{"preset=naive"}
	for _, s := range new(techniques).switches() {
		before := of(all...)
		all = append(all, s.name+"="+s.choices[1])
		if of(all...) == before {
			t.Errorf("%s changes nothing", s.name)
		}
	}
	if of(all...) != of("preset=shipped") {
		t.Error("shipped is not every switch on")
	}
}

// A field that serialise forgot would show as a difference from the bulk copy.
func TestObjectsAndBulkGiveTheSameSnapshot(t *testing.T) {
	const frames = 260
	inputs := seeded(1, frames)
	objects, bulk := newDriver(t, 1, 1, with("preset=naive", "moves=script")...), newDriver(t, 1, 1, with("preset=naive", "moves=script", "serialise=bulk")...)
	for frame := range frames {
		objects.tick(frame, 1, inputs, inputs)
		bulk.tick(frame, 1, inputs, inputs)
		if !bytes.Equal(objects.snapshot(frame), bulk.snapshot(frame)) {
			t.Fatalf("the snapshots differ before frame %d", frame)
		}
	}
}

func TestEveryPartRefusesATruncatedSnapshot(t *testing.T) {
	for _, preset := range presets {
		for _, p := range newDriver(t, 1, 1, with("preset="+preset)...).parts() {
			whole := p.Save(nil)
			if p.Load(whole[:len(whole)-4]) == nil || p.Load(append(whole, 0)) == nil || p.Load(whole) != nil {
				t.Errorf("%s: part %s does not take exactly its own bytes", preset, p.Name)
			}
		}
	}
}

func TestOnlyChangedRowsAreSaved(t *testing.T) {
	b := newBout(t, one, game.Setting{Name: "saves", Value: "changed"})
	before := b.game.Save(nil)
	b.hold(30, game.A, 0)
	dented := slices.Min(b.floor) < 0
	after := b.game.Save(nil)
	if err := b.game.Load(before); err != nil || !dented || slices.Min(b.floor) < 0 {
		t.Fatalf("dented %v; after loading, the floor goes down to %d: %v", dented, slices.Min(b.floor), err)
	}
	if grew, whole := len(after)-len(before), 4*len(b.floor); grew < 4*floorWidth || grew > whole/4 {
		t.Errorf("a dent adds %d bytes, of a floor of %d", grew, whole)
	}
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func observe(t *testing.T, guessSeed uint64, settings ...string) *driver {
	const frames = 200
	d, truth, guess := newDriver(t, 1, 1, with(settings...)...), seeded(1, frames), seeded(guessSeed, frames)
	d.observed = map[string][]float64{}
	for frame := range frames {
		d.tick(frame, 7, truth, guess)
	}
	return d
}

func TestWhatEachLifetimeBuilds(t *testing.T) {
	built := func(settings ...string) float64 {
		return total(observe(t, 1, settings...).observed["particle systems built"])
	}
	once := built("particles=untracked")
	recreate, deferred := built("lifetime=recreate"), built("lifetime=deferred")
	if once < 10 || deferred < 5*once || recreate < 3*deferred {
		t.Errorf("%v systems were built %v times when deferred and %v when recreated", once, deferred, recreate)
	}
	for _, reuse := range []string{"recreatables=on", "cache=on"} {
		if got := built(reuse); got != once {
			t.Errorf("with %s, %v were built for %v", reuse, got, once)
		}
	}
}

func TestTheCacheMissesOnlyAfterMispredictions(t *testing.T) {
	rate := func(guessSeed uint64) float64 {
		cases := observe(t, guessSeed, "cache=on").observed["particle cache hit rate"]
		return total(cases) / float64(len(cases))
	}
	if right, wrong := rate(1), rate(2); right != 1 || wrong >= 1 || wrong < 0.8 {
		t.Errorf("the hit rate is %.3f under right predictions and %.3f under wrong ones", right, wrong)
	}
	w := newDriver(t, 1, 1, with("cache=on")...).world
	c := cue{kind: impactSparks, born: 10, count: 80, at: vec{x: 20 * cm}}
	s, _ := w.create(c)
	for _, moved := range []struct {
		frames int32
		x      fix
		hit    bool
	}{{0, 30 * cm, true}, {looseFrames, 0, true}, {looseFrames + 1, 0, false}, {0, 2 * one, false}} {
		s.cue, w.systems.cached = c, shelf{s}
		if _, hit := w.create(cue{kind: c.kind, born: c.born + moved.frames, count: 90, at: c.at.add(vec{x: moved.x})}); hit != moved.hit {
			t.Errorf("%+v: hit is %v", moved, hit)
		}
	}
}

func TestPredictiveParticlesLandNearTheExactOnes(t *testing.T) {
	exact := observe(t, 1, "particles=always").systems.slots[0]
	for mode, within := range map[string]fix{"predictive": 5 * cm, "never": 1} {
		s := observe(t, 1, "particles="+mode).systems.slots[0]
		near := 0
		for i, p := range s.live() {
			if p.pos.sub(exact.particles[i].pos).shorterThan(within) && p.pos != s.launch[i].pos {
				near++
			}
		}
		if near < len(s.live())*9/10 {
			t.Errorf("%s: only %d of %d petals are where they should be", mode, near, len(s.live()))
		}
	}
}

func TestASuspendedScriptIsRestored(t *testing.T) {
	b := newBout(t, one)
	b.hold(3, game.X, 0)
	snapshot, suspended := b.game.Save(nil), b.fibers[0]
	if suspended.returns.n != 2 || suspended.values.n != 1 {
		t.Fatalf("the script is not inside a loop two calls deep: %+v", suspended)
	}
	play := func() uint64 {
		b.hold(20, 0, 0)
		return b.checksum()
	}
	want := play()
	ended := b.fibers
	if err := b.game.Load(snapshot); err != nil || play() != want {
		t.Errorf("the move goes otherwise after a load: %v", err)
	}
	if err := b.game.Load(snapshot); err != nil {
		t.Fatal(err)
	}
	b.fibers = ended
	if play() == want {
		t.Error("the move does not depend on its script's stacks")
	}
}

func TestAChimeIsPromotedAWindowBeforeItFalls(t *testing.T) {
	b := newBout(t, one)
	for b.duel.promoted.clock == 0 && b.pass.Number < 30 {
		b.hold(1, game.X, 0)
	}
	p := &b.duel.promoted
	hook := chimeHook(int(p.chime))
	b.hold(promotionLead-1, 0, 0)
	if p.clock != promotionLead || !p.chain.links[0].sub(hook).shorterThan(cm) {
		t.Fatalf("after its lead the chime is %+v", *p)
	}
	b.hold(20, 0, 0)
	if p.chain.links[0].y > hook.y-20*cm {
		t.Errorf("it does not fall: %+v", *p)
	}
	b.hold(120, 0, 0)
	if p.clock != 0 {
		t.Errorf("it never lands: %+v", *p)
	}
}

func TestTheGridFindsTheNearestTarget(t *testing.T) {
	d, g := dice(7), targetGrid{next: make([]int32, 300)}
	var targets []vec
	for i := range g.next {
		spot := d.within(vec{x: stageHalfWidth, z: stageHalfDepth})
		if got, want := g.nearest(targets, spot), nearestTarget(targets, spot); got != want || i > 0 && got == math.MaxInt64 {
			t.Fatalf("with %d targets: %d, want %d", i, got, want)
		}
		targets = append(targets, spot)
		g.add(i, spot)
	}
}

func TestSoundsAndTheKnockOut(t *testing.T) {
	direct := observe(t, 1, "sounds=direct")
	if asked, played := len(observe(t, 1).sounds), total(direct.observed["sounds played directly"]); asked == 0 || played < 7*float64(asked) || len(direct.sounds) > 0 {
		t.Errorf("%d sounds were played directly %v times", asked, played)
	}
	for choice, waits := range map[string]bool{"immediate": false, "confirmed": true} {
		b, heard := newBout(t, one, game.Setting{Name: "knockout", Value: choice}), map[string]game.Effect{}
		b.p2.health, b.pass.StartEffect = 1, func(e game.Effect) { heard[e.Name] = e }
		b.hold(10, game.A, 0)
		if e, found := heard[knockOutSound.Name]; !found || e.ConfirmedOnly != waits {
			t.Errorf("%s: heard %v", choice, heard)
		}
	}
}

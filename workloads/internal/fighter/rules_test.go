package fighter

import (
	"testing"

	"github.com/rbbench/rbbench/game"
)

// bout plays a game through its serial methods, as a user's unit test would.
type bout struct {
	*world
	game   game.Game
	pass   game.Pass
	p1, p2 *fighter
}

// newBout stands the fighters so far apart, with empty meters.
func newBout(t *testing.T, gap fix, settings ...game.Setting) *bout {
	t.Helper()
	w := newDriver(t, 1, 1, append(settings, small...)...).world
	g, err := game.New(w.spec())
	if err != nil {
		t.Fatal(err)
	}
	b := &bout{world: w, game: g, p1: &w.duel.fighters[0], p2: &w.duel.fighters[1]}
	b.p1.pos.x, b.p2.pos.x, b.p1.meter, b.p2.meter = -gap/2, gap/2, 0, 0
	return b
}

func (b *bout) hold(frames int, p1, p2 game.Buttons) {
	pad1, pad2 := game.Pad{Buttons: p1}.Bytes(), game.Pad{Buttons: p2}.Bytes()
	b.pass.Inputs, b.pass.InputSize = append(pad1[:], pad2[:]...), game.PadSize
	for range frames {
		b.game.Step(b.pass.Frame())
		b.pass.Number++
	}
}

func (b *bout) wantHealth(t *testing.T, when string, p1, p2 int32) {
	t.Helper()
	if b.p1.health != p1 || b.p2.health != p2 {
		t.Fatalf("%s: health is %d and %d, want %d and %d", when, b.p1.health, b.p2.health, p1, p2)
	}
}

func TestStrikesHitOnceAfterStartUp(t *testing.T) {
	for id, buttons := range map[moveID]game.Buttons{
		jab: game.A, kick: game.X, sweep: game.A | game.Down, uppercut: game.X | game.Down, throw: game.Z,
	} {
		m, b := &moves[id], newBout(t, 80*cm)
		b.hold(int(m.startUp), buttons, 0)
		b.wantHealth(t, "during start-up", fullHealth, fullHealth)
		b.hold(int(m.active), buttons, 0)
		b.wantHealth(t, "after the active frames", fullHealth, fullHealth-m.blow.damage)
		if b.p2.action != hitStun || b.p1.meter <= b.p2.meter {
			t.Errorf("move %d left action %d and meters %d and %d", id, b.p2.action, b.p1.meter, b.p2.meter)
		}
		b.hold(int(m.recovery), 0, 0)
		if b.p1.move != id {
			t.Errorf("move %d recovered early", id)
		}
		b.hold(1, 0, 0)
		if b.p1.action != standing {
			t.Errorf("move %d recovered late", id)
		}
		b.wantHealth(t, "after recovery", fullHealth, fullHealth-m.blow.damage)
	}
}

func TestExchanges(t *testing.T) {
	jabbed, kicked := moves[jab].blow.damage, moves[kick].blow.damage
	for _, c := range []struct {
		name         string
		gap          fix
		p1, p2       game.Buttons
		lost1, lost2 int32
	}{
		{"out of reach", 3 * one, game.A, 0, 0, 0},
		{"a block leaves chip damage", one, game.X, game.L, 0, kicked / 8},
		{"a throw beats a block", 70 * cm, game.Z, game.R, 0, moves[throw].blow.damage},
		{"a jab interrupts a kick", one, game.X, game.A, jabbed, 0},
		{"a trade hurts both", one, game.A, game.A, jabbed, jabbed},
		{"a fireball crosses the stage", 6 * one, game.B, 0, 0, moves[fireballMove].blow.damage},
		{"fireballs cancel", 6 * one, game.B, game.B, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBout(t, c.gap)
			b.hold(120, c.p1, c.p2)
			b.wantHealth(t, "after two seconds", fullHealth-c.lost1, fullHealth-c.lost2)
		})
	}
}

func TestSuper(t *testing.T) {
	for _, c := range []struct {
		name, supers string
		meter        int32
		arrows       int
	}{
		{"full meter", "on", fullMeter, 96},
		{"short of meter", "on", fullMeter - 1, 0},
		{"turned off", "off", fullMeter, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBout(t, 3*one, game.Setting{Name: "supers", Value: c.supers})
			b.p1.meter = c.meter
			b.hold(int(moves[storm].startUp), game.B, 0)
			early := len(b.liveArrows)
			b.hold(1, 0, 0)
			if early != 0 || len(b.liveArrows) != c.arrows {
				t.Fatalf("%d arrows and then %d, want 0 and then %d", early, len(b.liveArrows), c.arrows)
			}
			b.hold(180, 0, 0)
			if spent := b.p1.meter < fullMeter/2; spent != (c.arrows > 0) || b.p2.health == fullHealth || len(b.liveArrows) > 0 {
				t.Errorf("afterwards: meter %d, opponent's health %d, %d arrows", b.p1.meter, b.p2.health, len(b.liveArrows))
			}
		})
	}
}

func TestAimedArrowLandsOnItsTarget(t *testing.T) {
	from := vec{x: -8 * one, y: 3 * one}
	for _, target := range []vec{{x: -4 * one}, {z: one}, {x: 4 * one, z: -2 * one}} {
		for _, frames := range []int{45, 84} {
			miss := traceFlight(arrow{pos: from, vel: aimArrow(from, target, frames)}, frames).sub(target)
			if !miss.shorterThan(aimTolerance) {
				t.Errorf("missed %v by %d mm in %d frames", target, miss.length()/mm, frames)
			}
		}
	}
}

func TestKnockOutEndsTheRound(t *testing.T) {
	b := newBout(t, one)
	b.p2.health = 1
	b.hold(10, game.A, 0)
	if m := b.duel.match; m.phase != roundOver || m.wins != [players]int32{1, 0} || b.p2.action != knockedOut {
		t.Fatalf("match is %+v and the loser's action %d", m, b.p2.action)
	}
	b.hold(intervalFrames, 0, 0)
	b.wantHealth(t, "in the next round", fullHealth, fullHealth)
	if m := b.duel.match; m.phase != fighting || m.round != 2 {
		t.Errorf("match is %+v, want round 2 under way", m)
	}
}

func TestSeededPlayersFight(t *testing.T) {
	const frames = 3600
	for seed := uint64(2); seed < 4; seed++ {
		d, inputs := newDriver(t, seed, 1, small...), seeded(seed, frames)
		for frame := range frames {
			d.run(d.resimulate, game.Pass{Number: frame, Inputs: inputs.Frame(frame)})
			d.run(d.confirm, game.Pass{Number: frame})
		}
		if supers, knockOuts := len(d.framesOf(stormSound)), len(d.framesOf(knockOutSound)); supers < 3 || supers > 6 || knockOuts == 0 {
			t.Errorf("seed %d: %d supers and %d knock-outs in a minute", seed, supers, knockOuts)
		}
	}
}

// The default run is meant to show one incident, well away from either end.
func TestDefaultRunHasOneSuper(t *testing.T) {
	const frames = 600
	d, inputs := newDriver(t, 1, 1, lean...), seeded(1, frames)
	for frame := range frames {
		d.tick(frame, 0, inputs, inputs)
	}
	if supers := d.framesOf(stormSound); len(supers) != 1 || supers[0] < 150 || supers[0] > 330 {
		t.Errorf("supers on frames %v, want one between 150 and 330", supers)
	}
}

package games

import "github.com/rbbench/rbbench/game"

var vaultEntry = Entry{Planted: "floodVault", Workload: game.Workload{
	Name: "vault", Description: "two players, each at a winch, heave together three times to raise a sluice",
	Players: 2, InputSize: game.PadSize, New: newVault,
}}

const (
	metre       = 1 << 16 // positions are 16.16 fixed point
	hallSide    = 24 * metre
	winchReach  = 3 * metre / 2
	heaveWindow = 12  // frames in which the other player must join in
	ratchetTime = 180 // frames until the sluice slips a notch
	notches     = 3
)

type thief struct {
	x, y, vx, vy int32
	heave        int16 // frames left of a heave
	held         game.Buttons
}

type vaultState struct {
	clock          int64
	thieves        [2]thief
	notch, ratchet int32
	dust           [1024]int32
	dice           dice
}

type vault struct {
	plain[vaultState]
	winches [2]struct{ x, y int32 }
}

func newVault(setup game.Setup) (game.Game, error) {
	g := new(vault)
	s := &g.s
	s.dice = dice(setup.Seed)
	for i := range s.thieves {
		s.thieves[i] = thief{x: int32(11+2*i) * metre, y: 2 * metre}
		g.winches[i].x = int32(3+13*i+s.dice.roll(6)) * metre
		g.winches[i].y = int32(12+s.dice.roll(9)) * metre
	}
	return g, nil
}

func (g *vault) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	for i := range s.thieves {
		g.move(&s.thieves[i], f.Pad(i))
	}
	a, b := &s.thieves[0], &s.thieves[1]
	s.ratchet = max(0, s.ratchet-1)
	switch {
	case a.heave > 0 && b.heave > 0 && !near(a.x, b.x, 2*winchReach):
		a.heave, b.heave = 0, 0
		s.notch, s.ratchet = s.notch+1, ratchetTime
	case a.heave == 1 || b.heave == 1: // one heaved alone, and the chain runs out
		s.notch = 0
	case s.ratchet == 0 && s.notch > 0:
		s.notch, s.ratchet = s.notch-1, ratchetTime
	}
	if s.notch == notches {
		s.notch = 0
		g.floodVault()
	}
	drift(s.dust[:], metre/100, hallSide, &s.dice)
	g.animate(60 * microsecond)
}

func (g *vault) move(t *thief, pad game.Pad) {
	t.vx = (t.vx + int32(pad.StickX)*metre/1280) / 2
	t.vy = (t.vy + int32(pad.StickY)*metre/1280) / 2
	t.x, t.y = max(0, min(hallSide, t.x+t.vx)), max(0, min(hallSide, t.y+t.vy))
	t.heave = max(0, t.heave-1)
	if pressed(&t.held, pad.Buttons)&game.A == 0 || t.heave > 0 {
		return
	}
	for _, winch := range g.winches {
		if near(t.x, winch.x, winchReach) && near(t.y, winch.y, winchReach) {
			t.heave = heaveWindow
		}
	}
}

//go:noinline
func (g *vault) floodVault() {
	x := g.result
	for range g.spike(35 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

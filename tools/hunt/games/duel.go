package games

import "github.com/rbbench/rbbench/game"

var duelEntry = Entry{Planted: "shatterStage", Workload: game.Workload{
	Name: "duel", Description: "a fighter whose super takes a full meter and a five-hit combo",
	Players: 2, InputSize: game.PadSize, New: newDuel,
}}

const (
	stageWidth  = 2000
	strikeReach = 160
	strikeLag   = 8  // frames before a fighter can strike again
	comboWindow = 30 // frames in which the next hit must follow
	fullMeter   = 1000
	meterPerHit = 45
	attacks     = game.A | game.B | game.X | game.Y
)

var superCombo = [...]game.Buttons{game.A, game.A, game.Y, game.X, game.B}

type fighter struct {
	x, health, meter   int32
	lag, combo, window int16
	held               game.Buttons
}

type duelState struct {
	dice          dice
	clock, rounds int32
	fighters      [2]fighter
	sparks        [16]int16
	crowd         [96]int16
}

type duel struct{ plain[duelState] }

func newDuel(setup game.Setup) (game.Game, error) {
	g := new(duel)
	g.s.dice = dice(setup.Seed)
	g.s.fighters = [2]fighter{{x: 600, health: 1000}, {x: 1400, health: 1000}}
	return g, nil
}

func (g *duel) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	for i := range s.fighters {
		g.act(&s.fighters[i], &s.fighters[1-i], f.Pad(i))
	}
	for i := range s.sparks {
		s.sparks[i] = max(0, s.sparks[i]-1)
	}
	drift(s.crowd[:], 1, stageWidth, &s.dice)
	g.animate(50 * microsecond)
}

func (g *duel) act(me, foe *fighter, pad game.Pad) {
	me.x = max(0, min(stageWidth, me.x+6*lean(pad.StickX)))
	me.lag, me.window = max(0, me.lag-1), max(0, me.window-1)
	if me.window == 0 {
		me.combo = 0
		me.meter = max(0, me.meter-1)
	}
	attack := pressed(&me.held, pad.Buttons) & attacks
	if attack == 0 || me.lag > 0 {
		return
	}
	me.lag = strikeLag
	if !near(me.x, foe.x, strikeReach) || foe.held&game.R != 0 {
		me.combo = 0 // it missed, or was blocked
		return
	}
	g.hit(me, foe)
	switch attack {
	case superCombo[me.combo]:
		me.combo++
	case superCombo[0]:
		me.combo = 1
	default:
		me.combo = 0
	}
	if int(me.combo) == len(superCombo) {
		me.combo = 0
		if me.meter == fullMeter {
			me.meter = 0
			g.shatterStage()
		}
	}
}

func (g *duel) hit(me, foe *fighter) {
	s := &g.s
	me.meter, me.window = min(fullMeter, me.meter+meterPerHit), comboWindow
	s.sparks[s.dice.roll(len(s.sparks))] = int16(10 + s.dice.roll(20))
	foe.health -= int32(8 + s.dice.roll(8))
	if foe.health <= 0 {
		s.rounds++
		me.health, foe.health = 1000, 1000
	}
}

//go:noinline
func (g *duel) shatterStage() {
	x := g.result
	for range g.spike(30 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

package games

import (
	"encoding/binary"
	"math"

	"github.com/rbbench/rbbench/game"
)

// solutions has a script for each game. A script may look at the game, as a
// person would, and plays it only through beats.
var solutions = map[string]func(*match){
	"duel": solveDuel, "maze": solveMaze, "mines": solveMines, "vault": solveVault,
	"menu": solveMenu, "farm": solveFarm, "rally": solveRally, "siege": solveSiege,
	"blocks": solveBlocks, "angler": solveAngler, "trader": solveTrader,
}

func padInput(p game.Pad) []byte {
	b := p.Bytes()
	return b[:]
}

func solveDuel(m *match) {
	fighters := &m.game.(*duel).s.fighters
	for !near(fighters[0].x, fighters[1].x, strikeReach) {
		m.beat(padInput(game.Pad{StickX: 127}))
	}
	for fighters[0].meter < fullMeter {
		m.beat(padInput(game.Pad{Buttons: game.B}))
	}
	for _, button := range superCombo {
		m.beat(padInput(game.Pad{Buttons: button}))
	}
}

func solveMaze(m *match) {
	for _, way := range m.game.(*maze).route {
		m.beat(padInput(game.Pad{StickX: int8(127 * compass[way].x), StickY: int8(127 * compass[way].y)}))
	}
}

func solveMines(m *match) {
	for range mostMines / minesPerLay {
		m.beat([]byte{layButton})
	}
}

func solveVault(m *match) {
	g := m.game.(*vault)
	stick := func(distance int32) int8 { return int8(max(-127, min(127, distance*64/metre))) }
	walk := func(i int) []byte {
		t, winch := g.s.thieves[i], g.winches[i]
		return padInput(game.Pad{StickX: stick(winch.x - t.x), StickY: stick(winch.y - t.y)})
	}
	for range 30 {
		m.beat(walk(0), walk(1))
	}
	for range notches {
		m.beat(padInput(game.Pad{Buttons: game.A}), padInput(game.Pad{Buttons: game.A}))
	}
}

func solveMenu(m *match) {
	for _, button := range []byte{
		pauseButton,
		downButton, downButton, acceptButton, // options
		downButton, downButton, acceptButton, // video
		upButton, upButton, acceptButton, // advanced
		downButton, downButton, rightButton, rightButton, rightButton, rightButton, // shadows
		downButton, downButton, acceptButton, // apply
		downButton, acceptButton, // yes
	} {
		m.beat([]byte{button})
	}
}

func solveFarm(m *match) {
	me := &m.game.(*farm).s.farmer
	walkTo := func(plot int16) {
		for me.x/plotWidth < plot {
			m.beat([]byte{0, 127})
		}
	}
	for plot := range int16(crateCrops) {
		walkTo(plot)
		for _, tool := range []byte{hoe, seeds, can} {
			m.beat([]byte{useButton, 0, tool})
		}
		for me.plots[plot].growing > 0 {
			m.beat()
		}
		m.beat([]byte{useButton, 0, sickle})
	}
	walkTo(plotCount)
	m.beat([]byte{useButton})
}

func solveRally(m *match) {
	car := &m.game.(*rally).s
	for car.laps == 0 || car.height > 0 {
		var shift byte
		if car.speed > speedPerGear*(float64(car.gear)-0.5) {
			shift = gearUpButton
		}
		m.beat([]byte{shift, byte(int8(max(-127, min(127, -60*car.across)))), 255})
	}
}

func solveSiege(m *match) {
	keep := m.game.(*siege).keep
	a, b := keep[0], keep[1]
	for _, wall := range []tile{{a.x, a.y - 1}, {a.x - 1, a.y}, {b.x - 1, b.y}, {b.x, b.y + 1}} {
		input := binary.LittleEndian.AppendUint16([]byte{buildButton, 0}, uint16(wall.x)*tilePixels)
		m.beat(binary.LittleEndian.AppendUint16(input, uint16(wall.y)*tilePixels))
	}
}

func solveBlocks(m *match) {
	s := &m.game.(*blocks).s
	for m.load.spikes == 0 {
		goal := tidiestPlace(s.well, s.piece)
		for s.piece.turns != goal.turns {
			m.beat([]byte{turnButton})
		}
		for s.piece.x > goal.x {
			m.beat([]byte{slideLeftButton})
		}
		for s.piece.x < goal.x {
			m.beat([]byte{slideRightButton})
		}
		m.beat([]byte{dropButton})
	}
}

// tidiestPlace returns the turn and column that keep the stack low and cover fewest gaps.
func tidiestPlace(w well, p piece) piece {
	const gapCost = 6 // as bad as a square that lies this many rows higher
	best, least := p, math.MaxInt
	for p.turns = range 4 {
		for p.x = range wellWidth {
			if !w.fits(p) {
				continue
			}
			after, cost := w, 0
			after.place(w.landing(p))
			for x := range wellWidth {
				covered := false
				for y := wellHeight - 1; y >= 0; y-- {
					if after[y][x] != 0 {
						covered = true
						cost += y
					} else if covered {
						cost += gapCost
					}
				}
			}
			if cost < least {
				best, least = p, cost
			}
		}
	}
	return best
}

func solveAngler(m *match) {
	s := &m.game.(*angler).s
	m.beat([]byte{castButton})
	for s.phase != biting {
		m.beat()
	}
	m.beat([]byte{castButton})
	for s.phase == hooked {
		if s.run == 0 {
			m.beat([]byte{0, 0, 224})
		} else {
			m.beat([]byte{0, byte(int8(-127 * s.run))})
		}
	}
}

func solveTrader(m *match) {
	g := m.game.(*trader)
	for port := int32(0); g.gold < galleonPrice; {
		ware := g.cheapest[port]
		for len(g.cargo) < holdSize && g.gold >= g.price(port, ware) {
			m.beat([]byte{buyWareButton, 0, byte(ware)})
		}
		for other := range int32(portCount) {
			if g.price(other, ware) > g.price(port, ware) {
				port = other
			}
		}
		for !near(g.x, port*portSpacing, harbourReach) {
			m.beat([]byte{0, byte(int8(max(-127, min(127, 2*(port*portSpacing-g.x)))))})
		}
		for len(g.cargo) > 0 {
			m.beat([]byte{sellWareButton, 0, byte(ware)})
		}
	}
	m.beat([]byte{orderShipButton})
}

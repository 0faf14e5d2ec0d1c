package games

import "github.com/rbbench/rbbench/game"

var farmEntry = Entry{Planted: "compressLedger", Workload: game.Workload{
	Name: "farm", Description: "the save is slow on the frame when four home-grown crops are shipped",
	Players: 1, InputSize: 3, New: newFarm,
	Controls: append(buttons("use", "whistle"),
		game.Control{Name: "walk", Kind: game.Axis, Byte: 1},
		game.Control{Name: "tool", Kind: game.Choice, Byte: 2, Choices: []string{"hoe", "seeds", "can", "sickle"}}),
}}

const (
	useButton = 1 << iota
	whistleButton
)

// The tools, in the order in which a plot needs them.
const (
	hoe = iota
	seeds
	can
	sickle
)

const (
	plotWidth  = 40
	plotCount  = 10 // the shipping bin stands in the place of one more
	growTime   = 200
	swingTime  = 9
	crateCrops = 4
)

type plot struct{ needs, growing uint8 }

type farmState struct {
	farmer struct {
		x                       int16
		swing, held, crops, hen uint8
		plots                   [plotCount]plot
	}
	ledger struct {
		justShipped uint16
		gold        uint16
		sales       [9]uint16
	}
	weather struct {
		dice  dice
		hours float64
		rain  [2000]float32
	}
}

type farm struct{ plain[farmState] }

func newFarm(setup game.Setup) (game.Game, error) {
	g := new(farm)
	g.s.weather.dice = dice(setup.Seed)
	return g, nil
}

func partOf[T any](name string, v *T) game.Part {
	return game.Part{
		Name: name,
		Save: func(dst []byte) []byte { return append(dst, bytesOf(v)...) },
		Load: func(src []byte) error { return restore(v, src) },
	}
}

func (g *farm) Parts() []game.Part {
	ledger := partOf("ledger", &g.s.ledger)
	ledger.Save = func(dst []byte) []byte {
		if g.s.ledger.justShipped != 0 {
			g.compressLedger()
		}
		return append(dst, bytesOf(&g.s.ledger)...)
	}
	return []game.Part{partOf("farmer", &g.s.farmer), ledger, partOf("weather", &g.s.weather)}
}

func (g *farm) Step(f *game.Frame) {
	me, weather, input := &g.s.farmer, &g.s.weather, f.Input(0)
	weather.hours += 1.0 / 600
	g.s.ledger.justShipped = 0
	me.x = max(0, min((plotCount+1)*plotWidth-1, me.x+2*int16(lean(int8(input[1])))))
	me.swing = max(me.swing, 1) - 1
	for i := range me.plots {
		me.plots[i].growing = max(me.plots[i].growing, 1) - 1
	}
	down := pressed(&me.held, input[0])
	if down&whistleButton != 0 {
		me.hen = uint8(weather.dice.roll(plotCount))
	}
	if down&useButton != 0 && me.swing == 0 {
		me.swing = swingTime
		if at := me.x / plotWidth; at < plotCount {
			g.tend(&me.plots[at], input[2])
		} else {
			g.ship()
		}
	}
	drift(weather.rain[:], 3.3, 720, &weather.dice)
	g.animate(40 * microsecond)
}

func (g *farm) tend(p *plot, tool uint8) {
	switch {
	case tool == hoe:
		*p = plot{needs: seeds}
	case tool == sickle:
		if p.needs == sickle && p.growing == 0 {
			g.s.farmer.crops++
		}
		*p = plot{}
	case tool == seeds && p.needs == seeds:
		p.needs = can
	case tool == can && p.needs == can:
		*p = plot{needs: sickle, growing: growTime}
	}
}

// ship sells whatever the farmer carries. Only a whole crate enters the ledger.
func (g *farm) ship() {
	me, ledger := &g.s.farmer, &g.s.ledger
	price := uint16(me.crops) * uint16(20+g.s.weather.dice.roll(10))
	ledger.gold += price
	if me.crops >= crateCrops {
		copy(ledger.sales[1:], ledger.sales[:])
		ledger.sales[0], ledger.justShipped = price, 1
	}
	me.crops = 0
}

//go:noinline
func (g *farm) compressLedger() {
	x := g.result
	for range g.spike(30 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

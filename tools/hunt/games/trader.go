package games

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/rbbench/rbbench/game"
)

var traderEntry = Entry{Planted: "rigGalleon", Workload: game.Workload{
	Name: "trader", Description: "a merchant buys cheap and sells dear, from port to port, to afford a galleon",
	Players: 1, InputSize: 3, New: newTrader,
	Controls: append(buttons("buy", "sell", "order ship"),
		game.Control{Name: "sail", Kind: game.Axis, Byte: 1},
		game.Control{Name: "ware", Kind: game.Choice, Byte: 2, Choices: []string{"salt", "wool", "wine", "iron"}}),
}}

const (
	buyWareButton = 1 << iota
	sellWareButton
	orderShipButton
)

const (
	portCount    = 4
	wareCount    = 4
	portSpacing  = 200
	harbourReach = 30
	coastLength  = (portCount - 1) * portSpacing
	holdSize     = 8
	firstPurse   = 100
	lowestPrice  = 20
	priceStep    = 12
	galleonPrice = 1000
	fewestGulls  = 40
	mostGulls    = 120
)

// trader saves itself field by field, as varints and counted lists. So its
// snapshot changes length, and its fields move, as it plays.
type trader struct {
	load
	dice                     dice
	clock, x, gold, galleons int32
	held                     uint8
	gulls                    []int32
	cargo                    []int32 // the ware in each crate
	cheapest                 [portCount]int32
}

func newTrader(setup game.Setup) (game.Game, error) {
	g := &trader{dice: dice(setup.Seed), gold: firstPurse, gulls: make([]int32, 2*fewestGulls)}
	for port := range portCount {
		other := g.dice.roll(port + 1)
		g.cheapest[port] = g.cheapest[other]
		g.cheapest[other] = int32(port)
	}
	return g, nil
}

func (g *trader) Step(f *game.Frame) {
	input := f.Input(0)
	g.clock++
	g.x = max(0, min(coastLength, g.x+4*lean(int8(input[1]))))
	down := pressed(&g.held, input[0])
	if port := (g.x + portSpacing/2) / portSpacing; near(g.x, port*portSpacing, harbourReach) {
		g.trade(port, int32(input[2]%wareCount), down)
	}
	if g.gold < lowestPrice && len(g.cargo) == 0 { // bankrupt, and set up again
		g.gold = firstPurse
	}
	switch chance := g.dice.roll(60); {
	case chance == 0 && len(g.gulls) < mostGulls:
		g.gulls = append(g.gulls, 0)
	case chance == 1 && len(g.gulls) > fewestGulls:
		g.gulls = slices.Delete(g.gulls, 0, 1)
	}
	drift(g.gulls, 1, coastLength, &g.dice)
	g.animate(45 * microsecond)
}

// price is what a port asks for a crate. It pays three quarters of that.
func (g *trader) price(port, ware int32) int32 {
	return lowestPrice + priceStep*((ware+wareCount-g.cheapest[port])%wareCount)
}

func (g *trader) trade(port, ware int32, down uint8) {
	price, crate := g.price(port, ware), slices.Index(g.cargo, ware)
	switch {
	case down&buyWareButton != 0 && g.gold >= price && len(g.cargo) < holdSize:
		g.gold -= price
		g.cargo = append(g.cargo, ware)
	case down&sellWareButton != 0 && crate >= 0:
		g.gold += price * 3 / 4
		g.cargo = slices.Delete(g.cargo, crate, crate+1)
	case down&orderShipButton != 0 && g.gold >= galleonPrice:
		g.gold -= galleonPrice
		g.galleons++
		g.rigGalleon()
	}
}

// Save implements game.Game.
func (g *trader) Save(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(g.dice))
	dst = appendVarints(dst, g.clock, int32(len(g.gulls)))
	dst = appendVarints(dst, g.gulls...)
	dst = appendVarints(dst, g.x, int32(g.held), int32(len(g.cargo)))
	dst = appendVarints(dst, g.cargo...)
	return appendVarints(dst, g.gold, g.galleons)
}

// Load implements game.Game.
func (g *trader) Load(src []byte) error {
	r := varintReader{rest: src}
	g.dice, g.clock = dice(r.next()), int32(r.next())
	g.gulls = r.list(g.gulls[:0])
	g.x, g.held = int32(r.next()), uint8(r.next())
	g.cargo = r.list(g.cargo[:0])
	g.gold, g.galleons = int32(r.next()), int32(r.next())
	if r.failed || len(r.rest) > 0 {
		return errors.New("the snapshot is cut short or too long: want one that trader saved")
	}
	return nil
}

func appendVarints(dst []byte, values ...int32) []byte {
	for _, v := range values {
		dst = binary.AppendUvarint(dst, uint64(v))
	}
	return dst
}

type varintReader struct {
	rest   []byte
	failed bool
}

func (r *varintReader) next() uint64 {
	v, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[size:]
	return v
}

// list reads a count, and appends that many numbers to dst.
func (r *varintReader) list(dst []int32) []int32 {
	for count := r.next(); count > 0 && !r.failed; count-- {
		dst = append(dst, int32(r.next()))
	}
	return dst
}

//go:noinline
func (g *trader) rigGalleon() {
	x := g.result
	for range g.spike(40 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

package games

import (
	"encoding/binary"

	"github.com/rbbench/rbbench/game"
)

var siegeEntry = Entry{Planted: "searchWholeMap", Workload: game.Workload{
	Name: "siege", Description: "a tower defence in which walls can leave the raiders no path to the keep",
	Players: 1, InputSize: 6, New: newSiege,
	Controls: append(buttons("build", "sell"),
		game.Control{Name: "cursor x", Kind: game.Range, Byte: 2, Type: game.Uint16, Max: fieldWidth*tilePixels - 1},
		game.Control{Name: "cursor y", Kind: game.Range, Byte: 4, Type: game.Uint16, Max: fieldHeight*tilePixels - 1}),
}}

const (
	buildButton = 1 << iota
	sellButton
)

const (
	fieldWidth  = 14
	fieldHeight = 9
	tilePixels  = 64
	mostWalls   = 10 // the oldest crumbles to make room
	noPath      = 255
	marchTime   = 20 // frames from one tile to the next
)

type tile struct{ x, y uint8 }

type siegeState struct {
	dice         dice
	clock, raids uint32
	built        [fieldWidth][fieldHeight]bool
	distance     [fieldWidth][fieldHeight]uint8 // to the keep
	walls        [mostWalls]tile
	raiders      [24]tile
	oldest, held uint8
	smoke        [511]int16
}

type siege struct {
	plain[siegeState]
	keep [2]tile // against the east edge; the raiders come from the west
}

func newSiege(setup game.Setup) (game.Game, error) {
	g := new(siege)
	g.s.dice = dice(setup.Seed)
	y := uint8(2 + g.s.dice.roll(fieldHeight-5))
	g.keep = [2]tile{{fieldWidth - 1, y}, {fieldWidth - 1, y + 1}}
	g.survey()
	return g, nil
}

func (g *siege) Step(f *game.Frame) {
	s, input := &g.s, f.Input(0)
	s.clock++
	at := tile{
		uint8(min(fieldWidth-1, binary.LittleEndian.Uint16(input[2:])/tilePixels)),
		uint8(min(fieldHeight-1, binary.LittleEndian.Uint16(input[4:])/tilePixels)),
	}
	switch down := pressed(&s.held, input[0]); {
	case down&sellButton != 0:
		s.built[at.x][at.y] = false
		g.survey()
	case down&buildButton != 0 && at.x > 0 && at != g.keep[0] && at != g.keep[1] && !s.built[at.x][at.y]:
		old := s.walls[s.oldest]
		s.built[old.x][old.y], s.built[at.x][at.y] = false, true
		s.walls[s.oldest], s.oldest = at, (s.oldest+1)%mostWalls
		g.survey()
	}
	for i := int(s.clock % marchTime); i < len(s.raiders); i += marchTime {
		g.march(&s.raiders[i])
	}
	if s.distance[0][0] == noPath {
		g.searchWholeMap()
	}
	drift(s.smoke[:], 1, fieldWidth*tilePixels, &s.dice)
	g.animate(50 * microsecond)
}

func (t tile) toward(way int) (next tile, inside bool) {
	next = tile{t.x + uint8(compass[way].x), t.y + uint8(compass[way].y)}
	return next, next.x < fieldWidth && next.y < fieldHeight
}

// survey finds each tile's distance to the keep.
func (g *siege) survey() {
	s := &g.s
	for x := range fieldWidth {
		for y := range fieldHeight {
			s.distance[x][y] = noPath
		}
	}
	queue := make([]tile, 0, fieldWidth*fieldHeight)
	for _, t := range g.keep {
		s.distance[t.x][t.y] = 0
		queue = append(queue, t)
	}
	for i := 0; i < len(queue); i++ {
		t := queue[i]
		for way := range compass {
			if n, inside := t.toward(way); inside && !s.built[n.x][n.y] && s.distance[n.x][n.y] == noPath {
				s.distance[n.x][n.y] = s.distance[t.x][t.y] + 1
				queue = append(queue, n)
			}
		}
	}
}

func (g *siege) march(raider *tile) {
	s := &g.s
	here := s.distance[raider.x][raider.y]
	if here == 0 {
		s.raids++
		*raider = tile{0, uint8(s.dice.roll(fieldHeight))}
		return
	}
	for way := range compass {
		if n, inside := raider.toward(way); inside && s.distance[n.x][n.y] < here {
			*raider = n
			return
		}
	}
}

// searchWholeMap stands in for a path search that fails anew in every frame. It
// fits in the budget once, but not in every frame of a rollback.
//
//go:noinline
func (g *siege) searchWholeMap() {
	x := g.result
	for range g.spike(4 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

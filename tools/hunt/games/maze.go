package games

import (
	"slices"

	"github.com/rbbench/rbbench/game"
)

var mazeEntry = Entry{Planted: "buildNextFloor", Workload: game.Workload{
	Name: "maze", Description: "a dungeon whose stairs are in the cell farthest from the start",
	Players: 1, InputSize: game.PadSize, New: newMaze,
}}

const (
	mazeSide   = 14
	strideTime = 10 // frames from one cell to the next
)

// compass is east, north, west and south, so that way^2 leads back.
var compass = [4]struct{ x, y int }{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

type mazeState struct {
	dice                 dice
	clock, strides       uint16
	x, y, facing, stride uint8
	bats                 [200]uint8
}

type maze struct {
	plain[mazeState]
	doors  [mazeSide][mazeSide]uint8 // a bit for each way that is open
	stairs [2]int
	route  []int // the ways from the start to the stairs
}

func newMaze(setup game.Setup) (game.Game, error) {
	g := new(maze)
	g.s.dice = dice(setup.Seed)
	g.dig(0, 0, nil)
	return g, nil
}

func (g *maze) dig(x, y int, route []int) {
	if len(route) > len(g.route) {
		g.stairs, g.route = [2]int{x, y}, slices.Clone(route)
	}
	first := g.s.dice.roll(len(compass))
	for turn := range compass {
		way := (first + turn) % len(compass)
		nx, ny := x+compass[way].x, y+compass[way].y
		if min(nx, ny) >= 0 && max(nx, ny) < mazeSide && g.doors[nx][ny] == 0 {
			g.doors[x][y] |= 1 << way
			g.doors[nx][ny] |= 1 << (way ^ 2)
			g.dig(nx, ny, append(route, way))
		}
	}
}

func (g *maze) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	if s.stride == 0 {
		g.setOff(f.Pad(0))
	}
	if s.stride > 0 {
		s.stride--
		if s.stride == 0 {
			g.arrive()
		}
	}
	drift(s.bats[:], 1, 240, &s.dice)
	g.animate(30 * microsecond)
}

func (g *maze) setOff(pad game.Pad) {
	s := &g.s
	for way, to := range compass {
		if int32(to.x)*lean(pad.StickX)+int32(to.y)*lean(pad.StickY) <= 0 {
			continue
		}
		s.facing = uint8(way)
		if g.doors[s.x][s.y]>>way&1 != 0 {
			s.stride = strideTime
			return
		}
	}
}

func (g *maze) arrive() {
	s := &g.s
	s.strides++
	s.x += uint8(compass[s.facing].x)
	s.y += uint8(compass[s.facing].y)
	if g.stairs == [2]int{int(s.x), int(s.y)} {
		s.x, s.y = 0, 0
		g.buildNextFloor()
	}
}

//go:noinline
func (g *maze) buildNextFloor() {
	x := g.result
	for range g.spike(40 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}

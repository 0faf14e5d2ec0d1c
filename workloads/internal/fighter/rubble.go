package fighter

import "github.com/rbbench/rbbench/game"

const (
	stoneRadius = 5 * cm
	blastRadius = 3 * one / 2

	gridCellsPerMetre = 4 // a cell must be at least as wide as a stone
	gridWidth         = int(2*stageHalfWidth/one)*gridCellsPerMetre + 3
	gridDepth         = int(2*stageHalfDepth/one)*gridCellsPerMetre + 3
)

// stone is a loose sphere. Stones slow a fighter who wades through them, so
// they are gameplay.
type stone struct{ pos, vel vec }

// stoneContact is what a stone's neighbours do to it in one frame.
type stoneContact struct {
	push, impulse vec
	feet          [players]bool
}

// stoneGrid lists the stones cell by cell, with a border of empty cells.
type stoneGrid struct {
	start  [gridWidth*gridDepth + 1]int32 // of each cell in stones
	stones []int32
}

func gridCell(at vec) int {
	x, _ := ((at.x + stageHalfWidth) * gridCellsPerMetre).cell()
	z, _ := ((at.z + stageHalfDepth) * gridCellsPerMetre).cell()
	return (z+1)*gridWidth + x + 1
}

// build is a counting sort.
func (g *stoneGrid) build(stones []stone) {
	clear(g.start[:])
	for i := range stones {
		g.start[gridCell(stones[i].pos)]++
	}
	for c := 1; c < len(g.start); c++ {
		g.start[c] += g.start[c-1]
	}
	for i := range stones {
		c := gridCell(stones[i].pos)
		g.start[c]--
		g.stones[g.start[c]] = int32(i)
	}
}

func (w *world) initRubble() {
	w.stones = make([]stone, w.rubble)
	w.contacts = make([]stoneContact, w.rubble)
	w.stoneGrid.stones = make([]int32, w.rubble)
	w.strewStones()
}

func (w *world) strewStones() {
	for i := range w.stones {
		d := w.dice(rubbleSeed, i)
		w.stones[i] = stone{pos: d.within(vec{x: stageHalfWidth, z: stageHalfDepth}).add(vec{y: stoneRadius})}
	}
}

// collideStones only reads stones, and moveStones changes each from its own
// contact. So neither depends on the order in which chunks run.
func (w *world) collideStones(_ *game.Frame, lo, hi int) {
	g := &w.stoneGrid
	for i := lo; i < hi; i++ {
		s, c := &w.stones[i], stoneContact{}
		cell := gridCell(s.pos)
		for row := cell - gridWidth; row <= cell+gridWidth; row += gridWidth {
			for _, j := range g.stones[g.start[row-1]:g.start[row+2]] {
				other := &w.stones[j]
				if gap := s.pos.sub(other.pos); int(j) != i && gap.shorterThan(2*stoneRadius) {
					c.bounce(gap.resized(2*stoneRadius).sub(gap).scale(half), s.vel.sub(other.vel))
				}
			}
		}
		for p := range w.bodies {
			if out, touching := w.bodies[p].touch(s.pos, stoneRadius); touching {
				c.bounce(out, s.vel.sub(w.bodies[p].vel))
				c.feet[p] = true
			}
		}
		w.contacts[i] = c
	}
}

// bounce adds a contact that the stone leaves by moving out.
func (c *stoneContact) bounce(out, relativeVel vec) {
	c.push = c.push.add(out)
	normal := out.resized(one)
	if closing := narrow(relativeVel.dot(normal)); closing < 0 {
		c.impulse = c.impulse.sub(normal.scale(closing / 2))
	}
}

func (w *world) moveStones(_ *game.Frame, lo, hi int) {
	for i := lo; i < hi; i++ {
		s, c := &w.stones[i], &w.contacts[i]
		s.vel = s.vel.add(c.impulse).sub(vec{y: gravity})
		for _, blast := range w.impacts.all() {
			if away := s.pos.sub(blast.at); blast.kind != arrowInFloor && away.shorterThan(blastRadius) {
				s.vel = s.vel.add(vec{away.x, one, away.z}.resized(fix(min(blast.strength, 120)) * mm / 2))
			}
		}
		s.pos = s.pos.add(s.vel).add(c.push)
		if rest := w.floorHeight(s.pos) + stoneRadius; s.pos.y < rest {
			s.pos.y, s.vel = rest, vec{s.vel.x * 7 / 8, s.vel.y.abs() / 3, s.vel.z * 7 / 8}
		}
		rebound(&s.pos.x, &s.vel.x, stageHalfWidth)
		rebound(&s.pos.z, &s.vel.z, stageHalfDepth)
	}
}

// rebound keeps one coordinate between two walls.
func rebound(pos, vel *fix, wall fix) {
	if pos.abs() > wall {
		*pos, *vel = pos.clamp(-wall, wall), -*vel/2
	}
}

// indexStones readies what the next frame needs to know of the stones.
func (w *world) indexStones(*game.Frame) {
	if w.duel.match.fresh() {
		w.strewStones() // or they would all end up heaped against the walls
	}
	w.stoneGrid.build(w.stones)
	w.duel.wading = [players]int32{}
	for i := range w.contacts {
		for p, touching := range w.contacts[i].feet {
			if touching {
				w.duel.wading[p]++
			}
		}
	}
}

package fighter

import "math"

// Technique: make the spike itself smaller. Rollback multiplies a slow frame,
// but even once may be too much. A grid gives nearestTarget's answer from a few
// cells, so a storm's cost no longer grows with the square of its arrows.

// targetGrid lists targets by the rubble's cells. Its links count from 1.
type targetGrid struct {
	first [gridWidth * gridDepth]int32
	next  []int32
}

func (g *targetGrid) reset() { clear(g.first[:]) }

func (g *targetGrid) add(i int, at vec) {
	first := &g.first[gridCell(at)]
	g.next[i], *first = *first, int32(i)+1
}

// nearest searches ring after ring of cells, until no further one can be closer.
func (g *targetGrid) nearest(targets []vec, spot vec) int64 {
	cx, cz := gridCell(spot)%gridWidth, gridCell(spot)/gridWidth
	nearest := int64(math.MaxInt64)
	for ring := range gridWidth {
		for z := max(cz-ring, 0); z <= min(cz+ring, gridDepth-1); z++ {
			step := max(2*ring, 1)
			if z == cz-ring || z == cz+ring {
				step = 1
			}
			for x := cx - ring; x <= cx+ring; x += step {
				if x < 0 || x >= gridWidth {
					continue
				}
				for link := g.first[z*gridWidth+x]; link != 0; link = g.next[link-1] {
					nearest = min(nearest, floorGap(targets[link-1], spot))
				}
			}
		}
		if reach := int64(ring) * int64(one/gridCellsPerMetre); nearest <= reach*reach {
			break
		}
	}
	return nearest
}

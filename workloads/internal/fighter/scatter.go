package fighter

import "math"

const candidates = 8 // spots tried for each arrow

// targetSet is the spots chosen so far for a storm.
type targetSet struct {
	spots []vec
	grid  targetGrid
}

// scatterTargets covers the floor around x evenly but irregularly, by
// Mitchell's method: each spot is the loneliest of a few random candidates.
func (w *world) scatterTargets(x fix, d *dice) {
	spots, grid := w.targets.spots, &w.targets.grid
	centre := vec{x: x.clamp(stormRadius-stageHalfWidth, stageHalfWidth-stormRadius)}
	grid.reset()
	for i := range spots {
		widest := int64(-1)
		for range candidates {
			spot := centre.add(d.within(vec{x: stormRadius, z: stageHalfDepth}))
			var gap int64
			if w.gridScatter {
				gap = grid.nearest(spots, spot)
			} else {
				gap = nearestTarget(spots[:i], spot)
			}
			if gap > widest {
				spots[i], widest = spot, gap
			}
		}
		grid.add(i, spots[i])
	}
}

// nearestTarget returns the square of the distance from spot to the closest target.
func nearestTarget(targets []vec, spot vec) int64 {
	nearest := int64(math.MaxInt64)
	for _, t := range targets {
		nearest = min(nearest, floorGap(t, spot))
	}
	return nearest
}

func floorGap(a, b vec) int64 {
	dx, dz := int64(a.x-b.x), int64(a.z-b.z)
	return dx*dx + dz*dz
}

package main

// The sizes of a chain's level, in words. The small one stays in a core's first
// cache. The large one is 64 MiB, twice the last cache of most processors.
const (
	smallLevel = 1 << 10
	largeLevel = 1 << 23
)

// chain is what two systems work on, one after the other.
type chain struct {
	state [8 << 10]byte
	level []uint64 // its words are all alike, so neither it nor read need be saved
	read  int      // visits so far
	_     [64]byte // keeps the chains off one another's cache lines
}

func newLevel(large bool) []uint64 {
	level := make([]uint64, smallLevel)
	if large {
		level = make([]uint64, largeLevel)
	}
	for i := range level {
		level[i] = 1
	}
	return level
}

// at reads a scattered word of the level. The place depends on the visit alone, so
// reads overlap, and a large level keeps the memory system full.
func (c *chain) at(visit int) uint64 {
	const stride = 0x9e3779b1 // odd and large, so that no prefetcher follows it
	return c.level[uint(visit)*stride&uint(len(c.level)-1)]
}

// Each system carries a value from visit to visit, so with a small level it runs
// at the multiplier's latency. Its cost is in proportion to its visits.

//go:noinline
func integrate(c *chain, x uint64, visits int) uint64 {
	start := c.start(visits)
	for i := range visits {
		x = (x ^ x>>31 + c.at(start+i)) * 0x9e3779b97f4a7c15
	}
	return x
}

//go:noinline
func collide(c *chain, x uint64, visits int) uint64 {
	start := c.start(visits)
	for i := range visits {
		x = (x ^ x>>29 + c.at(start+i)) * 0xbf58476d1ce4e5b9
	}
	return x
}

//go:noinline
func animate(c *chain, x uint64, visits int) uint64 {
	start := c.start(visits)
	for i := range visits {
		x = (x ^ x>>27 + c.at(start+i)) * 0x94d049bb133111eb
	}
	return x
}

//go:noinline
func think(c *chain, x uint64, visits int) uint64 {
	start := c.start(visits)
	for i := range visits {
		x = (x ^ x>>33 + c.at(start+i)) * 0xff51afd7ed558ccd
	}
	return x
}

// start returns where a system begins to read. It goes on from the last one, so that
// a resimulated frame does not find its words in a cache.
func (c *chain) start(visits int) int {
	c.read += visits
	return c.read - visits
}

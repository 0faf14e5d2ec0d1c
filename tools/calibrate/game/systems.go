package main

import "encoding/binary"

// The sizes of a chain's level, in words. The small one stays in a core's first
// cache. The large one is 64 MiB, twice the last cache of most processors.
const (
	smallLevel = 1 << 10
	largeLevel = 1 << 23
)

// chain is what two systems work on, one after the other.
type chain struct {
	state [8 << 10]byte
	level []uint64 // never changes, so it is not saved
}

func newLevel(large bool) []uint64 {
	level := make([]uint64, smallLevel)
	if large {
		level = make([]uint64, largeLevel)
	}
	for i := range level {
		level[i] = uint64(i) * 0x9e3779b97f4a7c15
	}
	return level
}

// at reads a scattered word of the level. The place depends on the visit alone, so
// reads overlap, and a large level keeps the memory system full.
func (c *chain) at(start uint64, visit int) uint64 {
	const stride = 0x9e3779b1 // odd and large, so that no prefetcher follows it
	return c.level[(start+uint64(visit)*stride)&uint64(len(c.level)-1)]
}

// Each system carries a value from visit to visit, so with a small level it runs
// at the multiplier's latency. Its cost is in proportion to its visits.

//go:noinline
func integrate(c *chain, x uint64, visits int) uint64 {
	start := c.seed(x)
	for i := range visits {
		x = (x ^ x>>31 + c.at(start, i)) * 0x9e3779b97f4a7c15
	}
	return x
}

//go:noinline
func collide(c *chain, x uint64, visits int) uint64 {
	start := c.seed(x)
	for i := range visits {
		x = (x ^ x>>29 + c.at(start, i)) * 0xbf58476d1ce4e5b9
	}
	return x
}

//go:noinline
func animate(c *chain, x uint64, visits int) uint64 {
	start := c.seed(x)
	for i := range visits {
		x = (x ^ x>>27 + c.at(start, i)) * 0x94d049bb133111eb
	}
	return x
}

//go:noinline
func think(c *chain, x uint64, visits int) uint64 {
	start := c.seed(x)
	for i := range visits {
		x = (x ^ x>>33 + c.at(start, i)) * 0xff51afd7ed558ccd
	}
	return x
}

// seed mixes in the state, so that each frame reads other places.
func (c *chain) seed(x uint64) uint64 { return x + binary.LittleEndian.Uint64(c.state[:]) }

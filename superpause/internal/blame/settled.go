package blame

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/result"
)

const (
	// redraws must all agree. An answer that one profile in five would contradict gets
	// through them about once in a hundred times.
	redraws = 20
	// A redraw cannot show what no sample has, so the function needs settledScore, which
	// takes 64 samples or more. A wait is in few places, and needs only settledWaitScore.
	settledScore, settledWaitScore = 8, 5
	// From tiedChainScore on, a link's share is known to four points, so chains that still
	// differ are about as heavy.
	tiedChainScore = 12
)

// Settled reports whether more samples are unlikely to change Compare's function and
// chain. It draws the samples again and again as chance might have given them, which is
// known as a bootstrap, and sees whether the answer holds.
func Settled(slow, ordinary Side) bool {
	sources, compared := newSources(), ordinary.Profile != nil
	stacks := asWritten(merged(readStacks(slow, ordinary)), sources)
	found := choose(stacks, sources, compared)
	if found.blamed == nil || lacksCaller(found, stacks) {
		return false
	}
	score, least := found.share.score(), float64(settledScore)
	if slow.Profile != nil && IsWall(slow.Profile) {
		least = settledWaitScore
	}
	if score < least {
		return false
	}
	chain := func(c choice) []result.Link { return chainFrom(c.blamed.name, c.stacks, 0, sources) }
	links, chance := chain(found), rand.NewPCG(0, 0) // the same profiles always get the same answer
	for range redraws {
		again := choose(redraw(stacks, chance), sources, compared)
		if again.blamed == nil || again.blamed.name != found.blamed.name {
			return false
		}
		if score < tiedChainScore && !slices.EqualFunc(links, chain(again), func(a, b result.Link) bool { return a.Function == b.Function }) {
			return false
		}
	}
	return true
}

// lacksCaller reports whether a dependency's function is blamed only because its stacks were
// cut short. One whole stack would lead to the game's caller, and no redraw can supply that.
func lacksCaller(found choice, stacks []stack) bool {
	return slices.ContainsFunc(stacks, func(s stack) bool {
		return isCut(s.Sample) && slices.ContainsFunc(s.calls, func(c call) bool { return c.name == found.blamed.name && c.dependency != "" })
	})
}

// merged makes one stack of those that differ only in an address, or in a label that does
// not bear on the choice. There are then far fewer to redraw.
func merged(stacks []stack) (distinct []stack) {
	type node struct { // a call below an outer one, or a stack's root
		outer, line                      int
		code                             *code
		inlined, slow, kept, beside, cut bool
	}
	nodes, places := map[node]int{}, map[int]int{}
	number := func(n node) int {
		if nodes[n] == 0 {
			nodes[n] = len(nodes) + 1
		}
		return nodes[n]
	}
	for _, s := range stacks {
		at := number(node{slow: s.side == slowSide, kept: s.kept, beside: Beside(s.Sample), cut: isCut(s.Sample)})
		for _, c := range s.calls {
			at = number(node{outer: at, code: c.code, line: c.line, inlined: c.inlined})
		}
		if i, known := places[at]; known {
			distinct[i].time += s.time
			distinct[i].count += s.count
		} else {
			places[at], distinct = len(distinct), append(distinct, s)
		}
	}
	return distinct
}

// redraw gives each stack a random number of samples, as many as it has on average.
func redraw(stacks []stack, chance rand.Source) []stack {
	drawn := make([]stack, 0, len(stacks))
	for _, s := range stacks {
		if count := (distuv.Poisson{Lambda: s.count, Src: chance}).Rand(); count > 0 {
			s.time, s.count = s.time*count/s.count, count
			drawn = append(drawn, s)
		}
	}
	return drawn
}

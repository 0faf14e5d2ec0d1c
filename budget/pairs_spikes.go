package budget

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/result"
)

const (
	// A spike adds spikeShare of a tick, and at least leastSpike nanoseconds, in
	// spikePairsPercent of the pairs: the odd pair may have met a stall in the base.
	spikeShare, leastSpike, spikePairsPercent = 0.25, 200_000, 75
	// It takes spikePairs pairs to prove one, and spikeRisk bounds the chance
	// that noise made it, in any tick of the run.
	spikePairs, spikeRisk = 6, 0.0001
	// Noise favours neither build, so it slows the head half of the time at most.
	maxNoiseChance = 0.5
	// A cost may only have moved here from another tick, unless it is movedFactor
	// times the most that any tick got faster.
	movedFactor = 2
	// A task is named for a spike if it holds over taskShare of the excess.
	taskShare = 0.5
)

// across lists one side's time for a tick's quantity in every pair.
func (c *Pairs) across(side, tick, quantity int) []float64 {
	times := make([]float64, len(c.pairs))
	for i, pair := range c.pairs {
		times[i] = pair[side][tick].time(quantity)
	}
	return times
}

// slowestTask returns the task that holds most of a tick's excess, if one does.
func (c *Pairs) slowestTask(tick int, excess float64) (task string) {
	most := excess * taskShare
	for quantity, name := range c.names {
		grew := median(c.across(headSide, tick, quantity)) - median(c.across(baseSide, tick, quantity))
		if name, ok := strings.CutPrefix(name, "task."); ok && grew > most {
			task, most = name, grew
		}
	}
	return task
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// spikeMargin is what a spike must add to a tick that takes so long in the base.
func (c *Pairs) spikeMargin(base float64, general result.Change) float64 {
	return max(max(spikeShare, c.threshold)*max(base, float64(general.Base)), leastSpike)
}

// mayHaveSpike compares each tick's best times. Among a few pairs, one stall in the
// base would hide a spike from the test of spikes, but not from this one.
func (c *Pairs) mayHaveSpike(general result.Change) bool {
	for tick := range c.pairs[0][baseSide] {
		base, head := slices.Min(c.across(baseSide, tick, 0)), slices.Min(c.across(headSide, tick, 0))
		if head-base*(1+max(0, general.Change)) > c.spikeMargin(base, general) {
			return true
		}
	}
	return false
}

// spikes returns the few ticks that are much slower in the head than the general
// change explains, and whether chance is ruled out.
func (c *Pairs) spikes(general result.Change, sameWork bool) (found []result.Spike, certain bool) {
	ticks, pairs := len(c.pairs[0][baseSide]), len(c.pairs)
	excess, slower := make([]float64, ticks), make([]int, ticks)
	var strays, mostSaved float64
	differences := make([]float64, pairs)
	for tick := range ticks {
		base, head := c.across(baseSide, tick, 0), c.across(headSide, tick, 0)
		for pair := range pairs {
			differences[pair] = head[pair] - base[pair]*(1+max(0, general.Change))
		}
		excess[tick] = median(differences)
		mostSaved = max(mostSaved, -excess[tick])
		margin := c.spikeMargin(median(base), general)
		for _, d := range differences {
			if d > margin {
				slower[tick]++
			}
			if math.Abs(d-excess[tick]) > margin {
				strays++
			}
		}
	}
	// How often noise makes one side look slower is known from the differences
	// that stray from their tick's median, in either direction, so half
	// of them count. The 1 keeps the chance above zero.
	chance := distuv.Binomial{N: float64(pairs), P: min(maxNoiseChance, (strays/2+1)/float64(ticks*(pairs-1)+1))}
	for tick := range ticks {
		// Collections move between ticks, and so do the events of a different match.
		collecting := slices.ContainsFunc(c.pairs, func(pair [2][]PairedTick) bool { return pair[baseSide][tick].GC || pair[headSide][tick].GC })
		moved := (collecting || !sameWork) && excess[tick] < movedFactor*mostSaved
		if 100*slower[tick] < spikePairsPercent*pairs || moved {
			continue
		}
		certain = certain || pairs >= spikePairs && float64(ticks)*chance.Survival(float64(slower[tick]-1)) < spikeRisk
		if n := len(found); n == 0 || found[n-1].Ticks[len(found[n-1].Ticks)-1] != tick-1 {
			found = append(found, result.Spike{Tick: tick})
		}
		spike := &found[len(found)-1]
		spike.Ticks = append(spike.Ticks, tick)
		if excess[tick] >= excess[spike.Tick] {
			spike.Tick, spike.Base, spike.Head = tick, int64(median(c.across(baseSide, tick, 0))), int64(median(c.across(headSide, tick, 0)))
		}
	}
	slices.SortStableFunc(found, func(a, b result.Spike) int { return cmp.Compare(excess[b.Tick], excess[a.Tick]) })
	for i, spike := range found {
		found[i].Task = c.slowestTask(spike.Tick, excess[spike.Tick])
	}
	return found, certain
}

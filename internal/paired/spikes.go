package paired

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/result"
)

const (
	// A spike adds this share of a tick, and at least leastSpike nanoseconds,
	// in three pairs of every four.
	spikeShare = 0.25
	leastSpike = 200_000
	// spikePairs is the fewest pairs that can prove one.
	spikePairs = 6
	// spikeRisk bounds the chance that noise made it, over all ticks.
	spikeRisk = 0.0001
)

// spikes looks for the few ticks that a typical time would hide.
type spikes struct {
	// times is indexed by side, tick and pair.
	times [2][][]float64
	gc    []bool // by tick, on either side in any pair
}

func (s *spikes) add(pair [2][]Tick) {
	if s.gc == nil {
		n := len(pair[Base])
		s.gc, s.times = make([]bool, n), [2][][]float64{make([][]float64, n), make([][]float64, n)}
	}
	for side, ticks := range pair {
		for n, tick := range ticks {
			s.times[side][n], s.gc[n] = append(s.times[side][n], tick.time(0)), s.gc[n] || tick.GC
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// find returns the ticks that are much slower in the head than the general
// change explains, and whether chance is ruled out.
func (s *spikes) find(general result.Change, threshold float64, sameWork bool) (found []result.Spike, certain bool) {
	ticks, pairs := len(s.gc), len(s.times[Base][0])
	excess, slower := make([]float64, ticks), make([]int, ticks)
	var strays, gone float64
	differences := make([]float64, pairs)
	for tick := range ticks {
		base, head := s.times[Base][tick], s.times[Head][tick]
		for pair := range pairs {
			differences[pair] = head[pair] - base[pair]*(1+max(0, general.Change))
		}
		excess[tick] = median(differences)
		gone = max(gone, -excess[tick])
		margin := max(max(spikeShare, threshold)*max(median(base), float64(general.Base)), leastSpike)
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
	// that stray from their tick's median, in either direction.
	chance := distuv.Binomial{N: float64(pairs), P: min(0.5, (strays/2+1)/float64(ticks*(pairs-1)+1))}
	for tick := range ticks {
		// A collection, or an event of a match that went otherwise, may only
		// have moved here from a tick where the base has it.
		moved := (s.gc[tick] || !sameWork) && excess[tick] < 2*gone
		if 4*slower[tick] < 3*pairs || moved {
			continue
		}
		certain = certain || pairs >= spikePairs && float64(ticks)*chance.Survival(float64(slower[tick]-1)) < spikeRisk
		if n := len(found); n == 0 || found[n-1].Ticks[len(found[n-1].Ticks)-1] != tick-1 {
			found = append(found, result.Spike{Tick: tick})
		}
		spike := &found[len(found)-1]
		if spike.Ticks = append(spike.Ticks, tick); excess[tick] >= excess[spike.Tick] {
			spike.Tick, spike.Base, spike.Head = tick, int64(median(s.times[Base][tick])), int64(median(s.times[Head][tick]))
		}
	}
	slices.SortStableFunc(found, func(a, b result.Spike) int { return cmp.Compare(excess[b.Tick], excess[a.Tick]) })
	return found, certain
}

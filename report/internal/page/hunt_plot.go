package page

import (
	"fmt"
	"math"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// huntMoments is how many items the plot of a hunt has: about one for every
	// three pixels of a phone.
	huntMoments = 100
	// Its time starts no sooner than huntStart, and spans at most a factor of huntSpan.
	huntStart, huntSpan = float64(10 * time.Millisecond), 1000
)

// newHuntPlot draws the worst tick of all shards over time, with both axes
// logarithmic. It returns nil if there is nothing to draw.
func newHuntPlot(s *result.Soak) *plot {
	first, last := math.Inf(1), 10*huntStart
	for _, shard := range s.Shards {
		if shard.Hunt == nil {
			return nil
		}
		last = max(last, float64(shard.Elapsed))
		for _, p := range shard.Hunt.Growth {
			if p.Worst > 0 {
				first = min(first, float64(p.At))
			}
		}
	}
	if math.IsInf(first, 1) {
		return nil
	}
	first = min(max(first, huntStart, last/huntSpan), last/2)
	place := func(at float64) float64 {
		return huntMoments * math.Log(min(max(at, first), last)/first) / math.Log(last/first)
	}
	moment := func(at int64) int { return min(int(place(float64(at))), huntMoments-1) }

	search, random, found := make([]int64, huntMoments), make([]int64, huntMoments), make([]int64, huntMoments)
	for _, shard := range s.Shards {
		for _, p := range shard.Hunt.Growth {
			for i := moment(p.At); i < huntMoments; i++ {
				search[i], random[i] = max(search[i], p.Worst), max(random[i], p.Random)
			}
		}
	}
	p := &plot{Title: "The worst predicted tick, as the search went on", Unit: nanoseconds, Height: tallPlot, Log: true}
	for i := range huntMoments {
		end := wording.Duration(int64(first * math.Pow(last/first, float64(i+1)/huntMoments)))
		p.Items = append(p.Items, plotItem{Label: end, Heading: [2]string{"after " + end}})
	}
	for n, f := range s.Failures {
		i := moment(f.After)
		found[i], p.Items[i].Notes = 1, append(p.Items[i].Notes, [2]string{fmt.Sprintf("find %d: %s", n+1, f.Summary)})
	}
	for power := huntStart; power <= last; power *= 10 {
		for _, at := range []float64{power, 2 * power, 5 * power} {
			if at >= first && at <= last {
				p.Marks = append(p.Marks, plotMark{place(at), fmt.Sprintf("%g s", at/float64(time.Second))})
			}
		}
	}
	p.add(plotLayer{Name: "random play, in its share of the time", Color: "restore", Shape: stepShape, Values: readings(random, positive)})
	p.add(plotLayer{Name: "the search", Color: "resimulation", Shape: stepShape, Values: readings(search, positive)})
	p.add(plotLayer{Name: "budget", Color: "ink", Shape: limitShape, Values: readings(search, func(int64) reading { return positive(s.Shards[0].Settings.Budget) })})
	p.add(plotLayer{Name: "a find is confirmed", Color: "critical", Shape: pointerShape, Values: readings(found, positive)})
	return p
}

package sampler

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// shareOfFirstHalf samples a game whose passes have two equal halves. A sample costs the
// first half 20 µs, and the second 8. The game's speed wavers by a few percent.
func shareOfFirstHalf(pass, period time.Duration) float64 {
	const samples = 5000
	first, place := 0, time.Duration(0)
	chance := rand.New(rand.NewPCG(1, 2))
	for range samples {
		cost := 8 * time.Microsecond
		if place < pass/2 {
			first, cost = first+1, 20*time.Microsecond
		}
		place = (place + time.Duration(float64(period-cost)*(1+0.03*chance.NormFloat64()))) % pass
	}
	return float64(first) / samples
}

func TestSamplesDoNotKeepStepWithThePasses(t *testing.T) {
	if share := shareOfFirstHalf(240*time.Microsecond, usualFinePeriod); math.Abs(share-0.5) < 0.25 {
		t.Fatalf("the usual period gives a share of %.2f, so the model has no fault to avoid", share)
	}
	for pass := 170 * time.Microsecond; pass < 360*time.Microsecond; pass += 997 {
		period := periodBeside(pass)
		if share := shareOfFirstHalf(pass, period); math.Abs(share-0.5) > 0.1 {
			t.Errorf("a pass of %v is sampled every %v, which gives half of it %.2f of the samples", pass, period, share)
		}
	}
}

func TestThePeriodStaysNearTheUsualOne(t *testing.T) {
	for pass := time.Duration(0); pass < 5*time.Millisecond; pass += 997 {
		period := periodBeside(pass)
		if period < shortestFinePeriod || period > 2*usualFinePeriod || (pass == 0 || pass > 360*time.Microsecond) && period != usualFinePeriod {
			t.Errorf("a pass of %v is sampled every %v", pass, period)
		}
	}
}

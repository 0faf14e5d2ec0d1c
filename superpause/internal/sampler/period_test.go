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

func periodFor(t *testing.T, usual, pass time.Duration) time.Duration {
	t.Helper()
	ExpectPasses(pass)
	defer ExpectPasses(0)
	return outOfStep(usual)
}

func TestSamplesDoNotKeepStepWithThePasses(t *testing.T) {
	for _, usual := range []time.Duration{densePeriod, nativeFinePeriod, finePeriod} {
		if share := shareOfFirstHalf(usual-10*time.Microsecond, usual); math.Abs(share-0.5) < 0.2 {
			t.Fatalf("a period of %v gives a share of %.2f, so the model has no fault to avoid", usual, share)
		}
		for pass := usual * 3 / 4; pass < usual*3/2; pass += usual / 100 {
			period := periodFor(t, usual, pass)
			if share := shareOfFirstHalf(pass, period); math.Abs(share-0.5) > 0.1 {
				t.Errorf("a pass of %v is sampled every %v, which gives half of it %.2f of the samples", pass, period, share)
			}
		}
	}
}

func TestThePeriodStaysNearTheUsualOne(t *testing.T) {
	for _, usual := range []time.Duration{densePeriod, nativeFinePeriod, finePeriod} {
		for pass := time.Duration(0); pass < 2*time.Millisecond; pass += 997 {
			period := periodFor(t, usual, pass)
			if period < usual*3/4 || period > 2*usual || (pass == 0 || pass > 2*usual) && period != usual {
				t.Errorf("a pass of %v is sampled every %v, in place of %v", pass, period, usual)
			}
		}
	}
}

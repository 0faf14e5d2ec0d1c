package native

import (
	"math"
	"testing"
	"time"
)

func TestTheCountersRateHoldsOnACoarseClock(t *testing.T) {
	const countsPerNanosecond = 3
	for _, step := range []time.Duration{1, time.Millisecond, 4 * time.Millisecond, 15625 * time.Microsecond} {
		now := 1234567 * time.Nanosecond
		read := func() moment {
			now += 100
			return moment{uint64(now) * countsPerNanosecond, int64(now.Truncate(step))}
		}
		c := calibrate(read)
		for range 5000 {
			now += 1100 * time.Microsecond
			if c.moveTo(read()); math.Abs(c.timePerCount*countsPerNanosecond-1) > 0.02 {
				t.Fatalf("with steps of %v, a count takes %g ns after %v", step, c.timePerCount, now)
			}
		}
	}
}

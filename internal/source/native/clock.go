package native

import (
	"math"
	"sync"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

const (
	// refreshPeriod is how long a clock goes by one comparison with scheduler.Now. The
	// next is then far enough off to give the rate to about one part in 10,000.
	refreshPeriod = time.Millisecond
	// comparisons is how many are made for one, since any may be interrupted.
	comparisons = 3
)

// clock turns readings of the processor's counter, which is what a library reads
// for its zones, into times on scheduler.Now's clock. The counter's rate is not
// published and may drift, so it is measured again and again.
type clock struct {
	count        uint64 // and now, at the same moment
	now          int64
	timePerCount float64
}

var calibratedClock = sync.OnceValue(func() (c clock) {
	c.count, c.now = compareClocks()
	for first := c.now; scheduler.Now()-first < int64(refreshPeriod); {
		time.Sleep(refreshPeriod)
	}
	c.compare()
	return c
})

func (c *clock) time(count uint64) int64 {
	return c.now + int64(float64(int64(count-c.count))*c.timePerCount)
}

// refresh keeps c exact for the readings up to count, which was just taken.
func (c *clock) refresh(count uint64) {
	if time.Duration(c.time(count)-c.now).Abs() >= refreshPeriod {
		c.compare()
	}
}

func (c *clock) compare() {
	count, now := compareClocks()
	if count > c.count && now > c.now { // a machine that has slept may have reset its counter
		c.timePerCount = float64(now-c.now) / float64(count-c.count)
	}
	c.count, c.now = count, now
}

// compareClocks reads both clocks at as nearly the same moment as it can.
func compareClocks() (count uint64, now int64) {
	narrowest := uint64(math.MaxUint64)
	for range comparisons {
		before, during, after := readCounter(), scheduler.Now(), readCounter()
		if gap := after - before; gap <= narrowest {
			count, now, narrowest = before+gap/2, during, gap
		}
	}
	return count, now
}

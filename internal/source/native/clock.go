package native

import (
	"math"
	"sync"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

const (
	// refreshPeriod is how long a clock goes by one comparison with scheduler.Now. The
	// first two are as far apart, which gives the rate to about one part in 10,000.
	refreshPeriod = time.Millisecond
	// ratePeriod is the time over which the rate is measured after that. It is long
	// beside the steps of the coarsest system clock.
	ratePeriod = time.Second
	// comparisons is how many are made for one, since any may be interrupted.
	comparisons = 3
)

// clock turns readings of the processor's counter, which is what a library reads
// for its zones, into times on scheduler.Now's clock. The counter's rate is not
// published and may drift, so it is measured again and again.
type clock struct {
	moment              // the latest
	rateFrom     moment // when the rate was last measured
	timePerCount float64
}

// moment is a reading of both clocks.
type moment struct {
	count uint64
	now   int64
}

var calibratedClock = sync.OnceValue(func() clock { return calibrate(compareClocks) })

// calibrate measures the rate between two steps of the system's clock, which may be coarse.
func calibrate(read func() moment) clock {
	after := func(now int64) moment {
		for {
			if m := read(); m.now > now {
				return m
			}
		}
	}
	first := after(read().now)
	c := clock{moment: after(first.now + int64(refreshPeriod)), rateFrom: first}
	c.measureRate()
	return c
}

func (c *clock) time(count uint64) int64 {
	return c.now + int64(float64(int64(count-c.count))*c.timePerCount)
}

// refresh keeps c exact for the readings up to count, which was just taken.
func (c *clock) refresh(count uint64) {
	if time.Duration(c.time(count)-c.now).Abs() >= refreshPeriod {
		c.moveTo(compareClocks())
	}
}

func (c *clock) moveTo(m moment) {
	if c.moment = m; time.Duration(m.now-c.rateFrom.now) >= ratePeriod {
		c.measureRate()
	}
}

func (c *clock) measureRate() {
	if c.count > c.rateFrom.count { // a machine that has slept may have reset its counter
		c.timePerCount = float64(c.now-c.rateFrom.now) / float64(c.count-c.rateFrom.count)
	}
	c.rateFrom = c.moment
}

// compareClocks reads both clocks at as nearly the same moment as it can.
func compareClocks() (m moment) {
	narrowest := uint64(math.MaxUint64)
	for range comparisons {
		before, during, after := readCounter(), scheduler.Now(), readCounter()
		if gap := after - before; gap <= narrowest {
			m, narrowest = moment{before + gap/2, during}, gap
		}
	}
	return m
}

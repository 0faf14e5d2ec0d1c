package machine

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

const ms = time.Millisecond

func TestPacedTicksFitInEveryPeriod(t *testing.T) {
	const period, step = 100 * ms, 100 * time.Microsecond
	for _, c := range []struct {
		quota, tick time.Duration
		threads     time.Duration
	}{{50 * ms, step, 1}, {50 * ms, 4 * ms, 2}, {50 * ms, 16 * ms, 1}, {50 * ms, 45 * ms, 1}, {100 * ms, 16 * ms, 2}, {150 * ms, 7 * ms, 2}, {400 * ms, 8 * ms, 4}} {
		p := NewPacer(cgroup.Quota{Time: c.quota, Period: period})
		used := []time.Duration{0} // in all, by steps of the clock
		now := func() int64 { return int64(len(used)-1) * int64(step) }
		pass := func(d, threads time.Duration) {
			for range d / step {
				used = append(used, used[len(used)-1]+threads*step)
			}
		}
		for now() < int64(20*period) {
			pass(p.Rest(now(), c.tick*c.threads), 0)
			pass(c.tick, c.threads)
			p.Spend(now(), c.tick*c.threads)
		}
		var most time.Duration
		for end := int(period / step); end < len(used); end++ {
			most = max(most, used[end]-used[end-int(period/step)])
		}
		if usual := used[len(used)-1] / 20; most > c.quota || usual < c.quota/2 {
			t.Errorf("%+v: a period took up to %v and usually %v, want all within the quota and half of it used", c, most, usual)
		}
	}
}

func TestWorkThatCannotFitWaitsOnePeriod(t *testing.T) {
	p := NewPacer(cgroup.Quota{Time: 50 * ms, Period: 100 * ms})
	if rest := p.Rest(0, time.Second); rest != 0 {
		t.Errorf("rests %v with nothing spent", rest)
	}
	p.Spend(0, time.Second)
	if rest := p.Rest(0, time.Second); rest != 102*ms {
		t.Errorf("rests %v, want a period and a slot", rest)
	}
	if p.Forget(); p.Spent(0) != 0 {
		t.Errorf("remembers %v", p.Spent(0))
	}
}

package scheduler

import (
	"slices"
	"time"
)

// The lead is how long before a deadline the threads are due to wake: leadFactor
// times the median of the last wakeSamples wakings, and at most maxLead. The slow
// ones take milliseconds, and covering those would mean spinning as long every time.
const (
	leadFactor  = 2
	wakeSamples = 16
	maxLead     = 1_000_000 // ns
)

// SleepUntil is the wait between a game's ticks. It returns at a deadline on the
// clock of [Now], with the workers ready for a run, or at once if that has passed.
//
// The caller and the workers sleep until just before the deadline, and warm their
// caches through the rest. The pool learns how long that stretch must be on this
// machine: at most 1 ms, and no longer than Options.Spin. It allocates nothing.
func (p *Pool) SleepUntil(deadline int64) {
	if Now() >= deadline {
		return
	}
	alarm := deadline - min(p.wakeTimes.lead(), max(p.spin, 0))
	sleeps := Now() < alarm
	if sleeps {
		p.sleep(alarm)
	}
	p.startWorkers()
	// Unlike Wake, this keeps the CPU: on a busy machine a yield gives it away for milliseconds.
	for p.waking.Load() > 0 && Now() < deadline {
		continue
	}
	if sleeps {
		p.wakeTimes.add(Now() - alarm)
	}
	p.rehearseUntil(deadline)
	spinUntil(deadline)
}

// sleep has the caller and the workers sleep until the alarm. Each takes the last
// stretch on a timer of its own, which is quicker and surer than one waking the others.
func (p *Pool) sleep(alarm int64) {
	if early := alarm - timerOvershoot - Now(); early > 0 {
		p.resting.Store(true)
		time.Sleep(time.Duration(early))
	}
	p.alarm.Store(alarm)
	p.startWorkers()
	sleepExactly(alarm)
}

// wakeTimes holds how long after their alarms the latest sleeps had all threads running.
type wakeTimes struct {
	latest [wakeSamples]int64
	count  uint64
}

func (t *wakeTimes) add(took int64) {
	t.latest[t.count%wakeSamples] = took
	t.count++
}

func (t *wakeTimes) lead() int64 {
	if t.count == 0 {
		return maxLead
	}
	sorted, n := t.latest, min(t.count, wakeSamples)
	slices.Sort(sorted[:n])
	return min(leadFactor*sorted[n/2], maxLead)
}

package machine

import "runtime/metrics"

// interval is the least time between readings. They cost some microseconds,
// and a shorter tick has nothing to explain.
const interval = 200_000

// ThreadTimes is how long a thread has run, and has waited for a core, in nanoseconds.
type ThreadTimes struct{ Ran, Waited int64 }

// Probe follows this process from tick to tick.
type Probe struct {
	samples        [3]metrics.Sample
	cycles, pauses uint64
	marking        bool
	threads        threads
	throttle       throttle
	waitsKnown     bool
	last           int64
}

// Delay is how long this process was kept from running, in nanoseconds.
type Delay struct {
	RunQueue  int64 // its busy threads' waits for a core, summed
	Throttled int64 // how much of that was for a CPU quota
}

// withThrottling adds the time that the kernel counts against a whole control group.
// That is summed over cores, and includes other processes. But a throttled thread counts
// as waiting for a core, so this process lost no more than its threads' longest wait.
func withThrottling(runQueue, longestWait, ofGroup int64) Delay {
	throttled := min(ofGroup, longestWait)
	return Delay{max(runQueue, throttled), throttled}
}

// NewProbe starts a probe at the time now, in nanoseconds.
func NewProbe(now int64) *Probe {
	p := &Probe{last: now - interval, waitsKnown: RunQueueKnown()}
	p.throttle.open("/")
	p.samples[0].Name = "/gc/cycles/total:gc-cycles"
	p.samples[1].Name = "/sched/pauses/total/gc:seconds"
	p.samples[2].Name = "/sched/threads/total:threads"
	p.Read(now)
	p.marking = false
	return p
}

// Read says whether the collector has been at work, and how long this
// process was kept from running, since the last reading.
func (p *Probe) Read(now int64) (gc bool, delay Delay) {
	elapsed := now - p.last
	if elapsed < interval {
		return p.marking, Delay{}
	}
	p.last = now
	metrics.Read(p.samples[:])
	cycles := p.samples[0].Value.Uint64()
	var pauses uint64
	for _, n := range p.samples[1].Value.Float64Histogram().Counts {
		pauses += n
	}
	gc = p.marking || pauses != p.pauses || cycles != p.cycles
	if pauses != p.pauses {
		// A cycle stops the world as marking begins and again as it ends.
		stops := pauses - p.pauses
		if p.marking {
			stops++
		}
		p.marking = stops > 2*(cycles-p.cycles)
	}
	p.cycles, p.pauses = cycles, pauses
	runQueue, longest := p.threads.delay(int(p.samples[2].Value.Uint64()), elapsed)
	if !p.waitsKnown {
		longest = elapsed
	}
	return gc, withThrottling(runQueue, longest, p.throttle.since())
}

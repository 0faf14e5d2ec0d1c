package machine

// ProgramProbe is a Probe of a game that is its own program.
type ProgramProbe struct {
	threads  programThreads
	throttle throttle
	last     int64
}

// ProgramTick is a tick of a program's, as the program timed it.
type ProgramTick struct {
	Total int64
	// Before is how long the tick took to begin once it was asked for, and After how long
	// its thread worked beyond its end.
	Before, After int64
}

// NewProgramProbe follows a process, one of whose threads plays the ticks, from the time now.
func NewProgramProbe(pid, thread int, now int64) *ProgramProbe {
	p := &ProgramProbe{last: now - interval}
	p.threads.open(pid, thread)
	p.throttle.open("/")
	p.Read(now, ProgramTick{})
	return p
}

// Read says how long the program was kept from running in a tick, which is all that it
// has been asked to do since the last reading. own is of the thread that played it.
func (p *ProgramProbe) Read(now int64, tick ProgramTick) (delay Delay, own Stall) {
	elapsed := now - p.last
	if elapsed < interval {
		return Delay{}, Stall{}
	}
	p.last = now
	own = stallIn(tick, p.threads.player())
	others, longest := p.threads.rest(elapsed)
	return withThrottling(own.ForCore+others, max(own.ForCore, longest), p.throttle.since()), own
}

// Stall is the time for which a thread did not run: it was ready, or else blocked.
type Stall struct{ ForCore, Blocked, Ran int64 }

// stallIn leaves out the waits around a tick, such as the one for a core to wake on.
func stallIn(tick ProgramTick, thread ThreadTimes) Stall {
	if thread == (ThreadTimes{}) { // the system keeps no count
		return Stall{}
	}
	idle := max(0, tick.Total-max(0, thread.Ran-tick.After))
	forCore := min(idle, max(0, thread.Waited-tick.Before))
	return Stall{forCore, idle - forCore, thread.Ran}
}

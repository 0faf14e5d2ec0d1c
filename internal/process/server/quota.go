package server

import (
	"os"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/scheduler"
)

// olderSpin is how long an idle worker spins in the releases that know no quotas.
const olderSpin = 5 * time.Millisecond

// adaptToQuota prepares for a CPU quota, if there is one. It returns how long idle
// workers should spin, or 0 for the scheduler's default.
func (s *server) adaptToQuota(g protocol.Game) (spin time.Duration) {
	if g.IgnoreQuota {
		return olderSpin
	}
	s.rests.pacer = machine.NewPacer(cgroup.CPUQuota())
	// Go cuts its threads down to the quota. Workers beyond those would take turns,
	// and the game would be blamed for the wait.
	if threads := min(g.Workers, runtime.NumCPU()); s.underQuota() && threads > runtime.GOMAXPROCS(0) && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(threads)
	}
	return 0
}

func (s *server) underQuota() bool { return s.rests.pacer != nil }

// rests keeps this process within a CPU quota, so that no tick is throttled.
type rests struct {
	pacer   *machine.Pacer // nil without a quota
	program int            // the id of the game's own process, if it has one
	used    time.Duration  // by the game, at the last look
	last    time.Duration  // by the latest tick
}

func (r *rests) spent() time.Duration {
	if r.program != 0 {
		return machine.CPUTime() + machine.CPUTimeOf(r.program)
	}
	return machine.CPUTime()
}

// resume starts a request, before which rbbench's processes have spent so much.
func (r *rests) resume(spent time.Duration) {
	if r.pacer != nil {
		r.pacer.Forget()
		r.pacer.Spend(scheduler.Now(), spent)
		r.used = r.spent()
	}
}

// due returns how long to rest before another tick like the last two.
func (r *rests) due() time.Duration {
	if r.pacer == nil {
		return 0
	}
	now, tick := scheduler.Now(), r.spent()-r.used
	r.pacer.Spend(now, tick)
	next := max(tick, r.last)
	r.used, r.last = r.used+tick, tick
	return r.pacer.Rest(now, next)
}

// rest sleeps for as long as the quota needs before the next tick.
func (s *server) rest() {
	if d := s.rests.due(); d > 0 {
		s.sleep(d)
	}
}

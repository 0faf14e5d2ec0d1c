package machine

import (
	"time"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

const (
	// usableShare of a quota is planned for. The rest is for a tick that is longer than
	// the last, and for the slices of 5 ms that the kernel hands each core in advance.
	usableShare = 0.8
	// slotsInPeriod is how finely a Pacer remembers when time was spent.
	slotsInPeriod = 50
	// A rest takes at least leastRestSlots. The tick after one meets cold caches, so a
	// few long rests disturb less than many short ones.
	leastRestSlots = 5
)

// Pacer says how long to rest so that a CPU quota never runs out. Nothing tells when
// the kernel's periods begin, so it keeps every stretch of that length within the quota.
// Its times are nanoseconds on any clock that starts at 0 or later.
type Pacer struct {
	usable   time.Duration
	slotTime int64
	// slots is a ring. One more than a period's worth, as the newest is not full yet.
	slots [slotsInPeriod + 1]slot
}

// slot is the processor time of the work that ended in the nth stretch of slotTime.
type slot struct {
	n     int64
	spent time.Duration
}

// NewPacer returns a Pacer for a quota, or nil for none.
func NewPacer(q cgroup.Quota) *Pacer {
	if q.Period == 0 {
		return nil
	}
	return &Pacer{usable: time.Duration(usableShare * float64(q.Time)), slotTime: int64(q.Period) / slotsInPeriod}
}

// Spend notes processor time that was used until now.
func (p *Pacer) Spend(now int64, used time.Duration) {
	n := now / p.slotTime
	s := &p.slots[n%int64(len(p.slots))]
	if s.n != n {
		*s = slot{n: n}
	}
	s.spent += used
}

// Forget drops all that was spent.
func (p *Pacer) Forget() { clear(p.slots[:]) }

// Spent is the processor time that still counts against the quota.
func (p *Pacer) Spent(now int64) (spent time.Duration) {
	for _, s := range p.slots {
		if now < p.expiry(s) {
			spent += s.spent
		}
	}
	return spent
}

// expiry is a period after the end of a slot.
func (p *Pacer) expiry(s slot) int64 { return (s.n + 1 + slotsInPeriod) * p.slotTime }

// Rest returns how long to wait before work that needs so much processor time. Work that
// cannot fit waits for the whole quota.
func (p *Pacer) Rest(now int64, next time.Duration) time.Duration {
	room := max(0, p.usable-next)
	if p.Spent(now) <= room {
		return 0
	}
	rest := leastRestSlots * p.slotTime
	for p.Spent(now+rest) > room {
		rest += p.slotTime
	}
	return time.Duration(rest)
}

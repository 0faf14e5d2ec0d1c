package client

import (
	"context"
	"sync"
	"time"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/scheduler"
)

// ledger is what this process and all its game processes have spent of the CPU quota
// that they share.
var ledger = sync.OnceValue(func() *quotaLedger { return &quotaLedger{pacer: machine.NewPacer(cgroup.CPUQuota())} })

type quotaLedger struct {
	pacer *machine.Pacer // nil without a quota
	lock  sync.Mutex
	own   time.Duration // this process's processor time, as far as it is entered
}

// quotaUse is one game process's processor time.
type quotaUse struct {
	entered time.Duration
	turn    time.Duration // of its latest turn
}

// enter notes a game process's new processor time, and this process's. It returns what
// still counts against the quota, and the rest that work of the length next needs.
func (l *quotaLedger) enter(game, next time.Duration) (spent, rest time.Duration) {
	l.lock.Lock()
	defer l.lock.Unlock()
	now, own := scheduler.Now(), machine.CPUTime()
	l.pacer.Spend(now, game+own-l.own)
	l.own = own
	return l.pacer.Spent(now), l.pacer.Rest(now, next)
}

// keepToQuota comes before a request, and the function that it returns after it.
//
// A process that rests by itself is told what the others have spent. A turn of a
// comparison is waited for here, since an older base cannot rest, and both sides must
// be treated alike.
func (p *child) keepToQuota(ctx context.Context, r *protocol.Request) (done func()) {
	l := ledger()
	if l.pacer == nil {
		return func() {}
	}
	isTurn, next := r.Play != nil && r.Play.Core > 0 && !r.Play.Rest, p.quota.turn
	if r.Profile != "" {
		next = cgroup.CPUQuota().Time // what it will profile cannot be known
	}
	spent, rest := l.enter(0, next)
	if isTurn || r.Profile != "" {
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	} else if r.Play != nil || r.Loop != nil {
		r.Spent = spent
	}
	return func() {
		used := max(0, machine.CPUTimeOf(p.info.PID)-p.quota.entered)
		l.enter(used, 0)
		p.quota.entered += used
		if isTurn {
			p.quota.turn = used
		}
	}
}

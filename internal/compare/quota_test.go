package compare_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/result"
)

var halfCPU = cgroup.Quota{Time: 50 * time.Millisecond, Period: 100 * time.Millisecond}

func TestAComparisonInDoubtNamesTheQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Its processes are 0% and 6% slower in turn, about a threshold of 3%.
		base, head := plain(), with(scripted.Work{Function: "main.cloth", Time: 60 * time.Microsecond}, func(p scripted.Pass) bool { return p.Process%2 == 0 })
		base.Throttled = func(int, int) time.Duration { return time.Millisecond }
		head.Throttled = base.Throttled
		b := builds(t, base, head)
		b.MaxTime, b.Quota = 5*time.Second, halfCPU
		got, err := b.Compare(t.Context())
		if err != nil || got.Verdict != result.Inconclusive || !strings.Contains(got.Reason, "CPU quota of 0.5 CPUs throttled the game: raise") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestTheHeadIgnoresAQuotaOnlyIfTheBaseDoes(t *testing.T) {
	for _, baseKnows := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			base, head := plain(), plain()
			base.OldBuild = !baseKnows
			ignores := map[int]bool{}
			head.Fail = func(process int, r protocol.Request) error {
				if r.Open != nil {
					ignores[process] = r.Open.IgnoreQuota
				} else if ignores[process] == baseKnows {
					t.Fatalf("the base knows quotas: %v, and the head ignores them: %v", baseKnows, ignores[process])
				}
				return nil
			}
			b := builds(t, base, head)
			b.Quota, b.Head.Game.Workers = halfCPU, 2
			if got, err := b.Compare(t.Context()); err != nil || got.Verdict != result.Pass {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

package e2e

import (
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestArenaVerifiesUnderRollback(t *testing.T) {
	s := newSandbox(t)
	var sums []string
	for _, preset := range []string{"naive", "shipped"} {
		res := decode[result.Result](s.run("verify arena --set players=5 --ticks 60 --json --set preset=" + preset).wantExit(0))
		for _, c := range res.Verification.Checks {
			if c.Name != "recording" && c.Name != "effects" && c.Verdict != result.Pass {
				t.Errorf("%s: %+v", preset, c)
			}
		}
		sums = append(sums, res.FinalChecksum)
	}
	res := decode[result.Result](s.run("run arena --set players=5 --ticks 60 --pause off --json").wantExit(0))
	if set := res.Settings; set.Players != 5 || set.Rate != 30 || set.Budget != 33_333_333 || res.Rollbacks != 0 {
		t.Errorf("got %d rollbacks with %+v", res.Rollbacks, set)
	}
	if sums[0] != res.FinalChecksum || sums[1] != res.FinalChecksum {
		t.Errorf("the presets end at %v, and the run at %s", sums, res.FinalChecksum)
	}

	// A starter file must not switch off the checks of rollback.
	s.run("init --result " + defaultOut).wantExit(0)
	if set := decode[result.Result](s.run("verify --json").wantExit(0)).Settings; set.Players != 5 || set.Rollback != 7 {
		t.Errorf("after init, verify has %+v", set)
	}
}

func TestArenaIsSoakedUnderRollbackAndTimedWithout(t *testing.T) {
	s := newSandbox(t)
	// Every timed match breaks this budget, and so shows its depth.
	res := decode[result.Soak](s.soakUntil("2", "arena --set players=2 --ticks 10 --budget off --budget-snapshot 1B"))
	if depths := res.Shards[0].Depths; depths[7] == 0 || len(res.Failures) != 1 || res.Failures[0].Rollback != 0 {
		t.Errorf("got the depths %v and the failures %+v", depths, res.Failures)
	}
}

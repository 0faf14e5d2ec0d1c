package e2e

import (
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestAdviceAndCompetingThreads(t *testing.T) {
	s := newSandbox(t)
	s.write("game.toml", `task = [{name = "ai", cost = "200us"}, {name = "hud", cost = "5us", after = ["ai"]}]`)
	wantText(t, s.run("run game.toml --compete render").wantExit(2).stderr.String(), "render=6ms")
	p := s.run("run game.toml --ticks 40 --budget off --pause off --compete render=2ms,audio=1ms").wantExit(0)
	wantText(t, p.stdout.String(), "predicted", "make ai twice as fast", "render (2 ms) and audio (1 ms) take the mean tick")
	res := s.load(defaultOut)
	for n, tick := range res.Series {
		if b := tick.Breakdown; b.Work+b.WorkerWait+b.ExclusiveWait+b.Overhead != tick.Total {
			t.Errorf("tick %d of %d ns is split into %+v", n, tick.Total, b)
		}
	}
	if c := res.Competition; c.Alone.P50 == 0 || c.Beside.P50 == 0 || len(res.Scaling) != 16 {
		t.Errorf("competition %+v, scaling %+v", c, res.Scaling)
	}
}

func TestSaveStrategiesEndOnOneChecksum(t *testing.T) {
	s := newSandbox(t)
	sums := map[string]bool{}
	for _, flags := range []string{"--save all", "--save confirmed", "--save speculative --rollback 3", "--save confirmed --rollback 0"} {
		res := decode[result.Result](s.run("run --ticks 30 --budget off --pause off --json " + flags).wantExit(0))
		if sums[res.FinalChecksum] = true; res.SnapshotBytes.Min == 0 {
			t.Errorf("%s: a tick has no snapshot size", flags)
		}
	}
	if len(sums) != 1 {
		t.Errorf("checksums %v", sums)
	}
}

package sweep

import (
	"strconv"
	"testing"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// networkSweep has three variants, a to c, with a budget of 10.
func networkSweep(key string, p99, worst [3]int64, pauses [3]int) *result.Sweep {
	s := &result.Sweep{Key: key}
	for i, value := range []string{"a", "b", "c"} {
		v := result.Variant{
			Value: value, Settings: result.Settings{Rollback: i, Budget: 10, Net: "rtt=1ms"}, Verdict: result.Pass, Ticks: 9, FinalChecksum: "a",
			Tick: result.Stats{Mean: int64(i + 1), P90: worst[i], P99: p99[i], Max: worst[i]}, NetPauses: pauses[i], Network: &result.Network{},
		}
		if v.Tick.Max > 10 {
			v.Verdict = result.Fail
		}
		s.Variants = append(s.Variants, v)
	}
	return s
}

func TestNetworkSweepAnswer(t *testing.T) {
	for _, c := range []struct {
		key        string
		p99, worst [3]int64
		pauses     [3]int
		want       string
	}{
		{"net.rtt", [3]int64{1, 2, 11}, [3]int64{1, 2, 11}, [3]int{0, 0, 4}, "the game fits 10 ns up to rtt b; it net-pauses from rtt c"},
		{"net.rtt", [3]int64{1, 11, 3}, [3]int64{1, 11, 3}, [3]int{0, 4, 0}, "the game fits 10 ns up to rtt a; it net-pauses at rtt b"},
		{"net.loss", [3]int64{1, 2, 3}, [3]int64{1, 2, 3}, [3]int{}, "the game fits 10 ns up to loss c, the most tried; it never net-pauses"},
		{"net.rtt", [3]int64{1, 2, 11}, [3]int64{20, 20, 20}, [3]int{}, "the game does not fit 10 ns even at rtt a, though 99 ticks in 100 do up to b; it never net-pauses"},
		{"rollback", [3]int64{1, 2, 11}, [3]int64{1, 2, 11}, [3]int{9, 4, 0}, "the deepest rollback that fits 10 ns is 1; it net-pauses up to rollback b"},
		{
			"save", [3]int64{}, [3]int64{12, 7, 8}, [3]int{1, 1, 1},
			"the longest tick fits 10 ns at save b, c; save b has the best longest tick (7 ns) and save a the best mean (1 ns); it net-pauses at every value of save",
		},
	} {
		s := networkSweep(c.key, c.p99, c.worst, c.pauses)
		if answerSweep(s, nil); s.Answer != c.want {
			t.Errorf("got %q, want %q", s.Answer, c.want)
		}
	}
}

func TestOnlyVariantsWithTheSameInputsMustAgree(t *testing.T) {
	for name, c := range map[string]struct {
		key    string
		change func(i int, v *result.Variant)
		desync bool
	}{
		"peers":               {"net.rtt", func(i int, v *result.Variant) { v.Settings.Net = strconv.Itoa(i) }, true},
		"disconnected":        {"net.rtt", func(i int, v *result.Variant) { v.Ticks -= i / 2 }, false},
		"after a disconnect":  {"net", func(i int, v *result.Variant) { v.Ticks += min(i, 1) }, true},
		"clients by network":  {"net.rtt", func(i int, v *result.Variant) { v.Network.Mode, v.Settings.Net = result.NetClient, strconv.Itoa(i) }, false},
		"clients by window":   {"rollback", func(_ int, v *result.Variant) { v.Network.Mode = result.NetClient }, false},
		"clients by strategy": {"save", func(_ int, v *result.Variant) { v.Network.Mode, v.Settings.Rollback = result.NetClient, 7 }, true},
	} {
		s := networkSweep(c.key, [3]int64{}, [3]int64{}, [3]int{})
		for i := range s.Variants {
			c.change(i, &s.Variants[i])
		}
		s.Variants[2].FinalChecksum = "b"
		if answerSweep(s, nil); s.Desync != c.desync {
			t.Errorf("%s: %s", name, s.Answer)
		}
	}
}

func TestRestoreIsOverTheTicksThatRestore(t *testing.T) {
	inputs := plan.NewInputs(9, 2, 1)
	builder := plan.NewBuilder(2, 1)
	v := new(variant)
	for tick := range 9 {
		p, best := &plan.Plan{Restore: plan.NoRestore}, sweptTick{tick: 10}
		if tick == 5 {
			p.Restore, p.Passes, best.restore = 4, []plan.Pass{{Frame: 4, Inputs: inputs.Frame(4), Save: true}}, 7
		}
		p.Passes = append(p.Passes, plan.Pass{Frame: tick, Inputs: inputs.Frame(tick), New: true, Save: true})
		builder.Add(p)
		v.best = append(v.best, best)
	}
	v.job.Match.Plans = builder.Finish(&plan.Plan{Restore: plan.NoRestore})
	if got := v.summarize(); got.Restore.P50 != 7 || got.Rollbacks != 1 || got.ResimulatedFrames != 1 {
		t.Errorf("got %+v", got)
	}
}

package sweep

import (
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

func TestSweepAnswer(t *testing.T) {
	for _, c := range []struct {
		key          string
		usual, worst [3]int64
		want         string
	}{
		{"rollback", [3]int64{4, 8, 12}, [3]int64{5, 9, 13}, "the deepest rollback that fits 10 ns is 1"},
		{"rollback", [3]int64{1, 2, 3}, [3]int64{1, 2, 3}, "the deepest rollback that fits 10 ns is 2, the deepest tried"},
		{"rollback", [3]int64{11, 12, 13}, [3]int64{11, 12, 13}, "no rollback fits 10 ns, not even 0"},
		{"rollback", [3]int64{4, 8, 12}, [3]int64{20, 30, 40}, "no rollback fits 10 ns: a spike breaks it at every depth; ordinary ticks (9 in 10) fit up to depth 1"},
		{"set.n", [3]int64{12, 4, 6}, [3]int64{13, 5, 7}, "the longest tick fits 10 ns at n 1, 2; the fastest is n 1 (median tick 4 ns)"},
	} {
		s := &result.Sweep{Key: c.key}
		for i := range 3 {
			v := result.Variant{
				Value: strconv.Itoa(i), Settings: result.Settings{Rollback: i, Budget: 10}, Verdict: result.Pass,
				Tick: result.Stats{P50: c.usual[i], P90: c.usual[i], Max: c.worst[i]}, FinalChecksum: "a",
			}
			if v.Tick.Max > 10 {
				v.Verdict = result.Fail
			}
			s.Variants = append(s.Variants, v)
		}
		if answerSweep(s, nil); s.Answer != c.want {
			t.Errorf("got %q, want %q", s.Answer, c.want)
		}
		s.Variants[2].FinalChecksum = "b"
		if answerSweep(s, nil); s.Desync != (c.key == "rollback") || s.Desync != strings.HasPrefix(s.Answer, "desync") {
			t.Errorf("%s with two checksums: %q", c.key, s.Answer)
		}
	}
}

func TestOnlyARepeatedBreachFailsAVariant(t *testing.T) {
	slow, quick, queued := protocol.Times{Tick: 20}, protocol.Times{Tick: 5}, protocol.Times{Tick: 20, RunQueue: 15}
	for name, c := range map[string]struct {
		rounds []protocol.Times
		want   result.Verdict
	}{
		"one hiccup":  {[]protocol.Times{slow, quick}, result.Pass},
		"twice":       {[]protocol.Times{slow, slow}, result.Inconclusive},
		"two hiccups": {[]protocol.Times{slow, slow, quick}, result.Pass},
		"always":      {[]protocol.Times{slow, slow, slow}, result.Fail},
		"once busy":   {[]protocol.Times{queued, slow, slow, slow}, result.Fail},
		"busy":        {[]protocol.Times{queued, queued, queued}, result.Inconclusive},
	} {
		v := &variant{Variant: result.Variant{Settings: result.Settings{Budget: 10}}}
		for _, times := range c.rounds {
			v.fold(0, times)
			v.Rounds++
		}
		if again := v.wanted() > 0; v.verdict() != c.want || again != (c.want == result.Inconclusive) {
			t.Errorf("%s: got %s, another round %v, want %s", name, v.verdict(), again, c.want)
		}
	}
}

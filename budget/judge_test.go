package budget_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

const ms = 1_000_000

// machine gives a tick of run 0 or of a replay.
type machine func(run, tick int) result.Tick

// judgeWithReplays supplies replays for as long as Judge asks for them.
func judgeWithReplays(t *testing.T, m machine, contended bool, b budget.Budget) (budget.Judgement, *result.Result) {
	t.Helper()
	series := func(run, ticks int) (s []result.Tick) {
		for tick := range ticks {
			s = append(s, m(run, tick))
		}
		return s
	}
	noise := result.Noise{Known: true, Contended: contended}
	res := &result.Result{Series: series(0, 300), Noise: noise}
	for range 20 {
		j, err := budget.Judge(res, []budget.Budget{b})
		if err != nil {
			t.Fatal(err)
		}
		if j.ReplayTicks == 0 {
			return j, res
		}
		res.Replays = append(res.Replays, result.Replay{Series: series(len(res.Replays)+1, j.ReplayTicks), Noise: noise})
	}
	t.Fatal("Judge never stops asking for replays")
	return budget.Judgement{}, nil
}

func slowIf(slow func(run, tick int) bool) machine {
	return func(run, tick int) result.Tick {
		if slow(run, tick) {
			return result.Tick{Total: 30 * ms}
		}
		return result.Tick{Total: 10 * ms}
	}
}

func TestVerdicts(t *testing.T) {
	collections := func(waited int64) machine {
		return func(run, tick int) result.Tick {
			if tick%60 == 10+run {
				return result.Tick{Total: 30 * ms, GC: true, RunQueue: waited}
			}
			return result.Tick{Total: 10 * ms}
		}
	}
	for _, c := range []struct {
		name      string
		machine   machine
		contended bool
		stat      string
		want      result.Verdict
		replays   int
	}{
		{"clean", slowIf(func(_, _ int) bool { return false }), false, "", result.Pass, 0},
		{"a spike", slowIf(func(_, tick int) bool { return tick == 50 }), false, "", result.Fail, 2},
		{"a hiccup", slowIf(func(run, tick int) bool { return run == 0 && tick == 50 }), false, "", result.Pass, 2},
		{"two hiccups that coincide", slowIf(func(run, tick int) bool { return run < 2 && tick == 50 }), false, "", result.Pass, 4},
		{"one lucky replay", slowIf(func(run, tick int) bool { return run != 1 && tick == 50 }), false, "", result.Fail, 4},
		{"every other run", slowIf(func(run, tick int) bool { return run%2 == 0 && tick == 50 }), false, "", result.Inconclusive, 5},
		{"stalls in every run", slowIf(func(run, tick int) bool { return tick == 50-run }), false, "", result.Inconclusive, 5},
		{"a timer, under load", slowIf(func(run, tick int) bool { return tick == 50+9*run }), true, "", result.Inconclusive, 5},
		{"always over", slowIf(func(_, _ int) bool { return true }), false, "", result.Fail, 2},
		{"a rare spike under p99", slowIf(func(_, tick int) bool { return tick == 50 }), false, "p99", result.Pass, 0},
		{"frequent spikes under p99", slowIf(func(_, tick int) bool { return tick%20 == 0 }), false, "p99", result.Fail, 2},
		{"collections that wander", collections(0), false, "", result.Fail, 2},
		{"collections under load", collections(20 * ms), true, "", result.Inconclusive, 5},
		{"a light game, always delayed", func(_, _ int) result.Tick { return result.Tick{Total: 25 * ms, RunQueue: 15 * ms} },
			true, "", result.Inconclusive, 7},
		{"a heavy game, always delayed", func(_, _ int) result.Tick { return result.Tick{Total: 60 * ms, RunQueue: 30 * ms} },
			true, "", result.Fail, 2},
		{"a light game, often delayed", func(run, tick int) result.Tick {
			waited := int64((run+tick)%3) * 8 * ms
			return result.Tick{Total: 10*ms + waited, RunQueue: waited}
		}, true, "", result.Pass, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			j, res := judgeWithReplays(t, c.machine, c.contended, budget.Budget{Quantity: "tick", Stat: c.stat, Limit: 16 * ms})
			if j.Verdict != c.want || len(res.Replays) != c.replays {
				t.Errorf("%s after %d replays, want %s after %d: %s", j.Verdict, len(res.Replays), c.want, c.replays, j.Reason)
			}
		})
	}
}

func TestASmallPieceIsNotExcusedByTheDelayOfItsWholeTick(t *testing.T) {
	const limit, delay = 20_000, 60_000
	for _, c := range []struct {
		name          string
		restore, tick int64
		stat          string
		contended     bool
		want          result.Verdict
	}{
		{"small", 50_000, 6 * ms, "p50", false, result.Fail},
		{"small, by its mean", 50_000, 6 * ms, "mean", false, result.Fail},
		{"small and within its limit", 15_000, 6 * ms, "p50", false, result.Pass},
		{"small, by its longest", 50_000, 6 * ms, "max", false, result.Inconclusive},
		{"small, under load", 50_000, 6 * ms, "p50", true, result.Inconclusive},
		{"a large share", 50_000, 700_000, "p50", false, result.Inconclusive},
	} {
		j, _ := judgeWithReplays(t, func(_, _ int) result.Tick {
			return result.Tick{Depth: 7, Total: c.tick, Restore: c.restore, RunQueue: delay}
		}, c.contended, budget.Budget{Quantity: budget.Restore, Stat: c.stat, Limit: limit})
		if got := j.Checks[0]; got.Verdict != c.want {
			t.Errorf("%s: %s, want %s: %s", c.name, got.Verdict, c.want, got.Reason)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	res := &result.Result{Workload: "g", Tasks: []result.Task{{Name: "physics"}}, Parts: []result.Part{{Name: "world"}}}
	for b, want := range map[budget.Budget]string{
		{Quantity: "task.physcs"}:       `g has no task "physcs": did you mean "physics"?`,
		{Quantity: "part.wrld.bytes"}:   `did you mean "world"?`,
		{Quantity: "zone.ai"}:           "g has no zones",
		{Quantity: "tikc"}:              `did you mean "tick"?`,
		{Quantity: "tick", Stat: "p98"}: `no statistic "p98"`,
	} {
		if _, err := budget.Judge(res, []budget.Budget{b}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", b, err, want)
		}
	}
}

func ExampleJudge() {
	res := &result.Result{Series: []result.Tick{{SnapshotBytes: 900 << 10}, {SnapshotBytes: 3 << 20}}}
	j, err := budget.Judge(res, []budget.Budget{{Quantity: "snapshot_bytes", Limit: 1 << 20}})
	fmt.Println(j.Verdict, j.Reason, err)
	// Output: fail snapshot_bytes.max is 3 MiB, over 1 MiB <nil>
}

package soak

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestASoakDoesNotPassWhatItDidNotMeasure(t *testing.T) {
	noRestore := whyUnmeasured([]result.Check{
		{Name: "tick.max", Verdict: result.Inconclusive, Limit: 5, Measured: 9, Reason: "is over"},
		{Name: "restore.max", Verdict: result.Inconclusive, Limit: 5, Reason: "was not measured"},
	}, false)
	const tooCoarse = "is too near for the clock"
	if why := whyUnmeasured([]result.Check{{Verdict: result.Inconclusive, Limit: 5, Measured: 6, Reason: tooCoarse}}, true); !strings.Contains(why, tooCoarse) {
		t.Errorf("on a coarse clock the reason is %q", why)
	}
	short := result.Settings{Ticks: 5, Rollback: 60}
	for _, c := range []struct {
		shard    result.Shard
		failures []result.Failure
		want     result.Verdict
		reason   string
	}{
		{result.Shard{Matches: 3, Settings: short}, nil, result.Inconclusive, "--ticks 61"},
		{result.Shard{Matches: 3, Settings: short}, []result.Failure{{Kind: result.FailureDesync, Fails: true}}, result.Fail, "1 desync"},
		{result.Shard{Matches: 3, Settings: result.Settings{Rollback: 60}}, nil, result.Pass, "no failure"},
		{result.Shard{Matches: 3, Budgeted: true}, nil, result.Inconclusive, "restore.max was not measured"},
	} {
		res := result.Soak{Shards: []result.Shard{c.shard}, Failures: c.failures}
		conclude(&res, noRestore)
		if res.Verdict != c.want || !strings.Contains(res.Reason, c.reason) {
			t.Errorf("%+v: got %s (%s), want %s (%s)", c.shard, res.Verdict, res.Reason, c.want, c.reason)
		}
	}
}

package compare_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/result"
)

func TestASlowerBuildNeverPassesOnACoarseClock(t *testing.T) {
	const us, ms = time.Microsecond, time.Millisecond
	game := func(pass, step time.Duration, old bool) *scripted.Game {
		return &scripted.Game{ClockStep: step, OldBuild: old, Work: func(scripted.Pass) []scripted.Work {
			return []scripted.Work{{Function: "main.physics", Time: pass}}
		}}
	}
	for name, c := range map[string]struct {
		base, head *scripted.Game
		want       result.Verdict
		reason     string
	}{
		"both are coarse":           {game(40*us, ms, false), game(60*us, ms, false), result.Inconclusive, "the clock moves in steps of 1 ms"},
		"an old base is coarse":     {game(40*us, ms, true), game(60*us, 0, false), result.Inconclusive, "the base's clock moves in steps of up to 1 ms"},
		"an old base's never moves": {game(2*us, time.Second, true), game(3*us, 0, false), result.Inconclusive, "up to 15.6 ms"},
		"an old base is fine":       {game(40*us, 0, true), game(60*us, 0, false), result.Fail, "over the threshold"},
		"ticks of many steps":       {game(50*ms, ms, false), game(75*ms, ms, false), result.Fail, "over the threshold"},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := builds(t, c.base, c.head)
			b.Profile = false
			got, err := b.Compare(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) || (got.BaseClockStep > 0) != (c.want == result.Inconclusive) {
				t.Errorf("%s: got %+v", name, got)
			}
		})
	}
}

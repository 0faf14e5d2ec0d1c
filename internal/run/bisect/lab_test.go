package bisect

import (
	"errors"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestAComparisonWithoutPairsSkipsTheCommitAtFault(t *testing.T) {
	for _, c := range []struct {
		comparison result.Comparison
		want       Skip
	}{
		{result.Comparison{}, Skip{Commit: "old", Cause: NoRun}},
		{result.Comparison{BaseClockStep: 1e6}, Skip{Commit: "old", Cause: CoarseClock}},
		{result.Comparison{ClockStep: 1e6}, Skip{Commit: "new", Cause: CoarseClock}},
	} {
		err := trial{Question: Question{Base: "old", Head: "new"}}.checkPairs(&c.comparison)
		if got, ok := errors.AsType[*unusable](err); !ok || got.Skip != c.want {
			t.Errorf("%+v: got %v, want %+v", c.comparison, err, c.want)
		}
	}
}

package triage

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestNoticesOfOneKindAreGivenOnce(t *testing.T) {
	clip := func(path string, notices ...string) *played {
		return &played{TriagedClip: result.TriagedClip{Path: path}, res: &result.Result{Notices: notices}}
	}
	got := clipNotices([]*played{clip("ann"), clip("eu/bo", "bo parts at frame 7"), clip("cy", "cy parts at frame 90", "the clock is coarse")})
	want := []string{"in eu/bo and 1 other clip, bo parts at frame 7", "in cy, the clock is coarse"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

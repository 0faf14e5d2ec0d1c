package verify

import (
	"path/filepath"
	"testing"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/replay"
)

func TestAnExhibitOfAnyDepthIsReadWithoutANotice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "inputs.csv")
	for depth := 1; depth <= plan.MaxDepth; depth++ {
		ticks, players := 2*depth+20, 1+depth/2%2
		truth, guesses := plan.NewInputs(ticks, players, 1), plan.NewInputs(ticks, players, 1)
		for frame := range ticks {
			for player := range players {
				truth.Frame(frame)[player], guesses.Frame(frame)[player] = byte(frame%100), byte(100+frame%101)
			}
		}
		var v verifier
		v.Inputs = truth
		check := func(plans *plan.List, last int) {
			t.Helper()
			match := job.Match{Inputs: truth, FirstFrame: -123 * (depth % 2)}
			if _, err := writeRecording(match, path, replay.WriterOptions{Confirmed: true}, v.exhibitOf(plans, last).Passes); err != nil {
				t.Fatal(err)
			}
			r, err := replay.Open(path)
			if err != nil {
				t.Fatalf("depth %d, to tick %d: %v", depth, last, err)
			}
			if len(r.Notices) > 0 {
				t.Fatalf("depth %d, to tick %d: %q", depth, last, r.Notices)
			}
		}
		// A desync may show before the first correction, at it, or only at the end.
		mispredicted := plan.Mispredicted(truth, guesses, ticks, depth)
		for _, last := range []int{depth - 1, depth, ticks} {
			check(mispredicted, last)
		}
		// The deepest ramp starts with all the others, which take long to write.
		if depth <= 40 || depth == plan.MaxDepth {
			check(plan.Forced(truth, depth+5, depth), depth+5)
		}
	}
}

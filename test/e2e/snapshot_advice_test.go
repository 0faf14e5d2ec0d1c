package e2e

import (
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestSnapshotAdviceIsOfRunsThatAskForMoreThanTimes(t *testing.T) {
	s := newSandbox(t)
	s.write("game.toml", `task = [{name = "ai", cost = "1us"}]
part = [{name = "level", size = "1MiB"}, {name = "sparks", size = "8KiB", cosmetic = true}]`)
	const run = "run game.toml --ticks 10 --workers 1 --budget off --pause off"
	wantText(t, s.run(run).wantExit(0).stdout.String(), "never changed in this match", "predicted: leaving out", "level[")
	a := s.load(defaultOut).SnapshotAdvice
	// A model changes one word of each part in a frame, and its tasks' own.
	if level := a.Parts[0]; a.Frames != 10 || level.Bytes != 1<<20 || level.Constant < level.Bytes-200 || level.Changing > 32 || !a.Parts[1].Cosmetic {
		t.Errorf("got %d frames and %+v", a.Frames, level.ByteUse)
	}
	if res := decode[result.Result](s.run(run + " --no-verify --json").wantExit(0)); res.SnapshotAdvice != nil {
		t.Error("a run for times alone was surveyed")
	}
}

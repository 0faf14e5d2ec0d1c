package e2e

import (
	"os"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/verify/crosscheck"
	"github.com/rbbench/rbbench/result"
)

// A variable that results record stands in for a build setting.
func init() {
	register(game.Workload{
		Name: "unportable", Description: "counts otherwise under GOGC=77", Players: 2, InputSize: 2,
		New: func(game.Setup) (game.Game, error) { return unportable{new(counter)}, nil },
	})
}

type unportable struct{ *counter }

func (g unportable) Step(f *game.Frame) {
	if g.counter.Step(f); f.Number() == 12 && os.Getenv("GOGC") == "77" {
		g.sum++
	}
}

func TestVerifyComparesTwoStoredResults(t *testing.T) {
	s := newSandbox(t)
	s.run("verify unportable --ticks 30 -o a").wantExit(0)
	s.run("run unportable --ticks 20 --rollback 2 --no-verify -o b" + untimed).wantExit(0)
	s.run("verify unportable --ticks 30 --seed 2 -o c").wantExit(0)
	other := s.command("verify unportable --ticks 30 -o d")
	other.cmd.Env = append(other.cmd.Env, "GOGC=77")
	other.start().wait().wantExit(0)

	wantText(t, s.run("verify a b").wantExit(0).stdout.String(), "each of 20 frames")
	wantText(t, s.run("verify a c").wantExit(2).stderr.String(), "not of the same match", "the seed", "the inputs differ")
	wantText(t, s.run("verify a nowhere").wantExit(2).stderr.String(), "nowhere")
	wantText(t, s.run("verify a d").wantExit(1).stdout.String(), "frame 12", "GOGC")
	o := decode[crosscheck.Outcome](s.run("verify a d --json").wantExit(1))
	if o.Desync.Frame != 12 || o.Desync.Diagnosis != result.DifferentBuild || len(o.Differences) != 1 || o.Differences[0].Values[1] != "77" {
		t.Errorf("got %+v, %+v", o, o.Desync)
	}
}

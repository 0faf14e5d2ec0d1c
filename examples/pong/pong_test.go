package main

import (
	"testing"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

func TestMain(m *testing.M) {
	rbbench.TestMain(m, game.Workload{
		Name: "pong", Players: 2, InputSize: game.PadSize,
		New: func(game.Setup) (game.Game, error) { return &pong{X: width / 2, DX: 9, DY: 5}, nil },
	})
}

// A size is exact and a desync fails any gate, so a busy machine cannot change
// this verdict.
func TestRollback(t *testing.T) {
	res := rbbench.Gate(t, "--ticks=120", "--pause=off", "--budget=off", "--budget-snapshot=32")
	if res.Rollbacks != 119 {
		t.Errorf("%d rollbacks, want one in every tick but the first", res.Rollbacks)
	}
}

package rbbench_test

import (
	"testing"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

func TestMain(m *testing.M) {
	rbbench.TestMain(m, game.Workload{Name: "clock", New: func(game.Setup) (game.Game, error) { return new(rbbench.Clock), nil }})
}

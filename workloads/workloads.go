// Package workloads holds rbbench's built-in games.
package workloads

import (
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/workloads/internal/arena"
	"github.com/rbbench/rbbench/workloads/internal/fighter"
	"github.com/rbbench/rbbench/workloads/internal/physics"
)

// All returns the built-in workloads, the default first.
func All() []game.Workload {
	return []game.Workload{fighter.Workload(), physics.Workload(), arena.Workload()}
}

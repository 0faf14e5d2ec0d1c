//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/workloads"
)

// A shape is a graph in topological order.
type shape []node

type node struct {
	steps int // of compute
	after []int
}

const emptyTasks = 256

func chain() shape {
	s := make(shape, emptyTasks)
	for i := 1; i < len(s); i++ {
		s[i].after = []int{i - 1}
	}
	return s
}

// fan is a source, 254 independent tasks and a sink.
func fan() shape {
	s := make(shape, emptyTasks)
	sink := len(s) - 1
	for i := 1; i < sink; i++ {
		s[i].after = []int{0}
		s[sink].after = append(s[sink].after, i)
	}
	return s
}

// wavefront is a grid whose cells follow those above and to the left.
func wavefront() shape {
	const side = 16
	s := make(shape, emptyTasks)
	for i := range s {
		if i >= side {
			s[i].after = append(s[i].after, i-side)
		}
		if i%side > 0 {
			s[i].after = append(s[i].after, i-1)
		}
	}
	return s
}

// layers is the game graph: 8 layers of 8 uneven tasks, about 0.5 ms in all.
// Each follows up to three of the layer before.
func layers(stepsPerNs float64) shape {
	random := rand.New(rand.NewPCG(1, 2))
	s := make(shape, 64)
	for i := range s {
		s[i].steps = int((0.25 + 1.5*random.Float64()) * 500_000 / 64 * stepsPerNs)
		for range min(i/8, 1) * 3 {
			if dep := (i/8-1)*8 + random.IntN(8); !slices.Contains(s[i].after, dep) {
				s[i].after = append(s[i].after, dep)
			}
		}
	}
	return s
}

// fighter is one resimulated pass of that game, with a node for each chunk and
// the median cost that it has on one worker.
func fighter(stepsPerNs float64) (shape, error) {
	const ticks, depth = 60, 7
	all := workloads.All()
	w := all[slices.IndexFunc(all, func(w game.Workload) bool { return w.Name == "fighter" })]
	setup, err := w.Setup(1)
	if err != nil {
		return nil, err
	}
	g, err := w.New(setup)
	if err != nil {
		return nil, err
	}
	plans := plan.Forced(plan.Seeded(1, ticks, w.Players, w.InputSize, 60), ticks, depth)
	e, err := engine.New(g, engine.Options{Workers: 1, InputSize: w.InputSize, Window: plans.Window})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	costs, cursor := map[[2]int][]float64{}, plans.Cursor()
	for range ticks {
		t, err := e.Run(cursor.Next())
		if err != nil {
			return nil, err
		}
		for i, step := range t.Steps {
			if step.Phase != timing.Resimulate {
				continue
			}
			for _, span := range t.StepSpans(nil, i) {
				call := [2]int{int(span.Task), int(span.Chunk)}
				costs[call] = append(costs[call], float64(span.End-span.Start))
			}
		}
	}

	var s shape
	tasks, ends := game.SpecOf(g).Tasks, map[int][]int{}
	var expand func(task int) []int
	expand = func(task int) []int {
		if ends[task] != nil {
			return ends[task]
		}
		var after []int
		for _, edge := range e.Layout().Edges[timing.Resimulate] {
			if edge.To == task {
				after = append(after, expand(edge.From)...)
			}
		}
		slices.Sort(after)
		after = slices.Compact(after)
		// An empty node between two groups spares the peers an edge for each pair.
		if len(after) > 1 && tasks[task].Chunks() > 1 {
			s = append(s, node{after: after})
			after = []int{len(s) - 1}
		}
		for chunk := range tasks[task].Chunks() {
			ends[task] = append(ends[task], len(s))
			s = append(s, node{steps: int(median(costs[[2]int{task, chunk}]) * stepsPerNs), after: after})
		}
		return ends[task]
	}
	for i, t := range tasks {
		if t.When == game.EveryPass {
			expand(i)
		}
	}
	return s, nil
}

// bound returns the fewest steps in which the workers could finish: the larger
// of the critical path and an even share of the work.
func (s shape) bound() float64 {
	work, path := 0, make([]int, len(s))
	for i, n := range s {
		for _, dep := range n.after {
			path[i] = max(path[i], path[dep])
		}
		path[i] += n.steps
		work += n.steps
	}
	return max(float64(slices.Max(path)), float64(work)/workers)
}

// checkOrder checks that order has each task once, after its dependencies.
func (s shape) checkOrder(order []int) error {
	if len(order) != len(s) {
		return fmt.Errorf("ran %d tasks of %d", len(order), len(s))
	}
	done := make([]bool, len(s))
	for _, task := range order {
		if task < 0 || task >= len(s) || done[task] {
			return fmt.Errorf("ran task %d, which is unknown or had already run", task)
		}
		for _, dep := range s[task].after {
			if !done[dep] {
				return fmt.Errorf("ran task %d before its dependency %d", task, dep)
			}
		}
		done[task] = true
	}
	return nil
}

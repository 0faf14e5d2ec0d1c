package analysis

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// model is the scheduler's policy on one graph, without threads: a free worker
// takes the ready call of highest priority, and then of longest remaining path.
type model struct {
	*graph
	after    [][]int // by task
	runs     []bool  // by task: it is part of this graph
	priority []int
	onParts  bool
}

// newModels compiles tasks as the engine would, so that dropping an edge or a
// task moves the exclusive order as it really would.
func newModels(tasks []result.Task, parts []result.Part) (models [timing.Phases]*model, err error) {
	declared := make([]scheduler.Task, len(tasks))
	for i, t := range tasks {
		declared[i] = scheduler.Task{Name: t.Name, After: t.After, Exclusive: t.Exclusive, Run: func(_, _ int) {}}
	}
	compiled, err := scheduler.Compile(declared)
	if err != nil {
		return models, err
	}
	runsIn := func(phase timing.Phase, task int) bool {
		if phase.OnParts() {
			return true
		}
		when := tasks[task].When
		return (when == "confirm") == (phase == timing.Confirm) && (when != "render" || phase == timing.Render)
	}
	l := &timing.Layout{Tasks: tasks, Parts: parts}
	for _, phase := range []timing.Phase{timing.Resimulate, timing.Render, timing.Confirm} {
		l.Edges[phase] = compiled.Only(func(task int) bool { return runsIn(phase, task) }).Edges()
	}
	for phase, g := range newGraphs(l) {
		if g == nil {
			continue
		}
		n := len(g.order)
		m := &model{graph: g, after: make([][]int, n), runs: make([]bool, n), priority: make([]int, n), onParts: timing.Phase(phase).OnParts()}
		for task := range n {
			m.runs[task] = runsIn(timing.Phase(phase), task)
			if !m.onParts {
				m.priority[task] = tasks[task].Priority
			}
			for _, other := range g.before[task] {
				m.after[other] = append(m.after[other], task)
			}
		}
		models[phase] = m
	}
	return models, nil
}

// callOverhead is about what the scheduler and its clock add to a call, in nanoseconds.
const callOverhead = 100

// simulate returns how long a step takes, given each task's chunks' costs. The
// task halved, if there is one, takes half its time.
func (m *model) simulate(costs [][]int64, workers, halved int) int64 {
	n := len(m.order)
	cost := func(task, chunk int) int64 {
		if task == halved && !m.onParts {
			return costs[task][chunk]/2 + callOverhead
		}
		return costs[task][chunk] + callOverhead
	}
	chunks, path, waiting := make([]int, n), make([]int64, n), make([]int, n)
	ready := &readyTasks{priority: m.priority, path: path}
	for _, task := range slices.Backward(m.order) {
		if !m.runs[task] || len(costs[task]) == 0 {
			continue
		}
		chunks[task], waiting[task] = len(costs[task]), len(m.before[task])
		for _, other := range m.after[task] {
			path[task] = max(path[task], path[other])
		}
		var sum int64
		for chunk := range chunks[task] {
			sum += cost(task, chunk)
		}
		path[task] += sum / int64(chunks[task]) * int64((chunks[task]+workers-1)/workers)
		if waiting[task] == 0 {
			ready.add(task)
		}
	}
	type call struct {
		task int
		end  int64
	}
	var running []call
	var now int64
	started, finished := make([]int, n), make([]int, n)
	for ready.Len()+len(running) > 0 {
		for len(running) < workers && ready.Len() > 0 {
			task := ready.first()
			running = append(running, call{task, now + cost(task, started[task])})
			started[task]++
			if started[task] == chunks[task] {
				ready.removeFirst()
			}
		}
		first := slices.MinFunc(running, func(a, b call) int { return cmp.Compare(a.end, b.end) })
		task, at := first.task, slices.Index(running, first)
		now, running = first.end, slices.Delete(running, at, at+1)
		finished[task]++
		if finished[task] < chunks[task] {
			continue
		}
		for _, other := range m.after[task] {
			waiting[other]--
			if waiting[other] == 0 && chunks[other] > 0 {
				ready.add(other)
			}
		}
	}
	return now
}

package analysis

import (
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

	// Scratch for one step, so a model serves one goroutine at a time.
	progress []progress // by task
	ready    readyTasks
	running  []call
}

// progress counts a task's chunks, and the tasks that it still waits for.
type progress struct{ chunks, started, finished, waiting int }

// call is a chunk that is running.
type call struct {
	task int
	end  int64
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
		m.progress, m.ready = make([]progress, n), readyTasks{priority: m.priority, path: make([]int64, n)}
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
	if m.onParts {
		halved = -1
	}
	m.prepare(costs, workers, halved)
	ready, running, now := &m.ready, m.running[:0], int64(0)
	for ready.len()+len(running) > 0 {
		for len(running) < workers && ready.len() > 0 {
			task := ready.first()
			p := &m.progress[task]
			running = append(running, call{task, now + callTime(costs[task][p.started], task == halved)})
			if p.started++; p.started == p.chunks {
				ready.removeFirst()
			}
		}
		first := 0
		for i := 1; i < len(running); i++ {
			if running[i].end < running[first].end {
				first = i
			}
		}
		done := running[first]
		for i := first + 1; i < len(running); i++ { // too few to be worth a call of copy
			running[i-1] = running[i]
		}
		now, running = done.end, running[:len(running)-1]
		m.finishChunk(done.task)
	}
	m.running = running
	return now
}

func callTime(cost int64, halved bool) int64 {
	if halved {
		cost /= 2
	}
	return cost + callOverhead
}

// prepare works out each task's remaining path, and queues those that wait for no other.
func (m *model) prepare(costs [][]int64, workers, halved int) {
	path := m.ready.path
	clear(path)
	clear(m.progress)
	for _, task := range slices.Backward(m.order) {
		chunks := len(costs[task])
		if !m.runs[task] || chunks == 0 {
			continue
		}
		m.progress[task] = progress{chunks: chunks, waiting: len(m.before[task])}
		var longest, own int64
		for _, other := range m.after[task] {
			longest = max(longest, path[other])
		}
		for _, cost := range costs[task] {
			own += callTime(cost, task == halved)
		}
		if chunks > 1 {
			own = own / int64(chunks) * int64((chunks+workers-1)/workers)
		}
		if path[task] = longest + own; len(m.before[task]) == 0 {
			m.ready.add(task)
		}
	}
}

// finishChunk queues the tasks that waited only for this chunk.
func (m *model) finishChunk(task int) {
	p := &m.progress[task]
	if p.finished++; p.finished < p.chunks {
		return
	}
	for _, other := range m.after[task] {
		next := &m.progress[other]
		if next.waiting--; next.waiting == 0 && next.chunks > 0 {
			m.ready.add(other)
		}
	}
}

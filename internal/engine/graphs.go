package engine

import (
	"fmt"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// compile builds a graph for each phase that has more than one thing to run.
func (e *Engine) compile() error {
	if err := e.compileTasks(); err != nil || len(e.ring.parts) < 2 || e.remote != nil {
		return err
	}
	for phase, run := range map[timing.Phase]func(worker, part int){timing.Save: e.savePart, timing.Restore: e.loadPart} {
		tasks := make([]scheduler.Task, len(e.ring.parts))
		for i, part := range e.ring.parts {
			tasks[i] = scheduler.Task{Name: part.Name, Run: func(worker, _ int) { run(worker, i) }}
		}
		g, err := scheduler.Compile(tasks)
		if err != nil {
			return err
		}
		e.graphs[phase] = g
	}
	return nil
}

func (e *Engine) compileTasks() error {
	all := e.spec.Tasks
	if len(all) == 0 {
		return nil
	}
	tasks := make([]scheduler.Task, len(all))
	for i := range all {
		t := &all[i]
		tasks[i] = scheduler.Task{
			Name: t.Name, After: t.After, Exclusive: t.Exclusive, Priority: t.Priority, Chunks: t.Chunks(),
			Run: func(worker, chunk int) {
				e.begin(worker, i)
				if t.Run != nil {
					t.Run(e.workers[worker].frame)
				} else {
					t.RunChunk(e.workers[worker].frame, chunk)
				}
				e.end(worker)
			},
		}
	}
	g, err := scheduler.Compile(tasks)
	if err != nil {
		return err
	}
	e.graphs[timing.Resimulate] = g.Only(func(i int) bool { return all[i].When == game.EveryPass })
	e.graphs[timing.Render] = g.Only(func(i int) bool { return all[i].When != game.OnConfirm })
	e.graphs[timing.Confirm] = g.Only(func(i int) bool { return all[i].When == game.OnConfirm })
	if e.graphs[timing.Resimulate].Len() == 0 {
		return fmt.Errorf("none of the game's %d tasks runs on every pass, so there is nothing to resimulate", len(all))
	}
	return nil
}

// tune tells the graphs what their tasks cost in the last tick, so that the
// longest path, or the largest part, starts first. Costs change slowly, so
// after the first ticks it does that only now and then.
func (e *Engine) tune() {
	const every = 16
	e.ticks++
	if e.ticks > every && e.ticks%every != 0 || e.remote != nil {
		return
	}
	var tuned [timing.Phases]bool
	first := 0
	for _, step := range e.tick.Steps {
		if g := e.graphs[step.Phase]; g != nil && !tuned[step.Phase] {
			g.Tune(e.tick.Spans[first:step.SpanEnd])
			tuned[step.Phase] = true
		}
		first = step.SpanEnd
	}
}

// describe fills in the layout.
func (e *Engine) describe() {
	l, s := &e.layout, e.spec
	l.Abilities = []string{}
	for _, ability := range []struct {
		found bool
		name  string
	}{
		{len(s.Tasks) > 0, "tasks"},
		{len(s.Tasks) > 0 && e.remote != nil, OwnJobs},
		{len(s.Parts) > 0 && !e.ring.slots || len(e.ring.parts) > 1, "parts"},
		{!e.ring.hasBytes, "slots"},
		{s.FixUp != nil, "fix-up"},
		{s.Checksum != nil, "checksum"},
		{s.Dump != nil, "dump"},
	} {
		if ability.found {
			l.Abilities = append(l.Abilities, ability.name)
		}
	}
	when := [...]string{game.EveryPass: "every", game.RenderOnly: "render", game.OnConfirm: "confirm"}
	for _, t := range s.Tasks {
		l.Tasks = append(l.Tasks, result.Task{Name: t.Name, When: when[t.When], After: t.After, Exclusive: t.Exclusive, Priority: t.Priority, Chunks: t.Chunks()})
	}
	if len(l.Tasks) == 0 {
		l.Tasks = []result.Task{{Name: "step", When: when[game.EveryPass], Chunks: 1}}
	}
	for _, p := range e.ring.parts {
		l.Parts = append(l.Parts, result.Part{Name: p.Name, Cosmetic: p.Cosmetic})
	}
	for phase, g := range e.graphs {
		if g != nil {
			l.Edges[phase] = g.Edges()
		}
	}
}

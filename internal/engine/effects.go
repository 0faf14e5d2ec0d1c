package engine

import (
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/playback"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// effects keeps reconciling out of the timed tick. A request only joins its
// worker's list, and the reconciler gets the lists between ticks.
type effects struct {
	reconciler *playback.Reconciler
	used       bool // the game has asked for something
	now        int  // the frame being shown
	// rewound says that the next tick has run before, and was counted then.
	rewound bool
}

// listen has a worker collect the game's requests.
func (e *Engine) listen(worker int) {
	w := &e.workers[worker]
	w.requests = make([]playback.Request, 0, playback.Reserved)
	ask := func(r playback.Request) {
		if task := e.position.Running[worker].Index - 1; task >= 0 && len(e.spec.Tasks) > 0 {
			when := e.spec.Tasks[task].When
			r.Once, r.ConfirmedOnly = when == game.RenderOnly, r.ConfirmedOnly || when == game.OnConfirm
		}
		r.Frame = w.pass.Number - e.origin
		w.requests = append(w.requests, r)
	}
	w.pass.StartEffect = func(effect game.Effect) { ask(playback.Request{Effect: effect}) }
	w.pass.StopEffect = func(name string, id uint64) {
		ask(playback.Request{Effect: game.Effect{Name: name, ID: id}, Stop: true})
	}
}

// collect hands the reconciler the requests of a tick that has run to its end.
func (f *effects) collect(p *plan.Plan, workers []worker) {
	if f.rewound {
		f.rewound = false
		f.drop(workers)
		return
	}
	for i := range workers {
		f.used = f.used || len(workers[i].requests) > 0
	}
	// The final plan has no new frame, but time passes all the same.
	f.now++
	if len(p.Passes) > 0 {
		f.now = max(f.now, p.Passes[len(p.Passes)-1].Frame)
	}
	if !f.used {
		return
	}
	if p.Restore != plan.NoRestore {
		f.reconciler.Restore(p.Restore)
	}
	for i := range workers {
		w := &workers[i]
		f.reconciler.Ask(w.requests...)
		w.requests = w.requests[:0]
	}
	f.reconciler.EndTick(f.now, p.ConfirmTo)
}

// drop forgets the requests of a tick that does not count.
func (*effects) drop(workers []worker) {
	for i := range workers {
		workers[i].requests = workers[i].requests[:0]
	}
}

// Effects counts what has become of the game's effects. It is nil if there
// were none.
func (e *Engine) Effects() *result.Effects { return e.effects.reconciler.Counts() }

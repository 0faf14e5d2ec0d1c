package engine

import (
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/ledger"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// effects stands between the game's requests and the ledger. A request only
// joins its worker's list, and the ledger gets the lists between ticks.
type effects struct {
	ledger *ledger.Ledger
	used   bool // the game has asked for something
	now    int  // the frame being shown
	// rewound says that the next tick has run before, and was counted then.
	rewound bool
}

// listen has a worker collect the game's requests.
func (e *Engine) listen(worker int) {
	w := &e.workers[worker]
	w.requests = make([]ledger.Request, 0, ledger.Room)
	ask := func(r ledger.Request) {
		if task := e.position.Running[worker].Index - 1; task >= 0 && len(e.spec.Tasks) > 0 {
			when := e.spec.Tasks[task].When
			r.Once, r.ConfirmedOnly = when == game.RenderOnly, r.ConfirmedOnly || when == game.OnConfirm
		}
		r.Frame = w.pass.Number
		w.requests = append(w.requests, r)
	}
	w.pass.StartEffect = func(effect game.Effect) { ask(ledger.Request{Effect: effect}) }
	w.pass.StopEffect = func(name string, id uint64) { ask(ledger.Request{Effect: game.Effect{Name: name, ID: id}, Stop: true}) }
}

// collect ends, for the ledger, a tick that has run whole.
func (f *effects) collect(p *plan.Plan, workers []worker) {
	for i := range workers {
		if f.rewound {
			workers[i].requests = workers[i].requests[:0]
		}
		f.used = f.used || len(workers[i].requests) > 0
	}
	if f.rewound {
		f.rewound = false
		return
	}
	// The settling plan has no new frame, but time passes all the same.
	if f.now++; len(p.Passes) > 0 {
		f.now = max(f.now, p.Passes[len(p.Passes)-1].Frame)
	}
	if !f.used {
		return
	}
	if p.Restore != plan.NoRestore {
		f.ledger.Restore(p.Restore)
	}
	for i := range workers {
		w := &workers[i]
		f.ledger.Ask(w.requests...)
		w.requests = w.requests[:0]
	}
	f.ledger.EndTick(f.now, p.ConfirmTo)
}

// Effects counts what has become of the game's effects. It is nil if there
// were none.
func (e *Engine) Effects() *result.Effects { return e.effects.ledger.Counts() }

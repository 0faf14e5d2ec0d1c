// Package scripted is a process.Process for tests. Its game takes the times and
// shows the stacks that a script gives it, so every answer is known.
//
// It sleeps for as long as its ticks take. Use it inside synctest.Test, where a
// sleep takes no real time.
package scripted

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// Pass is one simulation of a frame.
type Pass struct {
	Process int // counted from 0, in the order of starting
	Tick    int
	Frame   int
	Looped  bool // the process has run this tick before
}

// Work is the time that a pass spends in one function.
type Work struct {
	Function string
	Time     time.Duration
	Blocked  bool  // it waits, and takes no processor time
	Allocs   int64 // of a KiB each
}

// Game is a script. Only Work must be set.
type Game struct {
	Work     func(Pass) []Work
	RunQueue func(process, tick int) time.Duration
	Checksum func(process, tick int) uint64
	// Fail may answer a request with an error, such as a *process.Crash.
	Fail func(process int, r protocol.Request) error

	Started, Closed int // processes
}

// Job returns a job of so many ticks on g, at depth 3 with a budget of 10 ms, and
// with no check against a straight run. change may alter those settings.
func (g *Game) Job(ticks int, change func(*settings.Run)) (job.Job, error) {
	w := game.Workload{Name: "scripted", Players: 2, InputSize: 1}
	s := settings.Run{
		Source: source.Catalog{w}.Named(w.Name), Workload: w, Ticks: ticks, Rollback: 3, Saving: plan.Saving{Strategy: plan.SaveAll},
		Rate: 60, Workers: 1, NoVerify: true, Pause: settings.PauseOff, Incidents: 5, Threshold: 0.03, MaxTime: time.Minute,
		Budgets: []budget.Budget{{Quantity: budget.Tick, Limit: int64(10 * time.Millisecond)}},
	}
	if change != nil {
		change(&s)
	}
	return job.New(job.Env{Starter: g.Start, Observer: job.Quiet}, s, nil)
}

// Start is a process.Starter.
func (g *Game) Start(_ context.Context, o process.Options) (process.Process, error) {
	p := &running{game: g, number: g.Started, options: o, cursor: o.Plans.Cursor(), log: []byte(timing.Magic)}
	if err := p.fail(protocol.Request{Open: &protocol.Open{Game: o.Game}}); err != nil {
		return nil, err
	}
	g.Started++
	return p, nil
}

type running struct {
	game    *Game
	number  int
	options process.Options
	cursor  *plan.Cursor
	plan    *plan.Plan // the last one run
	log     []byte
	profile *recorder // or nil
}

func (p *running) Info() process.Info {
	return process.Info{PID: p.number, Layout: &timing.Layout{
		Tasks: []result.Task{{Name: "step", When: "every", Chunks: 1}}, Parts: []result.Part{{Name: "state"}},
	}}
}

func (p *running) Close() error {
	p.game.Closed++
	if p.options.Log == "" {
		return nil
	}
	return os.WriteFile(p.options.Log, p.log, 0o600)
}

func (p *running) fail(r protocol.Request) error {
	if p.game.Fail == nil {
		return nil
	}
	return p.game.Fail(p.number, r)
}

func (p *running) Do(ctx context.Context, r protocol.Request) (reply *protocol.Reply, err error) {
	if err := cmp.Or(p.fail(r), ctx.Err()); err != nil {
		return nil, err
	}
	reply = new(protocol.Reply)
	switch {
	case r.Play != nil:
		p.play(r.Play, reply)
	case r.Loop != nil:
		err = p.loop(r.Loop, reply)
	case r.Profile != "":
		p.profile = newRecorder(r.Profile)
	case r.Collect:
		reply.Profile, err = p.profile.encode()
		p.profile = nil
	case !r.Finish:
		err = errors.New("the script has no answer to this request")
	}
	reply.Next, reply.Checksum = p.cursor.Tick, p.checksum()
	return reply, err
}

func (p *running) checksum() uint64 {
	if p.game.Checksum == nil {
		return uint64(p.cursor.Tick)
	}
	return p.game.Checksum(p.number, p.cursor.Tick-1)
}

func (p *running) play(play *protocol.Play, reply *protocol.Reply) {
	for p.cursor.Tick < min(play.To, p.options.Plans.Ticks) && !reply.Stopped {
		p.plan = p.cursor.Next()
		t := p.run(false)
		for range play.Again {
			p.run(true)
		}
		p.log = t.Append(p.log)
		reply.Times = append(reply.Times, protocol.Times{Tick: t.Total(), RunQueue: t.RunQueue, Tasks: []int64{t.Total()}})
		reply.Stopped = play.StopOver > 0 && t.Total() > play.StopOver
	}
}

func (p *running) loop(l *protocol.Loop, reply *protocol.Reply) (err error) {
	if p.cursor.Tick == l.Tick {
		p.plan = p.cursor.Next()
		p.run(false)
	} else if p.cursor.Tick != l.Tick+1 {
		return errors.New("the process is not at the tick to loop")
	}
	p.profile = newRecorder(l.Profiler)
	var t *timing.Tick
	for start := time.Now(); time.Since(start) < l.Duration; reply.Iterations++ {
		t = p.run(true)
	}
	reply.Median = t.Total()
	for i := range t.Steps {
		start, end := t.Bounds(i)
		reply.Steps = append(reply.Steps, end-start)
	}
	reply.Profile, err = p.profile.encode()
	p.profile = nil
	return err
}

// run takes as long as the current plan. Its restore and saves take a microsecond.
func (p *running) run(looped bool) *timing.Tick {
	tick := p.cursor.Tick - 1
	t := &timing.Tick{PartBytes: []int{1}, Checksum: p.checksum()}
	step := func(phase timing.Phase, frame int, d time.Duration) {
		t.Steps = append(t.Steps, timing.Step{Phase: phase, Frame: frame, End: t.Total() + int64(d)})
	}
	if p.plan.Restore != plan.NoRestore {
		step(timing.Restore, p.plan.Restore, time.Microsecond)
	}
	for _, pass := range p.plan.Passes {
		phase, took := timing.Resimulate, time.Duration(0)
		if pass.New {
			phase = timing.Render
		}
		if pass.New && !looped && p.game.RunQueue != nil {
			took = p.game.RunQueue(p.number, tick)
			t.RunQueue = int64(took)
		}
		for _, w := range p.game.Work(Pass{p.number, tick, pass.Frame, looped}) {
			took += w.Time
			t.Allocs, t.AllocBytes = t.Allocs+w.Allocs, t.AllocBytes+w.Allocs<<10
			p.profile.add(phase, pass.Frame, w)
		}
		step(phase, pass.Frame, took)
		if pass.Save {
			step(timing.Save, pass.Frame+1, time.Microsecond)
		}
	}
	time.Sleep(time.Duration(t.Total()))
	return t
}

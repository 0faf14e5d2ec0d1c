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
	"math/rand/v2"
	"os"
	"slices"
	"sync"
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

// Pass is one simulation of a frame, or the save or restore of a snapshot.
type Pass struct {
	Process      int // counted from 0, in the order of starting
	Tick         int
	Frame        int
	Looped       bool // the process has run this tick before
	Warm         bool // the process had a warm-up
	New          bool // the frame is rendered
	AfterRestore bool // it is the first pass since one, or the save after that
	SecondPass   bool // since a restore
}

// Work is the time that a pass spends in one function.
type Work struct {
	Function string
	Time     time.Duration
	Blocked  bool // it waits, and takes no processor time
	// Labelled waits say which task they are of, as a library's do and Go's do not.
	Labelled bool
	// Holder is what another goroutine runs meanwhile, with the lock that is waited for.
	Holder string
	// Collecting work is the garbage collector's, on the function's behalf.
	Collecting bool
	// Runtime is the label of that name, which says what a JIT is doing.
	Runtime string
	// Hidden work is the kernel's, for so many page faults, and is not sampled.
	Hidden     bool
	PageFaults int64
	Allocs     int64 // of a KiB each
}

// Game is a script. Only Work must be set.
type Game struct {
	// A save or restore with no script takes a microsecond.
	Work, Save, Restore func(Pass) []Work
	RunQueue            func(process, tick int) time.Duration
	// Throttled is how long a CPU quota stops a tick.
	Throttled func(process, tick int) time.Duration
	// Machine says how long some processor time takes just now, and how long the
	// thread waits for a core besides.
	Machine func(time.Duration) (took, waited time.Duration)
	// OtherWaits is how long the game's other threads wait for a core in each tick.
	OtherWaits time.Duration
	// NotesWaits lets the game log each call's wait for a core, when asked to.
	NotesWaits bool
	// ClockStep makes its clock coarse. An OldBuild does not tell of that, and knows no quotas.
	ClockStep time.Duration
	OldBuild  bool
	// Chance, if set, has the profilers sample at their real rates, with the luck
	// that comes with that. Otherwise they are exact.
	Chance   rand.Source
	Checksum func(process, tick int) uint64
	// Fail may answer a request with an error, such as a *process.Crash.
	Fail func(process int, r protocol.Request) error

	Started, Closed int // processes
	starting        sync.Mutex
}

// Job returns a job of so many ticks on g, at depth 3 with a budget of 10 ms, and
// with no check against a straight run. change may alter those settings.
func (g *Game) Job(ticks int, change func(*settings.Run)) (job.Job, error) {
	w := game.Workload{Name: "scripted", Players: 2, InputSize: 1, Controls: []game.Control{{Name: "stick", Kind: game.Axis}}}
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
	g.starting.Lock()
	defer g.starting.Unlock()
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
	clock   int64     // the true time, at the start of the next tick
}

func (p *running) Info() process.Info {
	info := process.Info{PID: p.number, Waits: p.game.NotesWaits, Quota: !p.game.OldBuild, Layout: &timing.Layout{
		Tasks: []result.Task{{Name: "step", When: "every", Chunks: 1}}, Parts: []result.Part{{Name: "state"}},
	}}
	if !p.game.OldBuild {
		info.ClockStep, info.TellsClock = int64(p.game.ClockStep), true
	}
	return info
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
		p.profile = newRecorder(r.Profile, p.game.Chance)
	case r.Collect:
		err = p.collect(reply)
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
		if !play.Waits {
			t.Waits = nil
		}
		p.log = t.Append(p.log)
		reply.Times = append(reply.Times, protocol.Times{Tick: t.Total(), RunQueue: t.RunQueue, Throttled: t.Throttled, Tasks: []int64{t.Total()}})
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
	p.profile = newRecorder(l.Profiler, p.game.Chance)
	var totals []time.Duration
	var steps [][]int64
	for start := time.Now(); time.Since(start) < l.Duration; reply.Iterations++ {
		t := p.run(true)
		totals, steps = append(totals, time.Duration(t.Total())), slices.Grow(steps, len(t.Steps))[:len(t.Steps)]
		for i := range t.Steps {
			start, end := t.Bounds(i)
			steps[i] = append(steps[i], end-start)
		}
	}
	reply.SetTimes(totals, steps)
	return p.collect(reply)
}

func (p *running) collect(reply *protocol.Reply) (err error) {
	reply.Kernel = p.profile.kernel
	reply.Profile, err = p.profile.encode()
	p.profile = nil
	return err
}

// run takes as long as the current plan.
func (p *running) run(looped bool) *timing.Tick {
	t := &timing.Tick{PartBytes: []int{1}, Checksum: p.checksum()}
	at := Pass{Process: p.number, Tick: p.cursor.Tick - 1, Frame: p.plan.Restore, Looped: looped, Warm: p.options.Game.WarmUp > 0}
	if p.plan.Restore != plan.NoRestore {
		p.step(t, timing.Restore, at, p.game.Restore)
	}
	for i, pass := range p.plan.Passes {
		phase := timing.Resimulate
		if pass.New {
			phase = timing.Render
		}
		at.Frame, at.New, at.AfterRestore = pass.Frame, pass.New, i == 0 && p.plan.Restore != plan.NoRestore
		at.SecondPass = i == 1 && p.plan.Restore != plan.NoRestore
		p.step(t, phase, at, p.game.Work)
		if at.Frame++; pass.Save {
			p.step(t, timing.Save, at, p.game.Save)
		}
	}
	t.RunQueue = min(t.RunQueue+int64(p.game.OtherWaits), t.Total())
	time.Sleep(time.Duration(t.Total()))
	p.readOnClock(t)
	return t
}

// step adds one step to a tick.
func (p *running) step(t *timing.Tick, phase timing.Phase, at Pass, script func(Pass) []Work) {
	var took, waited, blocked time.Duration
	var works []Work
	if script == nil {
		took = time.Microsecond
	} else {
		works = script(at)
	}
	if phase == timing.Render && !at.Looped && p.game.RunQueue != nil {
		waited = p.game.RunQueue(p.number, at.Tick)
	}
	if phase == timing.Render && !at.Looped && p.game.Throttled != nil {
		throttled := p.game.Throttled(p.number, at.Tick)
		waited, t.Throttled = waited+throttled, int64(throttled)
	}
	for _, w := range works {
		if p.game.Machine != nil && !w.Blocked {
			var wait time.Duration
			w.Time, wait = p.game.Machine(w.Time)
			waited += wait
		}
		took += w.Time
		if w.Blocked {
			blocked += w.Time
		}
		t.Allocs, t.AllocBytes, t.GC = t.Allocs+w.Allocs, t.AllocBytes+w.Allocs<<10, t.GC || w.Collecting
		p.profile.add(phase, p.options.From.Origin()+at.Frame, w) // labels have the game's own frames
	}
	t.RunQueue += int64(waited)
	if waited+blocked > 0 {
		t.Waits = append(t.Waits, timing.Wait{At: t.Total(), ForCore: int64(waited), Blocked: int64(blocked)})
	}
	t.Steps = append(t.Steps, timing.Step{Phase: phase, Frame: at.Frame, End: t.Total() + int64(took+waited)})
}

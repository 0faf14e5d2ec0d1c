package server

import (
	"fmt"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/scheduler"
)

func (s *server) play(p *protocol.Play, reply *protocol.Reply) error {
	if len(p.Compete) > 0 {
		defer s.competitors.start(p.Compete, p.Period)()
	}
	if err := s.moveTo(p.Core); err != nil {
		return err
	}
	if p.Count {
		stockThreads()
	}
	if p.Waits {
		defer s.noteWaits(reply)()
	}
	if p.Rest && p.Rate > 0 { // or the first deadlines would pass in the rest after the set-up
		s.rest()
	}
	s.engine.Wake()
	spinUntil(scheduler.Now() + int64(p.SpinFirst))
	s.forgetDelays()
	first, start := s.cursor.Tick, scheduler.Now()
	for s.cursor.Tick < min(p.To, s.plans.Ticks) && !reply.Stopped {
		var deadline int64
		if err := s.next(p.StopOver > 0 || p.Again > 0); err != nil {
			return err
		}
		if p.Rest {
			s.rest()
		}
		if p.Rate > 0 {
			deadline = start + int64(float64(s.cursor.Tick-first)*float64(time.Second)/p.Rate)
			s.waitUntil(deadline)
		}
		t, err := s.run(p.Count)
		if err == nil && p.Again > 0 {
			err = s.repeat(p)
		}
		if err != nil {
			return err
		}
		gc, delay := s.delaysOf(t)
		t.GC, t.RunQueue, t.Throttled, t.Late = gc, min(delay.RunQueue, t.Total()), min(delay.Throttled, t.Total()), 0
		if p.Rate > 0 {
			t.Late = t.Start - deadline
		}
		if t.Checksum, err = s.engine.Checksum(); err != nil {
			return err
		}
		if s.logging {
			s.record = t.Append(s.record[:0])
			if err := s.recorder.Log(s.record); err != nil {
				return err
			}
		}
		if p.Times {
			reply.Times = append(reply.Times, timesOf(t, s.engine.Layout()))
		}
		reply.Checksum, reply.Stopped = t.Checksum, p.StopOver > 0 && t.Total() > p.StopOver
	}
	return nil
}

// moveTo has the game go on on a core, unless that is 0.
func (s *server) moveTo(core int) error {
	if core > 0 && s.program != nil {
		return s.program.moveTo(core)
	} else if core > 0 {
		moveToCore(core)
	}
	return nil
}

// delaysOf says whether the collector was at work in a tick that has just run, and how long
// the game was kept from running.
func (s *server) delaysOf(t *timing.Tick) (gc bool, delay machine.Delay) {
	if s.program != nil {
		return s.program.read(t, s.engine.LastExchange())
	}
	return s.probe.Read(t.Start + t.Total())
}

// forgetDelays keeps those until now from the next tick.
func (s *server) forgetDelays() {
	if s.program != nil {
		s.program.probe.Read(scheduler.Now(), machine.ProgramTick{})
	} else {
		s.probe.Read(scheduler.Now())
	}
}

// next moves on to the following plan, and if asked makes it rewindable.
func (s *server) next(mark bool) error {
	position := s.recorder.Position()
	position.Tick, s.marked = int64(s.cursor.Tick), -1
	s.plan = s.cursor.Next()
	if !mark {
		return nil
	}
	s.marked = int(position.Tick)
	return s.engine.PrepareRewind(s.plan)
}

// run executes the current plan. ReadMemStats is the only exact count of
// allocations, and it stops the world.
func (s *server) run(count bool) (*timing.Tick, error) {
	if s.stopProfile != nil {
		return s.runCountingKernel()
	}
	if !count {
		return s.engine.Run(s.plan)
	}
	runtime.ReadMemStats(&s.memory)
	allocs, bytes := s.memory.Mallocs, s.memory.TotalAlloc
	t, err := s.engine.Run(s.plan)
	if err != nil {
		return nil, err
	}
	runtime.ReadMemStats(&s.memory)
	t.Allocs, t.AllocBytes = int64(s.memory.Mallocs-allocs), int64(s.memory.TotalAlloc-bytes)
	return t, nil
}

// waitUntil sleeps, then spins through the last stretch: a sleep overshoots
// by a millisecond or so. The workers are woken in time to be spinning too.
// Under a CPU quota it only sleeps.
func (s *server) waitUntil(deadline int64) {
	spin := 2 * time.Millisecond
	if s.underQuota() {
		spin = 0
	}
	s.sleep(time.Duration(deadline-scheduler.Now()) - spin)
	spinUntil(deadline)
}

// sleep leaves the workers ready for a tick.
func (s *server) sleep(d time.Duration) {
	time.Sleep(d)
	s.engine.Wake()
	s.forgetDelays() // what happened while idle is not the tick's
}

func spinUntil(deadline int64) {
	for scheduler.Now() < deadline {
		continue
	}
}

func (s *server) finish(reply *protocol.Reply) (err error) {
	if s.cursor.Tick != s.plans.Ticks {
		return fmt.Errorf("cannot finish at tick %d of %d", s.cursor.Tick, s.plans.Ticks)
	}
	reply.Observations, reply.DroppedObservations = s.engine.Observations()
	if err := s.next(false); err != nil {
		return err
	}
	if _, err := s.engine.Run(s.plan); err != nil {
		return err
	}
	reply.Effects = s.engine.Effects()
	reply.Checksum, err = s.engine.Checksum()
	return err
}

func timesOf(t *timing.Tick, layout *timing.Layout) protocol.Times {
	times := protocol.Times{Tick: t.Total(), RunQueue: t.RunQueue, Throttled: t.Throttled, GC: t.GC, Tasks: make([]int64, len(layout.Tasks))}
	var spans []scheduler.Span
	for i, step := range t.Steps {
		switch start, end := t.Bounds(i); step.Phase {
		case timing.Restore:
			times.Restore += end - start
		case timing.Save:
			times.Save += end - start
		default:
			spans = t.StepSpans(spans[:0], i)
			for _, span := range spans {
				times.Tasks[span.Task] += span.End - span.Start
			}
		}
	}
	return times
}

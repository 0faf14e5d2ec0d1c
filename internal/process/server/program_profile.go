package server

import (
	"cmp"
	"errors"
	"sync"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine/outside"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/superpause"
)

// programProfiler samples a program from outside, while the engine tells it of the ticks.
type programProfiler struct {
	outside.Profiler
	engine *engine.Engine
	hosted *hosted
}

// noHeap refuses a heap profile, which would be of this process and not of the program.
type noHeap struct{}

func (noHeap) Start() (func() ([]byte, error), error) {
	return nil, errors.New("the allocations of a game that is its own program cannot be profiled")
}

// profilerOfProgram is [server.profiler] for a program.
func (s *server) profilerOfProgram(kind superpause.Kind) superpause.Profiler {
	if kind == superpause.Heap || kind == protocol.EveryAllocation {
		return noHeap{}
	}
	p := programProfiler{outside.NewProfiler(string(kind), s.program.pid(), s.program.Game.Thread), s.engine, s.program}
	s.engine.Follow(p, s.program.zone)
	return p
}

func (p programProfiler) EndTickBetween(start, end int64) {
	p.EndTick(start, end, p.engine.LastExchange().Collected)
}

func (p programProfiler) Start() (func() ([]byte, error), error) {
	stop, err := p.Profiler.Start()
	if err != nil {
		return nil, err
	}
	stop = sync.OnceValues(stop)
	p.hosted.stopProfile.Store(&stop)
	return stop, nil
}

// where is the stack of a program that hangs. It is called beside the wait for the program.
func (p *hosted) where() string {
	if stop := p.stopProfile.Load(); stop != nil {
		_, _ = (*stop)() // there is one sampler at a time, and its profile is now of no use
	}
	return outside.Stack(p.pid(), cmp.Or(p.Game.Thread, p.PID))
}

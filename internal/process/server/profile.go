package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/felixge/fgprof"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/outside"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/superpause"
)

// keptIterations bounds the step times kept from a loop.
const keptIterations = 200

// target readies a tick for looping. Its first execution, which may differ
// from the rest, happens here. steps receives the times of each step.
func (s *server) target(l *protocol.Loop, steps *[][]int64) (superpause.Target, error) {
	if s.marked != l.Tick {
		if s.cursor.Tick != l.Tick || l.Tick >= s.plans.Ticks {
			return superpause.Target{}, fmt.Errorf("cannot loop tick %d from tick %d", l.Tick, s.cursor.Tick)
		}
		if err := s.next(true); err != nil {
			return superpause.Target{}, err
		}
		if _, err := s.engine.Run(s.plan); err != nil {
			return superpause.Target{}, err
		}
		if s.copied != nil {
			s.copied.Check() // as after any tick, since it also finds how deep the stacks need wiping
		}
	}
	s.engine.Wake()
	s.engine.SkipConfirmation(!l.Confirm)
	return superpause.Target{
		Rewind: func() error {
			s.rest()
			return s.engine.Rewind(s.plan)
		},
		Checksum: s.engine.Checksum,
		Run: func() error {
			t, err := s.runCountingKernel()
			if err != nil {
				return err
			}
			if *steps == nil {
				*steps = make([][]int64, len(t.Steps))
			}
			for i, times := range *steps {
				if start, end := t.Bounds(i); len(times) < keptIterations {
					(*steps)[i] = append(times, end-start)
				}
			}
			return nil
		},
	}, nil
}

// runCountingKernel executes the current plan, and adds to s.kernel. A sampler may
// not be allowed to see into the kernel, but anyone may count.
func (s *server) runCountingKernel() (*timing.Tick, error) {
	faults, kernel := s.kernelUse()
	t, err := s.engine.Run(s.plan)
	faultsNow, kernelNow := s.kernelUse()
	s.kernel.Add(protocol.KernelUse{PageFaults: faultsNow - faults, Time: kernelNow - kernel})
	return t, err
}

func (s *server) kernelUse() (faults int64, kernel time.Duration) {
	if s.program != nil {
		return machine.KernelUseOf(s.program.pid())
	}
	return machine.KernelUse()
}

func (s *server) loop(l *protocol.Loop, reply *protocol.Reply) error {
	var steps [][]int64
	target, err := s.target(l, &steps)
	if err != nil {
		return err
	}
	defer s.engine.Label(false)
	defer s.engine.SkipConfirmation(false)
	kind := l.Profiler
	if kind == superpause.CPU && !s.native {
		kind = superpause.FineCPU // Go's own rate is a quarter of a native game's at best
	}
	s.rest() // now, so that it takes none of the loop's time
	c, err := superpause.Loop(context.Background(), target, superpause.Options{Duration: l.Duration, Profiler: s.profiler(kind)})
	if err != nil {
		return err
	}
	reply.Profile, reply.Checksum, reply.Kernel, reply.Iterations = c.Profile, c.Checksum, s.kernel, len(c.Times)
	if s.program != nil { // the loop's own times include the link and the checksum
		c.Times = totalsOf(steps)
	}
	reply.SetTimes(c.Times, steps)
	return nil
}

// totalsOf adds up each iteration's steps.
func totalsOf(steps [][]int64) []time.Duration {
	totals := make([]time.Duration, len(steps[0]))
	for _, times := range steps {
		for i, took := range times {
			totals[i] += time.Duration(took)
		}
	}
	return totals
}

// repeat runs the marked tick some more times.
func (s *server) repeat(p *protocol.Play) (err error) {
	s.engine.SkipConfirmation(!p.Confirm)
	defer s.engine.SkipConfirmation(false)
	for i := 0; i < p.Again && err == nil; i++ {
		if err = s.engine.Rewind(s.plan); err == nil {
			_, err = s.engine.Run(s.plan)
		}
	}
	return err
}

func (s *server) hold(l *protocol.Loop) error {
	var steps [][]int64
	target, err := s.target(l, &steps)
	if err != nil {
		return err
	}
	s.engine.Label(!s.native)
	if s.program != nil {
		s.program.SetTimeout(0) // a debugger may stop it
		go s.program.ShareMap()
	}
	return superpause.Hold(context.Background(), target)
}

// listen serves the profilers. The parent has checked that address is on the
// loopback interface.
func listen(address string, reply *protocol.Reply) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return refusal{err}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	mux.Handle("/debug/fgprof", fgprof.Handler())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // until the process ends
	reply.Address = listener.Addr().String()
	return nil
}

// profiler picks what can sample this game, and has the engine tell it of each
// phase, frame and task.
func (s *server) profiler(kind superpause.Kind) superpause.Profiler {
	s.kernel = protocol.KernelUse{Hidden: s.native && machine.KernelHidden()}
	if s.program != nil {
		return s.profilerOfProgram(kind)
	}
	if kind == protocol.EveryAllocation {
		return everyAllocation{}
	}
	if s.zone != nil {
		return s.zoneProfiler(kind)
	}
	if s.native && kind != superpause.Heap {
		native := superpause.NewNative(kind, s.engine.Workers())
		s.engine.Notify(native)
		return native
	}
	s.engine.Label(kind == superpause.CPU || kind == superpause.FineCPU || kind == superpause.DenseCPU)
	return kind
}

// startProfile profiles whatever is played until collect.
func (s *server) startProfile(kind superpause.Kind, pass time.Duration) error {
	outside.ExpectPasses(pass)
	stop, err := s.profiler(kind).Start()
	if err == nil {
		s.stopProfile = stop
	}
	return err
}

func (s *server) collect(reply *protocol.Reply) (err error) {
	if s.stopProfile == nil {
		return errors.New("no profile is running")
	}
	reply.Profile, err = s.stopProfile()
	reply.Kernel, s.stopProfile = s.kernel, nil
	s.engine.Label(false)
	return err
}

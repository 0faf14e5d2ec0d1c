package child

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"runtime"
	"slices"
	"time"

	"github.com/felixge/fgprof"

	"github.com/rbbench/rbbench/internal/sampler"
	"github.com/rbbench/rbbench/superpause"
)

// cpuRate is the most that the usual Linux kernel tick allows. Elsewhere a
// rate above Go's own is not to be trusted.
func cpuRate() int {
	if runtime.GOOS == "linux" {
		return 250
	}
	return 0
}

// keptIterations bounds the step times kept from a loop.
const keptIterations = 200

// target readies a tick for looping. Its first execution, which may differ
// from the rest, happens here. steps receives the times of each step.
func (s *session) target(l *Loop, steps *[][]int64) (superpause.Target, error) {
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
	}
	s.engine.Wake()
	s.engine.Label(l.Profiler != Wall && !s.native)
	s.engine.SkipConfirmation(!l.Confirm)
	return superpause.Target{
		Rewind:   func() error { return s.engine.Rewind(s.plan) },
		Checksum: s.engine.Checksum,
		Run: func() error {
			t, err := s.engine.Run(s.plan)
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

func (s *session) loop(l *Loop, reply *Reply) error {
	var steps [][]int64
	target, err := s.target(l, &steps)
	if err != nil {
		return err
	}
	defer s.engine.Label(false)
	defer s.engine.SkipConfirmation(false)
	ctx := context.Background()
	if s.native {
		ctx = sampler.Instead(ctx, func() sampler.Stop { return s.profileNative(l.Profiler) })
	}
	c, err := superpause.Loop(ctx, target,
		superpause.Options{Duration: l.Duration, Wall: l.Profiler == Wall, Rate: cpuRate()})
	if err != nil {
		return err
	}
	slices.Sort(c.Times)
	reply.Profile, reply.Checksum = c.Profile, c.Checksum
	reply.Iterations, reply.Median = len(c.Times), int64(c.Times[len(c.Times)/2])
	for _, times := range steps {
		// The lower quartile, since a busy machine can delay most iterations.
		slices.Sort(times)
		reply.Steps = append(reply.Steps, times[len(times)/4])
	}
	return nil
}

// repeat runs the marked tick some more times.
func (s *session) repeat(p *Play) (err error) {
	s.engine.SkipConfirmation(!p.Confirm)
	defer s.engine.SkipConfirmation(false)
	for i := 0; i < p.Again && err == nil; i++ {
		if err = s.engine.Rewind(s.plan); err == nil {
			_, err = s.engine.Run(s.plan)
		}
	}
	return err
}

func (s *session) hold(l *Loop) error {
	var steps [][]int64
	target, err := s.target(l, &steps)
	if err != nil {
		return err
	}
	return superpause.Hold(context.Background(), target)
}

// listen serves the profilers. The parent has checked that address is on the
// loopback interface.
func listen(address string, reply *Reply) error {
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

// profileNative starts a profile of a game that is a library.
func (s *session) profileNative(kind Profiler) sampler.Stop {
	timeline := sampler.NewTimeline(s.engine.Workers())
	s.engine.Notify(timeline)
	return sampler.Native(timeline, map[Profiler]sampler.NativeKind{FineCPU: sampler.NativeFineCPU, Wall: sampler.NativeWall}[kind])
}

// startProfile profiles whatever is played until collect.
func (s *session) startProfile(kind Profiler) (err error) {
	if s.native && kind != Heap {
		s.stopProfile = s.profileNative(kind)
		return nil
	}
	switch kind {
	case CPU:
		s.engine.Label(true)
		s.stopProfile, err = sampler.CPU(cpuRate())
	case FineCPU:
		s.engine.Label(true)
		s.stopProfile, err = sampler.FineCPU(cpuRate())
	case Wall:
		s.stopProfile = sampler.Wall()
	case Heap:
		s.stopProfile, err = sampler.Heap()
	default:
		err = fmt.Errorf("no profiler %q", kind)
	}
	return err
}

func (s *session) collect(reply *Reply) error {
	if s.stopProfile == nil {
		return errors.New("no profile is running")
	}
	p, err := s.stopProfile()
	s.stopProfile = nil
	s.engine.Label(false)
	if err == nil {
		reply.Profile, err = sampler.Encode(p)
	}
	return err
}

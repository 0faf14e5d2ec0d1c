package server

import (
	"fmt"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/scheduler"
)

// server is the game process's side of the conversation.
type server struct {
	workloads source.Catalog
	source    source.Source
	engine    *engine.Engine
	plans     *plan.List
	cursor    *plan.Cursor
	plan      *plan.Plan // the last one run
	marked    int        // the tick that can be rewound, or -1

	recorder *flight.Recorder
	logging  bool
	record   []byte
	probe    *machine.Probe
	memory   runtime.MemStats

	stopProfile func() ([]byte, error)
	competitors competitors
}

func (s *server) open(o *protocol.Open, reply *protocol.Reply) (err error) {
	if s.recorder, err = flight.Open(o.Recorder); err != nil {
		return err
	}
	s.logging = o.Log != ""
	if s.logging {
		if err := s.recorder.LogTo(o.Log); err != nil {
			return err
		}
	}
	if s.plans, err = mapPlans(o.Plans); err != nil {
		return refusal{err}
	}
	s.cursor = s.plans.Cursor()
	s.source = s.workloads.Named(o.Source)
	w, err := s.source.Open()
	if err != nil {
		return refusal{err}
	}
	setup, err := w.Setup(o.Seed, o.Settings...)
	if err != nil {
		return refusal{err}
	}
	if setup.Players != s.plans.Players || w.InputSize != s.plans.InputSize {
		return refusal{fmt.Errorf("%s takes %d inputs of %d bytes a frame, and the plans hold %d of %d",
			w.Name, setup.Players, w.InputSize, s.plans.Players, s.plans.InputSize)}
	}
	rules, err := ignore.Parse(o.Ignore)
	if err != nil {
		return refusal{err}
	}
	setup.Content = o.Content
	g, err := w.New(setup)
	if err == nil && g == nil {
		return refusal{fmt.Errorf("%s: New returned no game", w.Name)}
	}
	if err == nil {
		s.engine, err = engine.New(g, engine.Options{
			Workers: o.Workers, InputSize: w.InputSize, Window: s.plans.Window, Reserve: o.Reserve, Ignore: rules,
			Effects: o.Effects, Position: s.recorder.Position(),
		})
	}
	if err != nil {
		return refusal{fmt.Errorf("%s: %w", w.Name, err)}
	}
	s.record = make([]byte, 0, 64<<10)
	reply.Layout = s.engine.Layout()
	runtime.GC() // so that set-up's garbage is not collected in the first ticks
	s.probe = machine.NewProbe(scheduler.Now())
	return nil
}

// mapPlans keeps the plans off the heap, where they would make the game's
// collections rarer than they really are.
func mapPlans(path string) (*plan.List, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan.Parse(data)
}

func (s *server) describe(library string, reply *protocol.Reply) error {
	w, err := s.workloads.Named(library).Open()
	if err != nil {
		return refusal{err}
	}
	reply.Workload = &protocol.Workload{Name: w.Name, Description: w.Description, Players: w.Players, InputSize: w.InputSize, Params: w.Params}
	return nil
}

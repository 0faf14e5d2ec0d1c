//go:build unix

// Command peers times the scheduler beside oneTBB, Taskflow and goroutines with
// channels, on the same graphs in interleaved rounds. "make bench-peers" runs
// it from the root of the repository.
package main

import (
	"fmt"
	"os"
	"time"
)

const (
	serveArgument = "serve"
	rounds        = 11
)

// A trial is one shape under one condition.
type trial struct {
	title, shape   string
	samples, batch int           // a round takes the median of samples, each of batch runs
	idle           time.Duration // before each sample
	ours           []string      // idioms; the first is set against the peers
	target         float64       // the least efficiency, if there is one

	graph   shape
	entries []*entry
}

// An entry is one idiom of one side in a trial.
type entry struct {
	side     *side
	idiom    string
	readings []reading // by round
}

func main() {
	var err error
	if len(os.Args) > 1 && os.Args[1] == serveArgument {
		err = serve(os.Stdin)
	} else {
		err = compare()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func compare() error {
	all, err := sides()
	if err != nil {
		return err
	}
	stepsPerNs := 10 * probeSteps / probe(10*probeSteps)
	pass, err := fighter(stepsPerNs)
	if err != nil {
		return err
	}
	shapes := map[string]shape{"chain": chain(), "fan": fan(), "wavefront": wavefront(), "game": layers(stepsPerNs), "fighter": pass}
	var trials []*trial
	for _, name := range []string{"chain", "fan", "wavefront"} {
		trials = append(trials, &trial{title: name, shape: name, samples: 9, batch: 10, ours: []string{untimed, timed}})
	}
	trials = append(trials,
		&trial{title: "game, hot", shape: "game", samples: 21, batch: 1, ours: []string{timed, crowded}, target: 0.95},
		&trial{title: "game, after 3 ms idle", shape: "game", samples: 7, batch: 1, idle: 3 * time.Millisecond, ours: []string{timed}, target: 0.90},
		&trial{title: "game, after 16 ms idle", shape: "game", samples: 3, batch: 1, idle: 16 * time.Millisecond, ours: []string{timed}},
		&trial{title: fmt.Sprintf("fighter's pass, %d tasks", len(pass)), shape: "fighter", samples: 9, batch: 1, ours: []string{timed, crowded}},
	)
	for _, s := range all {
		if err := s.start(); err != nil {
			return err
		}
		defer s.stop()
		if err := enter(s, shapes, trials); err != nil {
			return err
		}
	}
	began := time.Now()
	for round := range rounds {
		for _, t := range trials {
			for i := range t.entries {
				e := t.entries[(i+round)%len(t.entries)]
				r, err := e.side.measure(t, e.idiom)
				if err != nil {
					return err
				}
				e.readings = append(e.readings, r)
			}
		}
	}
	report(all, trials, time.Since(began))
	return nil
}

// enter adds a side to every trial, in each of its idioms.
func enter(s *side, shapes map[string]shape, trials []*trial) error {
	for name, graph := range shapes {
		if err := s.define(name, graph); err != nil {
			return err
		}
	}
	for _, t := range trials {
		t.graph = shapes[t.shape]
		idioms := s.idioms
		if idioms == nil {
			idioms = t.ours
		}
		for _, idiom := range idioms {
			if err := s.verify(t.shape, idiom, t.graph); err != nil {
				return err
			}
			t.entries = append(t.entries, &entry{side: s, idiom: idiom})
		}
	}
	return nil
}

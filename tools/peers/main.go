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

// An entry is one idiom of one contender in a trial.
type entry struct {
	contender *contender
	idiom     string
	readings  []reading // by round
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
	all, err := contenders()
	if err != nil {
		return err
	}
	stepsPerNs := 10 * probeSteps / timeSteps(10*probeSteps)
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
		&trial{title: "game, hot", shape: "game", samples: 21, batch: 1, ours: []string{timed, oversubscribed}, target: 0.95},
		&trial{title: "game, after 3 ms idle", shape: "game", samples: 7, batch: 1, idle: 3 * time.Millisecond, ours: []string{timed}, target: 0.90},
		&trial{title: "game, after 16 ms idle", shape: "game", samples: 3, batch: 1, idle: 16 * time.Millisecond, ours: []string{timed}},
		&trial{title: fmt.Sprintf("fighter's pass, %d tasks", len(pass)), shape: "fighter", samples: 9, batch: 1, ours: []string{timed, oversubscribed}},
	)
	for _, c := range all {
		if err := c.start(); err != nil {
			return err
		}
		defer c.stop()
		if err := addToTrials(c, shapes, trials); err != nil {
			return err
		}
	}
	began := time.Now()
	for round := range rounds {
		for _, t := range trials {
			for i := range t.entries {
				e := t.entries[(i+round)%len(t.entries)]
				r, err := e.contender.measure(t, e.idiom)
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

// addToTrials adds a contender to every trial, in each of its idioms.
func addToTrials(c *contender, shapes map[string]shape, trials []*trial) error {
	for name, graph := range shapes {
		if err := c.define(name, graph); err != nil {
			return err
		}
	}
	for _, t := range trials {
		t.graph = shapes[t.shape]
		idioms := c.idioms
		if idioms == nil {
			idioms = t.ours
		}
		for _, idiom := range idioms {
			if err := c.verify(t.shape, idiom, t.graph); err != nil {
				return err
			}
			t.entries = append(t.entries, &entry{contender: c, idiom: idiom})
		}
	}
	return nil
}

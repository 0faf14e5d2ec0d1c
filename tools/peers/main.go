//go:build unix

// Command peers times the scheduler beside oneTBB, Taskflow and goroutines with
// channels, on the same graphs in interleaved rounds. "make bench-peers" runs
// it from the root of the repository.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"
)

const serveArgument = "serve"

// A trial is one shape under one condition.
type trial struct {
	title, shape   string
	samples, batch int           // a round takes the median of samples, each of batch runs
	idle           time.Duration // before each sample
	period         time.Duration // between deadlines, if the runs are paced
	ours           []string      // idioms; the first is set against the peers
	target         float64       // the least efficiency, if there is one
	lead           bool          // whether rbbench must be at least level with the C++ peers

	graph   shape
	entries []*entry
}

// An entry is one style of one contender in a trial.
type entry struct {
	contender *contender
	style
	readings []reading // by round
}

func allTrials() []*trial {
	var trials []*trial
	both, crowded := []string{untimed, timed}, []string{untimed, timed, oversubscribed}
	for _, name := range []string{"chain", "fan", "wavefront"} {
		trials = append(trials, &trial{title: name, shape: name, samples: 9, batch: 10, ours: both})
	}
	return append(trials,
		&trial{title: "game, hot", shape: "game", samples: 21, batch: 1, ours: crowded, target: 0.95, lead: true},
		&trial{title: "game, after 3 ms idle", shape: "game", samples: 7, batch: 1, idle: 3 * time.Millisecond, ours: both, target: 0.90, lead: true},
		&trial{title: "game, after 16 ms idle", shape: "game", samples: 3, batch: 1, idle: 16 * time.Millisecond, ours: []string{untimed}},
		&trial{title: "game, paced at 60 Hz", shape: "game", samples: 5, batch: 1, period: time.Second / 60, ours: both, target: 0.93, lead: true},
		&trial{title: "fighter's pass", shape: "fighter", samples: 21, batch: 1, ours: crowded, lead: true},
	)
}

func main() {
	rows := flag.String("rows", "", "measure only the rows whose titles match this regular expression")
	rounds := flag.Int("rounds", 11, "how many times each contender is measured in each row")
	styles := flag.Bool("styles", false, "also list every style of every contender")
	flag.BoolVar(&clocked, "clocked", false, "have tasks last a fixed time, whatever the machine's speed, to show smaller differences")
	flag.Parse()
	var err error
	if flag.Arg(0) == serveArgument {
		err = serve(os.Stdin)
	} else {
		err = compare(*rows, *rounds, *styles)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

// chooseTrials returns the trials whose titles match a regular expression.
func chooseTrials(rows string) ([]*trial, error) {
	pattern, err := regexp.Compile(rows)
	if err != nil {
		return nil, fmt.Errorf("-rows: %w", err)
	}
	var chosen []*trial
	var titles []string
	for _, t := range allTrials() {
		titles = append(titles, t.title)
		if pattern.MatchString(t.title) {
			chosen = append(chosen, t)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("-rows %q matches no row: the rows are %q", rows, titles)
	}
	return chosen, nil
}

func compare(rows string, rounds int, listStyles bool) error {
	if rounds < 1 {
		return fmt.Errorf("-rounds is %d: want 1 or more", rounds)
	}
	trials, err := chooseTrials(rows)
	if err != nil {
		return err
	}
	all, err := contenders()
	if err != nil {
		return err
	}
	stepsPerNs := 10 * probeSteps / timeSteps(10*probeSteps)
	shapes := map[string]shape{"chain": chain(), "fan": fan(), "wavefront": wavefront(), "game": layers(stepsPerNs)}
	if slices.ContainsFunc(trials, func(t *trial) bool { return t.shape == "fighter" }) {
		if shapes["fighter"], err = fighter(stepsPerNs); err != nil {
			return err
		}
	}
	for _, c := range all {
		if err := c.start(); err != nil {
			return err
		}
		defer c.stop()
		if err := addToTrials(c, shapes, trials); err != nil {
			return err
		}
	}
	began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		for _, t := range trials {
			if round == heats {
				t.dropSlowStyles()
			}
			for _, i := range random.Perm(len(t.entries)) { // so that none always follows the same one
				e := t.entries[i]
				r, err := e.contender.measure(t, e.style)
				if err != nil {
					return err
				}
				e.readings = append(e.readings, r)
			}
		}
	}
	report(all, trials, time.Since(began))
	if listStyles {
		printStyles(trials)
	}
	return nil
}

// addToTrials adds a contender to every trial, in each of its styles.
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
			for _, s := range t.styles(c, idiom) {
				t.entries = append(t.entries, &entry{contender: c, style: s})
			}
		}
	}
	return nil
}

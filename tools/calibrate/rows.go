package main

import (
	"fmt"
	"time"
)

// condition is a game and a machine.
type condition struct {
	tick    time.Duration
	threads string // the game's parameter
	bound   string // likewise
	busy    bool
}

func (c condition) load() string {
	if c.busy {
		return "busy"
	}
	return "quiet"
}

func (c condition) String() string {
	threads := map[string]string{"1": "1 thread", "2": "2 threads", "own": "own threads"}[c.threads]
	return fmt.Sprintf("%g ms, %s, %s, %s", c.tick.Seconds()*1000, threads, c.bound, c.load())
}

// row is one kind of trial.
type row struct {
	title string
	condition
	trials int
	// change is the head's, as the game takes it.
	change    string
	threshold string // empty for the default
	function  string // the right one, if the case has one
	alone     bool   // the game is gated on its budget, with no base
	engine    bool   // the game is a scene on Box2D, with another slow function in each trial
}

func (r row) name() string {
	if r.engine {
		return r.title + ", " + r.load()
	}
	return r.title + ": " + r.String()
}

const (
	sameTitle, slowerTitle = "same source", "+5%"
	plantedFunction        = "main.collide"
)

// conditions are those under which both of the main cases run.
func conditions() (all []condition) {
	for _, tick := range []time.Duration{500 * time.Microsecond, 4 * time.Millisecond, 12 * time.Millisecond} {
		for _, threads := range []string{"1", "2"} {
			for _, bound := range []string{"latency", "memory"} {
				all = append(all, condition{tick, threads, bound, false}, condition{tick, threads, bound, true})
			}
		}
	}
	return all
}

func same(c condition) row { return row{title: sameTitle, condition: c, trials: 9, change: "0"} }

func slower(c condition) row {
	return row{title: slowerTitle, condition: c, trials: 20, change: "5", function: plantedFunction}
}

// otherRows are the cases that run under one condition each.
func otherRows() []row {
	loaded := func(tick time.Duration, threads string) condition {
		return condition{tick * time.Millisecond, threads, "latency", true}
	}
	return []row{
		{title: "+1% at 0.5%", condition: loaded(4, "1"), trials: 10, change: "1", threshold: "0.5%", function: plantedFunction},
		{title: "a new sleep", condition: loaded(4, "2"), trials: 5, change: "sleep", function: "main.flush"},
		{title: "a new lock", condition: loaded(4, "2"), trials: 5, change: "lock"},
		{title: "no longer parallel", condition: loaded(4, "2"), trials: 5, change: "serial"},
		{title: "no longer parallel", condition: loaded(4, "own"), trials: 5, change: "serial"},
		{title: "60% of its budget", condition: loaded(10, "1"), trials: 10, change: "0", alone: true},
		{title: "60% of its budget", condition: loaded(10, "2"), trials: 10, change: "0", alone: true},
		{title: "over its budget", condition: loaded(30, "1"), trials: 5, change: "0", alone: true},
		{title: "over its budget", condition: loaded(30, "2"), trials: 10, change: "0", alone: true},
		{title: "over its budget behind a lock", condition: loaded(10, "2"), trials: 5, change: "lock", alone: true},
		{title: "a slower function in Box2D", trials: len(engineFunctions), engine: true},
	}
}

func allRows() []row {
	var rows []row
	for _, c := range conditions() {
		rows = append(rows, same(c), slower(c))
	}
	return append(rows, otherRows()...)
}

// Command ownengine uses package superpause inside an engine that knows nothing
// else of rbbench: go run ./examples/ownengine
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause"
)

const (
	depth  = 7
	budget = 16600 * time.Microsecond
)

type world struct {
	frame int
	units [12_000]int32
}

func (w *world) step() {
	w.move()
	if w.frame == 90 {
		w.separate()
	}
	w.frame++
}

func (w *world) move() {
	for i := range w.units {
		w.units[i] = (w.units[i]*31 + int32(i+w.frame)) % 100_003
	}
}

// separate tests every pair of units.
func (w *world) separate() {
	for i := range w.units {
		for j := range i {
			if w.units[i] == w.units[j] {
				w.units[i]++
			}
		}
	}
}

// engine rolls back on every tick.
type engine struct {
	live      world
	snapshots [depth + 2]world
}

// tick starts with a restore, so it can be looped with no Rewind.
func (e *engine) tick(t int) {
	e.live = e.snapshots[max(0, t-depth)%len(e.snapshots)]
	for e.live.frame <= t {
		e.live.step()
		e.snapshots[e.live.frame%len(e.snapshots)] = e.live
	}
}

func (e *engine) loop(t int) *superpause.Capture {
	capture, err := superpause.Loop(context.Background(), superpause.Target{
		Run: func() error { e.tick(t); return nil },
	}, superpause.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return capture
}

func main() {
	e := new(engine)
	var ordinary *superpause.Capture
	for t := range 120 {
		start := scheduler.Now() // finer than time.Now on Windows
		e.tick(t)
		took := time.Duration(scheduler.Now() - start)
		if t == 2*depth {
			ordinary = e.loop(t)
		}
		if ordinary == nil || took <= budget {
			continue
		}
		// A hiccup of the machine's does not come back, and has no firm culprit.
		if c, err := superpause.Blame(e.loop(t), ordinary); err == nil && c.Excess > budget/2 && c.Firm {
			fmt.Printf("tick %d took %v: %v more than usual in %s (%s:%d)\n", t, took, c.Excess, c.Function, c.File, c.Line)
			return
		}
	}
	fmt.Println("no tick was over budget")
}

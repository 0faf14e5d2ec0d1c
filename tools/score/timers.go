package main

import (
	"math"
	"os/exec"
	"slices"
	"time"

	"github.com/rbbench/rbbench/tools/score/straight"
)

const (
	scenePlayers = 2
	// passes is how many frames a tick simulates at rbbench's default depth.
	passes = 8
	// calmFrames is how much of the play before a scene's event stands for calm.
	calmFrames = 30
	// budgetRuns is how many straight runs a budget comes from. Each time is
	// their median, so that one disturbed run does not count.
	budgetRuns = 3
	// leastCalmTicks is the shortest calm stretch that is worth running as a clean game.
	leastCalmTicks = 60
	// roomyFactor puts a clean scene's budget above its slowest tick by more
	// than a shared machine's speed drifts.
	roomyFactor = 3
)

// timings is what plain timers say of a scene, frame by frame.
type timings struct {
	straight []straight.Frame
	restored []straight.Frame // the same frames, each played right after a load
	onset    int              // the stated first frame of the event, or noFrame
}

// measure times a scene several times, and keeps the time that pick takes from
// each sorted set.
func (sc builtScene) measure(runs int, pick func(sorted []time.Duration) time.Duration) (timings, error) {
	var straightRuns, restoredRuns [][]straight.Frame
	for range runs {
		for restoring, into := range map[bool]*[][]straight.Frame{false: &straightRuns, true: &restoredRuns} {
			frames, err := straight.Run(exec.Command(sc.timer), straight.Request{Game: sc.game, Frames: sc.ticks, Restoring: restoring})
			if err != nil {
				return timings{}, err
			}
			*into = append(*into, frames)
		}
	}
	return timings{combine(straightRuns, pick), combine(restoredRuns, pick), sc.want.Frame}, nil
}

func least(sorted []time.Duration) time.Duration  { return sorted[0] }
func middle(sorted []time.Duration) time.Duration { return sorted[len(sorted)/2] }

func combine(runs [][]straight.Frame, pick func([]time.Duration) time.Duration) []straight.Frame {
	frames := make([]straight.Frame, len(runs[0]))
	for n := range frames {
		across := func(part func(straight.Frame) time.Duration) time.Duration {
			var times []time.Duration
			for _, run := range runs {
				times = append(times, part(run[n]))
			}
			slices.Sort(times)
			return pick(times)
		}
		frames[n] = straight.Frame{
			Load:    across(func(f straight.Frame) time.Duration { return f.Load }),
			Step:    across(func(f straight.Frame) time.Duration { return f.Step }),
			Save:    across(func(f straight.Frame) time.Duration { return f.Save }),
			Systems: map[string]time.Duration{},
		}
		for name := range runs[0][n].Systems {
			frames[n].Systems[name] = across(func(f straight.Frame) time.Duration { return f.Systems[name] })
		}
	}
	return frames
}

func passTime(f straight.Frame) time.Duration { return f.Step + f.Save }

func medianOf(frames []straight.Frame, part func(straight.Frame) time.Duration) time.Duration {
	var times []time.Duration
	for _, f := range frames {
		times = append(times, part(f))
	}
	slices.Sort(times)
	return middle(times)
}

// calmRange bounds the frames just before the event, or all if it has no frame.
func (t timings) calmRange() (from, to int) {
	if t.onset == noFrame {
		return 0, len(t.straight)
	}
	return max(t.onset-calmFrames, 0), t.onset
}

func (t timings) calm(part func(straight.Frame) time.Duration) time.Duration {
	from, to := t.calmRange()
	return medianOf(t.straight[from:to], part)
}

func (t timings) calmTick() time.Duration {
	from, to := t.calmRange()
	return passes*t.calm(passTime) + medianOf(t.restored[from:to], func(f straight.Frame) time.Duration { return f.Load })
}

// passesOf lists the passes of a tick. Only the first follows a load.
func (t timings) passesOf(tick int) []straight.Frame {
	first := max(tick-passes+1, 0)
	return append([]straight.Frame{t.restored[first]}, t.straight[first+1:tick+1]...)
}

func (t timings) tick(tick int) (sum time.Duration) {
	for _, f := range t.passesOf(tick) {
		sum += f.Load + passTime(f)
	}
	return sum
}

// slowTick is the slowest tick, or a typical one where every tick is slow.
func (t timings) slowTick() time.Duration {
	var ticks []time.Duration
	for tick := range t.straight {
		ticks = append(ticks, t.tick(tick))
	}
	slices.Sort(ticks)
	if t.onset == noFrame {
		return middle(ticks)
	}
	return ticks[len(ticks)-1]
}

// budget is the geometric mean of a calm tick and the slow one, so the machine
// may speed up or slow down by the same factor before either crosses it.
func (t timings) budget() time.Duration {
	return time.Duration(math.Sqrt(float64(t.calmTick()) * float64(t.slowTick())))
}

// timedMatch times the scene now, and returns it with a budget that its event breaks.
func (sc builtScene) timedMatch() (match, timings, error) {
	t, err := sc.measure(budgetRuns, middle)
	if err != nil {
		return match{}, t, err
	}
	return match{name: sc.fullName(), program: sc.program, game: sc.game, ticks: sc.ticks, inputs: sceneInputs, budget: t.budget()}, t, nil
}

func (sc builtScene) slowMatch() (match, error) {
	m, _, err := sc.timedMatch()
	return m, err
}

// cleanMatch is the scene with nothing to blame: the play before its event, or
// if there is too little of that, all of it with a budget that it keeps.
func (sc builtScene) cleanMatch() (match, error) {
	m, t, err := sc.timedMatch()
	if err != nil {
		return m, err
	}
	if t.onset >= leastCalmTicks {
		m.ticks = t.onset
	} else {
		m.budget = roomyFactor * t.slowTick()
	}
	return m, nil
}

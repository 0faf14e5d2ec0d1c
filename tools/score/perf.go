package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/tools/score/straight"
)

const (
	// samplePeriod gives a frame of a few milliseconds some tens of samples.
	samplePeriod = 200 * time.Microsecond
	// wholePass stands for the root of every stack.
	wholePass = ""
)

// sample is one of perf's stacks, and when it was taken.
type sample struct {
	at        time.Duration
	functions []string
}

// checkWithPerf finds the engine's function that holds most of the excess,
// callees included, and compares that with the scene's inEngine.
func (sc builtScene) checkWithPerf(t timings) error {
	from, to := t.calmRange()
	calm, err := sc.profile(false)
	if err != nil {
		return err
	}
	slow := calm
	if sc.want.AfterRestore {
		if slow, err = sc.profile(true); err != nil {
			return err
		}
	}
	added := map[string]time.Duration{}
	for _, tick := range t.overBudget() {
		for n := max(tick-passes+1, 0); n <= tick; n++ {
			addScaled(added, slow[n], 1)
			for _, functions := range calm[from:to] {
				addScaled(added, functions, -1/float64(to-from))
			}
		}
	}
	total := added[wholePass]
	maps.DeleteFunc(added, func(function string, _ time.Duration) bool { return !sc.engine.functions.MatchString(function) })
	printShares("perf", added, total)
	if inEngine := len(added) > 0 && added[ranked(added)[0]] > total/2; inEngine != sc.inEngine {
		return fmt.Errorf("perf says that inEngine is %t", inEngine)
	}
	return nil
}

func addScaled(to, times map[string]time.Duration, factor float64) {
	for function, t := range times {
		to[function] += time.Duration(factor * float64(t))
	}
}

// profile plays the scene under perf, and returns each frame's time in each function.
func (sc builtScene) profile(restoring bool) ([]map[string]time.Duration, error) {
	dir, err := os.MkdirTemp("", "rbbench-score-perf-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	// Go keeps frame pointers. The packaged libraries do not, and Jolt has large
	// frames, so perf copies all the stack that it can.
	data, unwinding := filepath.Join(dir, "perf.data"), "dwarf,65528"
	if sc.engine.goPackage != "" {
		unwinding = "fp"
	}
	record := exec.Command("perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "-c", fmt.Sprint(samplePeriod.Nanoseconds()),
		"-k", "monotonic", "-m", "32M", "--call-graph", unwinding, "-o", data, sc.timer)
	frames, err := straight.Run(record, straight.Request{Game: sc.game, Frames: sc.ticks, Restoring: restoring})
	if err != nil {
		return nil, err
	}
	script, err := exec.Command("perf", "script", "-i", data, "--no-inline", "-F", "time,ip,sym").Output()
	if err != nil {
		return nil, fmt.Errorf("perf script: %w", err)
	}
	return timeByFrame(parseSamples(string(script)), frames), nil
}

// parseSamples reads perf script's output: a time, then an address and a name
// on each line, then an empty line.
func parseSamples(script string) (samples []sample) {
	for block := range strings.SplitSeq(script, "\n\n") {
		lines := strings.Split(strings.TrimSpace(block), "\n")
		seconds, err := strconv.ParseFloat(strings.Trim(lines[0], " :"), 64)
		if err != nil {
			continue
		}
		s := sample{time.Duration(seconds * float64(time.Second)), []string{wholePass}}
		for _, line := range lines[1:] {
			if _, function, _ := strings.Cut(strings.TrimSpace(line), " "); !slices.Contains(s.functions, function) {
				s.functions = append(s.functions, function)
			}
		}
		samples = append(samples, s)
	}
	return samples
}

func timeByFrame(samples []sample, frames []straight.Frame) []map[string]time.Duration {
	times := make([]map[string]time.Duration, len(frames))
	for n, f := range frames {
		times[n] = map[string]time.Duration{}
		for _, s := range samples {
			if s.at < f.Began || s.at > f.Ended {
				continue
			}
			for _, function := range s.functions {
				times[n][function] += samplePeriod
			}
		}
	}
	return times
}

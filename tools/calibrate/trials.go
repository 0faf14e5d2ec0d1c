package main

import (
	"os/exec"
	"strings"
	"time"

	"github.com/rbbench/rbbench/tools/internal/busy"
)

const (
	// A comparison plays comparedTicks, and a gate on a budget budgetTicks.
	comparedTicks, budgetTicks = "120", "60"
	// maxTime is well under the default, so that a calibration ends.
	maxTime = "2m"
)

// try runs a row's trial n, as a user would run the gate.
func (f folder) try(r row, n int) (trial, error) {
	prepare := f.gate
	if r.engine {
		prepare, r.function = f.gateEngine, engineFunctions[n]
	}
	command, err := prepare(r, n)
	if err != nil {
		return trial{}, err
	}
	if r.busy {
		stop, err := busy.Start(2)
		if err != nil {
			return trial{}, err
		}
		defer stop()
	}
	start := time.Now()
	res, exit, err := f.rbbench(command)
	t := trial{Row: r.name(), Exit: exit, Time: time.Since(start), Reason: res.Reason}
	if c := res.Comparison; c != nil {
		t.Comparing, t.Pairs, t.Change, t.Function = time.Duration(c.Elapsed), len(c.Pairs), c.Change, c.Function
		t.Named = r.function != "" && (c.Function == r.function || r.engine && strings.HasSuffix(c.Function, "."+r.function))
	}
	return t, err
}

// gate returns the command of a trial on the calibration's own game.
func (f folder) gate(r row, n int) (*exec.Cmd, error) {
	args, err := f.settings(r.condition)
	if err != nil {
		return nil, err
	}
	// The two never share a layout.
	head, err := f.executable(r.change, (n+1+n/layouts%(layouts-1))%layouts)
	if err != nil || r.alone {
		return exec.Command(head, append([]string{"gate", "--pause", "off", "--ticks", budgetTicks}, args...)...), err
	}
	base, err := f.executable("0", n%layouts)
	if r.threshold != "" {
		args = append(args, "--threshold", r.threshold)
	}
	return exec.Command(head, append([]string{"gate", "--base", base, "--max-time", maxTime, "--ticks", comparedTicks}, args...)...), err
}

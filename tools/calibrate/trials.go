package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

const (
	gateTool      = "gate"
	benchstatTool = "benchstat"

	ticks           = 120
	modelTicks      = 40
	benchstatTrials = 20
	plantedFunction = "main.collide"
)

// gate runs the gate as a user would.
func (r row) gate(dir string, n int) (trial, error) {
	base, head := r.builds(dir, n)
	args := []string{"--base", base, "--threshold", fmt.Sprint(r.threshold, "%"), "--max-time", "20s", "--ticks", strconv.Itoa(ticks)}
	if r.model != "" {
		args = []string{"model.toml", "--workers", "2", "--pause", "off", "--ticks", strconv.Itoa(modelTicks)}
		if err := os.WriteFile(filepath.Join(dir, "model.toml"), []byte(r.model), 0o666); err != nil {
			return trial{}, err
		}
	}
	var log bytes.Buffer
	command := exec.Command(head, append([]string{"gate", "--json", "-o", "out"}, args...)...)
	command.Dir, command.Stderr = dir, &log
	start := time.Now()
	out, err := command.Output()
	t := trial{Row: r.name, Tool: gateTool, Time: time.Since(start), Exit: command.ProcessState.ExitCode()}
	var res result.Result
	if json.Unmarshal(out, &res) != nil {
		return t, fmt.Errorf("%w\n%s", err, &log)
	}
	t.Reason = res.Reason
	if res.Comparison != nil {
		t.Comparing = time.Duration(res.Comparison.Elapsed)
		t.Named, t.Samples = res.Comparison.Function == plantedFunction, len(res.Comparison.Pairs)
	}
	return t, nil
}

var significant = regexp.MustCompile(`(?m)^Tick\s.*\s\+([0-9.]+)% \(p=`)

// benchstat does what a team without the gate would, at its best: whole runs
// of each build in turn, with no report to write, for as long as the gate
// took to compare them. It fails if benchstat finds a significant slowdown over the threshold.
func (r row) benchstat(dir string, n int, allowed time.Duration) (trial, error) {
	plans := plan.Forced(plan.Seeded(1, ticks, 2, game.PadSize, 60), ticks, 7)
	base, head := r.builds(dir, n)
	t, start := trial{Row: r.name, Tool: benchstatTool}, time.Now()
	var lines [2]bytes.Buffer
	for ; time.Since(start) < allowed; t.Samples++ {
		for side, path := range []string{base, head} {
			median, err := separateRun(path, plans)
			if err != nil {
				return t, err
			}
			fmt.Fprintf(&lines[side], "BenchmarkTick %d %d ns/op\n", ticks, median)
		}
	}
	t.Time = time.Since(start)
	files := []string{filepath.Join(dir, "base.txt"), filepath.Join(dir, "head.txt")}
	for side, file := range files {
		if err := os.WriteFile(file, lines[side].Bytes(), 0o666); err != nil {
			return t, err
		}
	}
	out, err := exec.Command("go", "-C", "tools", "tool", "benchstat", files[0], files[1]).CombinedOutput()
	if err != nil {
		return t, fmt.Errorf("%w\n%s", err, out)
	}
	if match := significant.FindSubmatch(out); match != nil {
		if change, _ := strconv.ParseFloat(string(match[1]), 64); change > r.threshold {
			t.Exit = 1
		}
	}
	return t, nil
}

// separateRun returns the median tick of one process.
func separateRun(path string, plans *plan.List) (int64, error) {
	ctx := context.Background()
	p, err := process.Options{Starter: client.Start, Executable: path, Game: protocol.Game{Seed: 1, Workers: 1}, Plans: plans, Timeout: settings.DefaultTimeout}.Start(ctx)
	if err != nil {
		return 0, err
	}
	defer p.Discard()
	reply, err := p.Play(ctx, protocol.Play{To: ticks, Times: true})
	if err != nil {
		return 0, err
	}
	var times []int64
	for _, t := range reply.Times {
		times = append(times, t.Tick)
	}
	return result.Summarize(times).P50, nil
}

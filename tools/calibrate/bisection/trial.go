package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rbbench/rbbench/internal/run/bisect"
	"github.com/rbbench/rbbench/tools/internal/busy"
)

// try makes a history in dir, and bisects it as a user would. The log stays there
// until the next trial.
func (c condition) try(dir string, seed uint64, ticks int) (trial, error) {
	repo, program, logPath := repository(filepath.Join(dir, "game")), filepath.Join(dir, "bench.exe"), filepath.Join(dir, "log.txt")
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(string(repo), 0o777)); err != nil {
		return trial{}, err
	}
	planted, err := repo.plant(seed)
	if err != nil {
		return trial{}, err
	}
	if _, err := repo.run("go", "build", "-o", program, "."); err != nil {
		return trial{}, err
	}
	log, err := os.Create(logPath)
	if err != nil {
		return trial{}, err
	}
	defer log.Close()
	stop, err := busy.Start(c.busy)
	if err != nil {
		return trial{}, err
	}
	defer stop()

	command := repo.command(program, "bisect", "--good", planted.good, "--bad", "HEAD", "--ticks", strconv.Itoa(ticks), "--json", "-o", filepath.Join(dir, "out"))
	command.Stderr = log
	start := time.Now()
	out, err := command.Output()
	seconds := time.Since(start).Seconds()
	var found bisect.Bisection
	if json.Unmarshal(out, &found) != nil || found.Outcome == bisect.Unfinished {
		return trial{}, fmt.Errorf("bisect gave no answer (%w): see %s", err, logPath)
	}
	t := trial{Row: c.name, Seed: seed, Seconds: seconds, Probes: len(found.Probes), Reason: found.Reason}
	t.RightCommit = found.Outcome == bisect.Found && found.Commit == planted.commit
	t.RightFunction = t.RightCommit && found.Function == planted.function
	if found.Overall != nil && len(found.Overall.Changes) > 0 {
		t.Tick = time.Duration(found.Overall.Changes[0].Base)
	}
	return t, nil
}

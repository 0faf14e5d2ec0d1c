package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/result"
)

// soakSeedGap keeps two soaks from sharing matches: each plays seeds S, S+1, ...
const soakSeedGap = 1_000_000

// run is one search of one game.
type run struct {
	Command string        `json:"command"`
	Game    string        `json:"game"`
	Seed    uint64        `json:"seed"`
	Time    time.Duration `json:"time"`
}

// outcome is one line of the journal.
type outcome struct {
	run
	Found bool `json:"found"`
	// After is when the planted spike was confirmed and named, even if that was too late to count.
	After time.Duration `json:"after,omitempty"`
	// Others are the failures that were not planted.
	Others []string `json:"others,omitempty"`
}

func (r run) name() string { return fmt.Sprintf("%s-%s-%d-%s", r.Command, r.Game, r.Seed, r.Time) }

// play runs the search, and interrupts it once it has confirmed and named the planted spike.
func (r run) play(program, planted, dir string) (outcome, error) {
	seed, out := r.Seed, filepath.Join(dir, r.name())
	if r.Command == "soak" {
		seed *= soakSeedGap
	}
	// An interrupted search would leave an earlier result in place.
	if err := os.RemoveAll(out); err != nil {
		return outcome{}, err
	}
	cmd := exec.Command(program, r.Command, r.Game, "--time", r.Time.String(), "--seed", strconv.FormatUint(seed, 10),
		"--budget", "16.6ms", "--no-config", "--json", "-o", out)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return outcome{}, err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return outcome{}, err
	}
	var printed strings.Builder
	var after time.Duration
	for lines := bufio.NewScanner(io.TeeReader(stderr, &printed)); lines.Scan(); {
		if line := lines.Text(); after == 0 && strings.HasPrefix(line, "new spike: ") && strings.Contains(line, planted) {
			after = time.Since(start)
			_ = cmd.Process.Signal(os.Interrupt) // where that fails, the search runs its time
		}
	}
	_ = cmd.Wait() // a find is a failure, so soak.json says more than the exit code
	ended := time.Since(start)
	soak, err := result.LoadSoak(out)
	if err != nil {
		return outcome{}, fmt.Errorf("%s, and %w\n%s", cmd.ProcessState, err, &printed)
	}
	if after == 0 {
		if soak.Interrupted {
			return outcome{}, fmt.Errorf("interrupted after %.1f s", ended.Seconds())
		}
		after = ended // a find that was not announced was made by then
	}
	return r.grade(soak.Failures, planted, after), nil
}

func (r run) grade(failures []result.Failure, planted string, after time.Duration) outcome {
	o := outcome{run: r}
	for _, f := range failures {
		if f.Kind == result.FailureSpike && strings.Contains(f.Summary+" "+strings.Join(f.Places, " "), planted) {
			o.Found, o.After = after <= r.Time, after
		} else {
			o.Others = append(o.Others, fmt.Sprintf("%s: %s", f.Kind, f.Summary))
		}
	}
	return o
}

func (o outcome) describe() string {
	text := "not found"
	switch {
	case o.Found:
		text = "found after " + seconds(o.After)
	case o.After > 0:
		text = "found too late, after " + seconds(o.After)
	}
	return strings.Join(append([]string{text}, o.Others...), "; also ")
}

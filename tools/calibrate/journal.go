package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"slices"
	"time"
)

// trial is one line of the journal.
type trial struct {
	Row     string        `json:"row"`
	Tool    string        `json:"tool"`
	Exit    int           `json:"exit"`
	Named   bool          `json:"named,omitempty"`   // the right function
	Samples int           `json:"samples,omitempty"` // pairs of processes
	Time    time.Duration `json:"time"`
	// Comparing is Time without the first run, the profiles and the report.
	Comparing time.Duration `json:"comparing,omitempty"`
	Reason    string        `json:"reason,omitempty"`
}

type journal struct {
	path   string
	trials []trial
}

func openJournal(path string) (*journal, error) {
	j := &journal{path: path}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var t trial
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(j.trials)+1, err)
		}
		j.trials = append(j.trials, t)
	}
	return j, nil
}

func (j *journal) add(t trial) error {
	j.trials = append(j.trials, t)
	log.Printf("%s, %s %d: exit %d in %.1f s  %s", t.Row, t.Tool, len(j.trialsOf(t.Row, t.Tool)), t.Exit, t.Time.Seconds(), t.Reason)
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(t), file.Close())
}

func (j *journal) trialsOf(row, tool string) []trial {
	return slices.DeleteFunc(slices.Clone(j.trials), func(t trial) bool { return t.Row != row || t.Tool != tool })
}

func sortedTimes(trials []trial) []time.Duration {
	var times []time.Duration
	for _, t := range trials {
		times = append(times, t.Time)
	}
	slices.Sort(times)
	return times
}

func medianTime(trials []trial) time.Duration { return sortedTimes(trials)[len(trials)/2] }

func meanComparing(trials []trial) (mean time.Duration) {
	for _, t := range trials {
		mean += t.Comparing / time.Duration(len(trials))
	}
	return mean
}

func (j *journal) print(w io.Writer) {
	fmt.Fprintln(w, "| Case | Trials | Pass | Fail | Inconclusive | Right function | Median time | Longest | benchstat fails |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range rows {
		byGate, byBenchstat := j.trialsOf(r.name, gateTool), j.trialsOf(r.name, benchstatTool)
		if len(byGate) == 0 {
			continue
		}
		exits, named, alarms := map[int]int{}, 0, 0
		for _, t := range byGate {
			exits[t.Exit]++
			if t.Named {
				named++
			}
		}
		for _, t := range byBenchstat {
			alarms += t.Exit
		}
		var function, benchstat string
		if r.extra > 0 {
			function = fmt.Sprint(named)
		}
		if len(byBenchstat) > 0 {
			benchstat = fmt.Sprintf("%d of %d", alarms, len(byBenchstat))
		}
		fmt.Fprintf(w, "| %s | %d | %d | %d | %d | %s | %.1f s | %.1f s | %s |\n", r.name, len(byGate), exits[0], exits[1], exits[3],
			function, medianTime(byGate).Seconds(), slices.Max(sortedTimes(byGate)).Seconds(), benchstat)
	}
}

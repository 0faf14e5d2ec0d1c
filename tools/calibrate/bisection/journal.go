package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// trial is one line of the journal.
type trial struct {
	Row           string        `json:"row"`
	Seed          uint64        `json:"seed"`
	RightCommit   bool          `json:"right_commit"` // and no other was blamed with it
	RightFunction bool          `json:"right_function"`
	Seconds       float64       `json:"seconds"`
	Probes        int           `json:"probes"`
	Tick          time.Duration `json:"tick_ns"` // at the good commit
	Reason        string        `json:"reason"`
}

// readJournal returns the trials so far, by row.
func readJournal(path string) (map[string][]trial, error) {
	rows := map[string][]trial{}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return rows, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var t trial
		if err := lines.Decode(&t); err != nil {
			return nil, fmt.Errorf("%s: %w: remove its last line", path, err)
		}
		rows[t.Row] = append(rows[t.Row], t)
	}
	return rows, nil
}

func (t trial) appendTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(t), file.Close())
}

func printTable(w io.Writer, rows map[string][]trial) {
	fmt.Fprintln(w, "| Machine | Tick | Trials | Right commit | Right function | Median time | Longest |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range conditions {
		var commits, functions int
		var seconds, ticks []float64
		for _, t := range rows[c.name] {
			seconds, ticks = append(seconds, t.Seconds), append(ticks, t.Tick.Seconds())
			if t.RightCommit {
				commits++
			}
			if t.RightFunction {
				functions++
			}
		}
		if len(seconds) > 0 {
			fmt.Fprintf(w, "| %s | %.1f ms | %d | %d | %d | %.0f s | %.0f s |\n", c.name, 1000*median(ticks), len(seconds), commits, functions, median(seconds), slices.Max(seconds))
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

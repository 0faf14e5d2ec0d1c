package result

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	resultFile  = "result.json"
	seriesFile  = "ticks.csv"
	detailsFile = "details.json"
)

func replayFile(i int) string { return fmt.Sprintf("ticks-replay-%d.csv", i+1) }

// Write stores r in the folder dir, which it creates if need be, as ticks.csv,
// a ticks-replay-N.csv for each replay, details.json and, last, result.json.
// A verification has only the last.
func (r *Result) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	if r.Verification == nil {
		if err := r.writeTimings(dir); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(dir, resultFile), r)
}

func (r *Result) writeTimings(dir string) error {
	table := func(name string, series []Tick, columns []Column) error {
		return writeFile(filepath.Join(dir, name), func(w *bufio.Writer) error { return writeSeries(w, series, columns) })
	}
	if err := table(seriesFile, r.Series, r.Columns); err != nil {
		return err
	}
	for i, replay := range r.Replays {
		if err := table(replayFile(i), replay.Series, replay.Columns); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(dir, detailsFile), r.writeDetails)
}

// writeDetails encodes a tick at a time, so that the text of the whole file is
// never in memory.
func (r *Result) writeDetails(w *bufio.Writer) error {
	enc := json.NewEncoder(w)
	fmt.Fprint(w, "[")
	for i, d := range r.Details {
		if i > 0 {
			fmt.Fprint(w, ",")
		}
		if err := enc.Encode(d); err != nil {
			return err
		}
	}
	_, err := w.WriteString("]\n")
	return err
}

func writeJSON[T Result | Soak | Sweep](path string, value *T) error {
	return writeFile(path, func(w *bufio.Writer) error {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(value)
	})
}

func writeFile(path string, fill func(*bufio.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	w := bufio.NewWriterSize(f, 64<<10)
	err = fill(w)
	if err == nil {
		err = w.Flush()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// MarshalJSON writes an empty list as [], never null, so that a script can
// loop over any of them. An unset Format is written as the current one.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	if r.Format == 0 {
		r.Format = Format
	}
	r.Tasks, r.Parts, r.Zones = list(r.Tasks), list(r.Parts), list(r.Zones)
	r.Incidents, r.Checks, r.Abilities = list(r.Incidents), list(r.Checks), list(r.Abilities)
	return json.Marshal(fields(r))
}

// MarshalJSON writes an empty list of ticks as [].
func (in Incident) MarshalJSON() ([]byte, error) {
	type fields Incident
	in.Ticks = list(in.Ticks)
	return json.Marshal(fields(in))
}

// MarshalJSON writes an empty list of ticks as [].
func (r Replay) MarshalJSON() ([]byte, error) {
	type fields Replay
	r.Over = list(r.Over)
	return json.Marshal(fields(r))
}

// MarshalJSON writes an empty list of changes or pairs as [].
func (c Comparison) MarshalJSON() ([]byte, error) {
	type fields Comparison
	c.Changes, c.Pairs = list(c.Changes), list(c.Pairs)
	return json.Marshal(fields(c))
}

func list[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}

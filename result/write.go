package result

import (
	"bufio"
	"encoding/json"
	"fmt"

	"github.com/rbbench/rbbench/internal/store/swap"
)

const (
	resultFile  = "result.json"
	seriesFile  = "ticks.csv"
	detailsFile = "details.json"
)

func replayFile(i int) string { return fmt.Sprintf("ticks-replay-%d.csv", i+1) }

// Write stores r in the folder dir, which it creates if need be, as ticks.csv,
// a ticks-replay-N.csv for each replay, details.json and, last, result.json.
// A verification or a triage has only the last. After an error, dir holds what it held before.
func (r *Result) Write(dir string) error {
	if r.Verification != nil || r.Triage != nil {
		return swap.WriteListed(dir, jsonFile(resultFile, r))
	}
	files := []swap.File{tableFile(seriesFile, r.Series, r.Columns)}
	for i, replay := range r.Replays {
		files = append(files, tableFile(replayFile(i), replay.Series, replay.Columns))
	}
	return swap.WriteListed(dir, append(files, swap.File{Name: detailsFile, Fill: r.writeDetails}, jsonFile(resultFile, r))...)
}

func tableFile(name string, series []Tick, columns []Column) swap.File {
	return swap.File{Name: name, Fill: func(w *bufio.Writer) error { return writeSeries(w, series, columns) }}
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

func jsonFile[T Result | Soak | Sweep](name string, value *T) swap.File {
	return swap.File{Name: name, Fill: func(w *bufio.Writer) error {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(value)
	}}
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

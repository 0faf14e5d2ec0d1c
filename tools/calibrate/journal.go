package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"time"
)

// trial is one line of the journal.
type trial struct {
	Row    string        `json:"row"`
	Exit   int           `json:"exit"`
	Time   time.Duration `json:"time"`
	Reason string        `json:"reason,omitempty"`
	// The rest is of a comparison. Comparing is Time without the first run, the
	// profiles and the report.
	Comparing time.Duration `json:"comparing,omitempty"`
	Pairs     int           `json:"pairs,omitempty"`
	Change    float64       `json:"change,omitempty"`
	Function  string        `json:"function,omitempty"`
	Named     bool          `json:"named,omitempty"` // Function is the right one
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
	log.Printf("%s: exit %d in %.1f s, %.1f s of it on %d pairs  %s  %s", t.Row, t.Exit, t.Time.Seconds(), t.Comparing.Seconds(), t.Pairs, t.Function, t.Reason)
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(t), file.Close())
}

func (j *journal) trialsOf(r row) []trial {
	return slices.DeleteFunc(slices.Clone(j.trials), func(t trial) bool { return t.Row != r.name() })
}

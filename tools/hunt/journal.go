package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// journal is the outcomes so far, and the file that has a line for each.
type journal struct {
	path     string
	outcomes map[run]outcome
}

func openJournal(path string) (*journal, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	j, number := &journal{path, map[run]outcome{}}, 0
	for line := range bytes.Lines(text) {
		number++
		var o outcome
		if err := json.Unmarshal(line, &o); err != nil {
			return nil, fmt.Errorf("%s:%d: %w: remove that line", path, number, err)
		}
		j.outcomes[o.run] = o
	}
	return j, nil
}

func (j *journal) add(o outcome) error {
	j.outcomes[o.run] = o
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(o), file.Close())
}

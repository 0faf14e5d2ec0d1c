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

// Write stores r in the folder dir, which it creates if need be, as ticks.csv,
// details.json and, last, result.json.
func (r *Result) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	if err := writeFile(filepath.Join(dir, seriesFile), r.writeSeries); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(dir, detailsFile), r.writeDetails); err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, resultFile), func(w *bufio.Writer) error {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(r)
	})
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

func writeFile(path string, fill func(*bufio.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	w := bufio.NewWriterSize(f, 64<<10)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

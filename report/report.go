// Package report renders a result: as a summary for the terminal, as one
// self-contained web page, and as charts for a pull request.
//
// It reads nothing but the [result.Result] it is given, so a stored result
// renders the same anywhere.
package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/result"
)

const pageFile = "report.html"

// Write renders r into the folder dir as report.html, ticks.png,
// critical-path.png and restore.png. The page links to the profiles that r
// names, which belong under dir too.
func Write(dir string, r *result.Result) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	for _, file := range []struct {
		name   string
		render func(io.Writer, *result.Result) error
	}{
		{pageFile, writePage},
		{"ticks.png", writeTicksChart},
		{"critical-path.png", writeCriticalPathChart},
		{"restore.png", writeRestoreChart},
	} {
		var content bytes.Buffer
		if err := file.render(&content, r); err != nil {
			return fmt.Errorf("rendering %s: %w", file.name, err)
		}
		if err := os.WriteFile(filepath.Join(dir, file.name), content.Bytes(), 0o666); err != nil {
			return fmt.Errorf("writing the report: %w", err)
		}
	}
	return nil
}

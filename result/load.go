package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// The limits of what Load reads.
const (
	maxResultBytes  = 64 << 20
	maxSeriesBytes  = 2 << 30
	maxDetailsBytes = 256 << 20
	maxLineBytes    = 16 << 20
	maxTicks        = 20_000_000
	maxColumns      = 1 << 16
	maxWorkers      = 1 << 16
	// maxValue is 104 days in nanoseconds. Sums of a tick's figures cannot
	// overflow below it, and JavaScript holds it exactly.
	maxValue = 1 << 53
)

const byteOrderMark = "\ufeff"

// Load reads the result in the folder dir, or the one whose result.json is dir.
// It checks that every tick number and span index refers to something in the
// result, and that no profile's path leaves the folder. If there is no result,
// the error matches [fs.ErrNotExist].
//
// If a process was killed while it replaced the result, Load first puts the
// earlier one back. So do the other functions that load a folder.
func Load(dir string) (*Result, error) {
	r, err := LoadSummary(dir)
	if err != nil {
		return nil, err
	}
	dir = filepath.Dir(summaryPath(dir))

	if r.Verification != nil || r.Triage != nil {
		return r, nil
	}
	if r.Series, r.Columns, err = loadSeries(filepath.Join(dir, seriesFile), r.Ticks, false); err != nil {
		return nil, err
	}
	for i := range r.Replays {
		replay := &r.Replays[i]
		if replay.Series, replay.Columns, err = loadSeries(filepath.Join(dir, replayFile(i)), replay.Ticks, true); err != nil {
			return nil, err
		}
	}

	path := filepath.Join(dir, detailsFile)
	text, err := readFile(path, maxDetailsBytes)
	if err != nil {
		return nil, incomplete(path, err)
	}
	if err := json.Unmarshal(text, &r.Details); err != nil {
		return nil, jsonError(path, text, err)
	}
	if err := r.validateDetails(); err != nil {
		return nil, damaged(path, "%v", err)
	}
	return r, nil
}

func summaryPath(dir string) string {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return dir
	}
	return filepath.Join(dir, resultFile)
}

// LoadSummary is [Load] for result.json alone, which is quick however long the
// run was. The result has no Series, Columns or Details.
func LoadSummary(dir string) (*Result, error) {
	swap.Recover(dir)
	path := summaryPath(dir)
	text, err := readFile(path, maxResultBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: name the folder that run or gate wrote with -o", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	foreign := fmt.Errorf("%s: not an rbbench result: name the folder that run or gate wrote with -o", path)
	if start := bytes.TrimSpace(text); len(start) > 0 && start[0] != '{' {
		return nil, foreign
	}

	// The version comes first, as a newer format may give fields other types.
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, jsonError(path, text, err)
	}
	if head.Format > Format {
		return nil, fmt.Errorf("%s: the result has format %d, and this rbbench reads up to %d: use a newer rbbench", path, head.Format, Format)
	} else if head.Format < 1 {
		return nil, foreign
	}

	r := new(Result)
	if err := json.Unmarshal(text, r); err != nil {
		return nil, jsonError(path, text, err)
	}
	if err := r.validateSummary(); err != nil {
		return nil, damaged(path, "%v", err)
	}
	return r, nil
}

// loadVersioned fills in value, whose version is at format. A field of another
// type, as a newer version may have, leaves that readable, so it is checked first.
func loadVersioned[T Soak | Sweep](path, kind string, value *T, format *int, newest int) error {
	swap.Recover(filepath.Dir(path))
	text, err := readFile(path, maxResultBytes)
	if err != nil {
		return err
	}
	switch err := json.Unmarshal(text, value); {
	case *format > newest:
		return fmt.Errorf("%s: the %s has format %d, and this rbbench reads up to %d: use a newer rbbench", path, kind, *format, newest)
	case err != nil:
		return jsonError(path, text, err)
	}
	return nil
}

// open refuses anything but a plain file, since a pipe could block for ever.
func open(path string, limit int64) (*os.File, int64, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, damaged(path, "not a plain file")
	case info.Size() > limit:
		return nil, 0, damaged(path, "the file is over the limit of %d MiB", limit>>20)
	}
	f, err := os.Open(path)
	return f, info.Size(), err
}

func readFile(path string, limit int64) ([]byte, error) {
	f, size, err := open(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text := make([]byte, size)
	if _, err := io.ReadFull(f, text); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), nil
}

func damaged(place, format string, args ...any) error {
	return fmt.Errorf("%s: %s; the result is damaged: copy the whole folder again, or repeat the run", place, fmt.Sprintf(format, args...))
}

// incomplete keeps a missing companion file from reading as "no result here".
func incomplete(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(path, "the file is missing")
	}
	return err
}

func jsonError(path string, text []byte, err error) error {
	at := func(offset int64) string {
		before := text[:min(max(offset, 0), int64(len(text)))]
		return fmt.Sprintf("%s:%d", path, 1+bytes.Count(before, []byte("\n")))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return damaged(at(syntax.Offset), "%v", syntax)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return damaged(at(wrong.Offset), "%q cannot hold this %.40s", wrong.Field, wrong.Value)
	}
	return damaged(path, "%v", err)
}

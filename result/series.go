package result

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// column is one column of ticks.csv.
type column struct {
	name     string
	required bool
	want     string // what a cell holds, for errors
	put      func(dst []byte, n int, t *Tick) []byte
	get      func(cell string, n int, t *Tick) bool
}

// columns are found by name when read, so a later release can add some without
// a new Format.
var columns = []column{
	{
		name: "tick", required: true, want: "ticks in order from 0",
		put: func(dst []byte, n int, _ *Tick) []byte { return strconv.AppendInt(dst, int64(n), 10) },
		get: func(cell string, n int, _ *Tick) bool {
			v, err := strconv.Atoi(cell)
			return err == nil && v == n
		},
	},
	{
		name: "depth", want: "a number of frames",
		put: func(dst []byte, _ int, t *Tick) []byte { return strconv.AppendInt(dst, int64(t.Depth), 10) },
		get: func(cell string, _ int, t *Tick) bool {
			v, err := strconv.Atoi(cell)
			t.Depth = v
			return err == nil && v >= 0
		},
	},
	number("total_ns", true, func(t *Tick) *int64 { return &t.Total }),
	number("restore_ns", false, func(t *Tick) *int64 { return &t.Restore }),
	number("resimulation_ns", false, func(t *Tick) *int64 { return &t.Resimulation }),
	number("save_ns", false, func(t *Tick) *int64 { return &t.Save }),
	number("render_ns", false, func(t *Tick) *int64 { return &t.Render }),
	number("confirm_ns", false, func(t *Tick) *int64 { return &t.Confirm }),
	number("critical_path_ns", false, func(t *Tick) *int64 { return &t.CriticalPath }),
	number("work_ns", false, func(t *Tick) *int64 { return &t.Work }),
	number("late_ns", false, func(t *Tick) *int64 { return &t.Late }),
	number("run_queue_ns", false, func(t *Tick) *int64 { return &t.RunQueue }),
	number("snapshot_bytes", false, func(t *Tick) *int64 { return &t.SnapshotBytes }),
	{
		name: "gc", want: "0 or 1",
		put: func(dst []byte, _ int, t *Tick) []byte {
			if t.GC {
				return append(dst, '1')
			}
			return append(dst, '0')
		},
		get: func(cell string, _ int, t *Tick) bool {
			v, err := strconv.ParseBool(cell)
			t.GC = v
			return err == nil
		},
	},
	{
		// The 0x keeps spreadsheets from reading a checksum as a number.
		name: "checksum", want: "0x and 16 hex digits",
		put: func(dst []byte, _ int, t *Tick) []byte { return fmt.Appendf(dst, "0x%016x", t.Checksum) },
		get: func(cell string, _ int, t *Tick) bool {
			digits := strings.TrimPrefix(cell, "0x")
			v, err := strconv.ParseUint(digits, 16, 64)
			t.Checksum = v
			return err == nil && len(digits) == 16
		},
	},
}

func number(name string, required bool, field func(*Tick) *int64) column {
	return column{
		name: name, required: required, want: "a whole number",
		put: func(dst []byte, _ int, t *Tick) []byte { return strconv.AppendInt(dst, *field(t), 10) },
		get: func(cell string, _ int, t *Tick) bool {
			v, err := strconv.ParseInt(cell, 10, 64)
			*field(t) = v
			return err == nil && -maxValue <= v && v <= maxValue
		},
	}
}

func (r *Result) writeSeries(w *bufio.Writer) error {
	var row []byte
	for _, c := range columns {
		row = append(append(row, c.name...), ',')
	}
	for n := 0; ; n++ {
		row[len(row)-1] = '\n'
		if _, err := w.Write(row); err != nil || n == len(r.Series) {
			return err
		}
		row = row[:0]
		for _, c := range columns {
			row = append(c.put(row, n, &r.Series[n]), ',')
		}
	}
}

// readSeries reads the rows of a run of so many ticks from size bytes of src.
func readSeries(path string, src io.Reader, size int64, ticks int) ([]Tick, error) {
	rows := csv.NewReader(src)
	rows.ReuseRecord = true
	header, err := rows.Read()
	if errors.Is(err, io.EOF) {
		return nil, damaged(path, "the file is empty")
	} else if err != nil {
		return nil, damaged(path, "%v", err)
	}
	header[0] = strings.TrimPrefix(header[0], byteOrderMark)
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = slices.IndexFunc(header, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), c.name) })
		if places[i] < 0 && c.required {
			return nil, damaged(path+":1", "the comma-separated header has no column %q", c.name)
		}
	}

	// The file's size bounds the room taken, whatever result.json claims.
	series := make([]Tick, 0, min(int64(ticks), size/40))
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, damaged(path, "%v", err)
		}
		n := len(series)
		if n == ticks {
			return nil, damaged(path, "it has more than the %d ticks of %s", ticks, resultFile)
		}
		series = append(series, Tick{})
		for i, c := range columns {
			if at := places[i]; at >= 0 && !c.get(row[at], n, &series[n]) {
				line, _ := rows.FieldPos(at)
				return nil, damaged(fmt.Sprintf("%s:%d", path, line), "%s is %.40q: want %s", c.name, row[at], c.want)
			}
		}
	}
	if len(series) != ticks {
		return nil, damaged(path, "it has %d of the %d ticks of %s", len(series), ticks, resultFile)
	}
	return series, nil
}

package result

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// writeSeries writes a row for each tick: its fields, then the columns. A
// column that ends early leaves its cells empty.
func writeSeries(w *bufio.Writer, series []Tick, columns []Column) error {
	var names []string
	for _, f := range tickFields {
		names = append(names, f.name)
	}
	for _, c := range columns {
		names = append(names, c.Name)
	}
	if err := csv.NewWriter(w).WriteAll([][]string{names}); err != nil {
		return err
	}
	var row []byte
	for n := range series {
		row = row[:0]
		for _, f := range tickFields {
			row = append(f.put(row, n, &series[n]), ',')
		}
		for _, c := range columns {
			if n < len(c.Values) {
				row = strconv.AppendInt(row, c.Values[n], 10)
			}
			row = append(row, ',')
		}
		row[len(row)-1] = '\n'
		if _, err := w.Write(row); err != nil {
			return err
		}
	}
	return nil
}

// seriesReader gathers the rows of one file.
type seriesReader struct {
	path    string
	rows    *csv.Reader
	room    int   // how many rows to expect
	fields  []int // the place in a row of each of tickFields, or -1
	places  []int // and of each of columns, or -1 for one that is skipped
	series  []Tick
	columns []Column
}

// shortLines fails on a line without an end, which a CSV reader would hold whole.
type shortLines struct {
	io.Reader
	length int
}

func (s *shortLines) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.length += n
	if bytes.IndexByte(p[:n], '\n') >= 0 {
		s.length = 0
	} else if s.length > maxLineBytes {
		return 0, fmt.Errorf("a line is over the limit of %d MiB", maxLineBytes>>20)
	}
	return n, err
}

// loadSeries reads a file that must hold so many ticks, or else none if mayBeEmpty.
func loadSeries(path string, ticks int, mayBeEmpty bool) ([]Tick, []Column, error) {
	f, size, err := open(path, maxSeriesBytes)
	if err != nil {
		return nil, nil, incomplete(path, err)
	}
	defer f.Close()
	s := seriesReader{path: path, rows: csv.NewReader(&shortLines{Reader: io.LimitReader(f, size)})}
	s.rows.ReuseRecord = true
	if err := s.readHeader(); err != nil {
		return nil, nil, err
	}
	// The file's size bounds the room taken, whatever result.json claims.
	s.room = int(min(int64(ticks), size/int64(40+2*len(s.columns))))
	for {
		row, err := s.rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, damaged(path, "%v", err)
		}
		if len(s.series) == ticks {
			return nil, nil, damaged(path, "it has more than the %d ticks of %s", ticks, resultFile)
		}
		if err := s.add(row); err != nil {
			return nil, nil, err
		}
	}
	if n := len(s.series); n != ticks && (n > 0 || !mayBeEmpty) {
		return nil, nil, damaged(path, "it has %d of the %d ticks of %s", n, ticks, resultFile)
	}
	var columns []Column
	for i, c := range s.columns {
		if s.places[i] >= 0 {
			columns = append(columns, c)
		}
	}
	return s.series, columns, nil
}

func (s *seriesReader) readHeader() error {
	header, err := s.rows.Read()
	switch {
	case errors.Is(err, io.EOF):
		return damaged(s.path, "the file is empty")
	case err != nil:
		return damaged(s.path, "%v", err)
	case len(header) > maxColumns:
		return damaged(s.path+":1", "the header is over the limit of %d columns", maxColumns)
	}
	header[0] = strings.TrimPrefix(header[0], byteOrderMark)
	for _, f := range tickFields {
		at := slices.IndexFunc(header, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), f.name) })
		if at < 0 && f.required {
			return damaged(s.path+":1", "the comma-separated header has no column %q", f.name)
		}
		s.fields = append(s.fields, at)
	}
	for at, name := range header {
		if !slices.Contains(s.fields, at) {
			s.columns, s.places = append(s.columns, Column{Name: name}), append(s.places, at)
		}
	}
	return nil
}

func (s *seriesReader) add(row []string) error {
	n := len(s.series)
	s.series = append(slices.Grow(s.series, max(s.room-n, 0)), Tick{})
	for i, f := range tickFields {
		if at := s.fields[i]; at >= 0 && !f.get(row[at], n, &s.series[n]) {
			return s.badCell(row, at, f.name, f.want)
		}
	}
	for i, at := range s.places {
		if at < 0 || row[at] == "" {
			continue
		}
		c := &s.columns[i]
		v, ok := wholeNumber(row[at])
		switch {
		case ok && len(c.Values) == n:
			c.Values = append(slices.Grow(c.Values, max(s.room-n, 0)), v)
		case len(c.Values) == 0 && !strings.Contains(c.Name, "."):
			s.places[i] = -1 // a later release's field, or a user's notes
		default:
			return s.badCell(row, at, c.Name, "a whole number, here and in every row above")
		}
	}
	return nil
}

func (s *seriesReader) badCell(row []string, at int, name, want string) error {
	line, _ := s.rows.FieldPos(at)
	return damaged(fmt.Sprintf("%s:%d", s.path, line), "%.60q is %.40q: want %s", name, row[at], want)
}

// tickField is the column of ticks.csv that holds one field of a Tick.
type tickField struct {
	name     string
	required bool
	want     string // what a cell holds, for errors
	put      func(dst []byte, n int, t *Tick) []byte
	get      func(cell string, n int, t *Tick) bool
}

// tickFields are found by name when read, so a later release can add some without
// a new Format.
var tickFields = []tickField{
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
	number("on_path_ns", false, func(t *Tick) *int64 { return &t.Breakdown.Work }),
	number("worker_wait_ns", false, func(t *Tick) *int64 { return &t.Breakdown.WorkerWait }),
	number("exclusive_wait_ns", false, func(t *Tick) *int64 { return &t.Breakdown.ExclusiveWait }),
	number("overhead_ns", false, func(t *Tick) *int64 { return &t.Breakdown.Overhead }),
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
	number("throttled_ns", false, func(t *Tick) *int64 { return &t.Throttled }),
}

func number(name string, required bool, field func(*Tick) *int64) tickField {
	return tickField{
		name: name, required: required, want: "a whole number",
		put: func(dst []byte, _ int, t *Tick) []byte { return strconv.AppendInt(dst, *field(t), 10) },
		get: func(cell string, _ int, t *Tick) (ok bool) {
			*field(t), ok = wholeNumber(cell)
			return ok
		},
	}
}

func wholeNumber(cell string) (int64, bool) {
	v, err := strconv.ParseInt(cell, 10, 64)
	return v, err == nil && -maxValue <= v && v <= maxValue
}

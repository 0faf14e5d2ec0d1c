package result

import (
	"fmt"
	"strconv"
	"strings"
)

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

package config

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/result"
)

// Key is a setting of a run: both a key of the file and a flag.
type Key struct {
	Name    string // the flag has a dash for each underscore
	Kind    string // what help calls its value; a FILE is relative to the config file
	Default string
	Usage   string
	Scope   Scope

	set    func(r *Run, text string) error
	stored func(result.Settings) string // its value for a starter file; may be nil
}

// Scope says what a key bears on.
type Scope int

// The scopes.
const (
	Measuring Scope = iota // what is measured
	Comparing              // only a gate with a base
	Verifying              // only verify and soak
	Watching               // none of those, so it may go with a stored result
)

// The kinds of value that get special treatment.
const (
	KindBool = "bool"
	kindFile = "FILE"
)

// off is the value that lifts a limit or turns a setting off.
const off = "off"

// Keys lists the settings. An entry here is all that a new one needs.
var Keys = []Key{
	{
		Name: "rollback", Kind: "N|recorded", Default: "7", Usage: "frames to resimulate in every tick, or the rollbacks of --inputs; a server is timed at 0 by default",
		set: func(r *Run, text string) error {
			if r.Recorded = strings.EqualFold(text, harness.RollbackRecorded); r.Recorded {
				return nil
			}
			if err := Whole(&r.Rollback, text, 0, plan.MaxDepth); err != nil {
				return fmt.Errorf("%w, or %s", err, harness.RollbackRecorded)
			}
			return nil
		},
		stored: func(s result.Settings) string {
			if s.Recorded {
				return harness.RollbackRecorded
			}
			return strconv.Itoa(s.Rollback)
		},
	}, {
		Name: "save", Kind: "all|confirmed|speculative", Default: string(plan.SaveAll),
		Usage: "save after every pass, after the confirmed frame only, or also where time allows",
		set: func(r *Run, text string) error {
			return choice((*string)(&r.Saving.Strategy), text, string(plan.SaveAll), string(plan.SaveConfirmed), string(plan.SaveSpeculative))
		},
		stored: func(s result.Settings) string { return s.Save },
	},
	speculativeKey("save_midpoint", "half-way", plan.DefaultMidpoint, func(s *plan.Saving) *int { return &s.Midpoint }),
	speculativeKey("save_last", "after its new frame", plan.DefaultLast, func(s *plan.Saving) *int { return &s.Last }),
	{
		Name: "net", Kind: "SPEC",
		Usage: "roll back as over a network: lan, wifi, intercontinental, or keys such as rtt=200ms,jitter=20ms,loss=2%; add lockstep or client for those; --rollback is then the window",
		set: func(r *Run, text string) (err error) {
			if r.Net = nil; !strings.EqualFold(text, off) {
				r.Net, err = network.Parse(text)
			}
			return err
		},
		stored: func(s result.Settings) string { return s.Net },
	}, {
		Name: "effects", Kind: "reconcile|confirmed", Default: string(result.EffectsReconcile),
		Usage: "play sounds and other effects at once and correct them after a rollback, or wait until their frame is confirmed",
		set: func(r *Run, text string) error {
			return choice((*string)(&r.Effects), text, string(result.EffectsReconcile), string(result.EffectsConfirmed))
		},
		stored: func(s result.Settings) string { return string(s.Effects) },
	}, {
		Name: "ticks", Kind: "N", Usage: "length of the run (default 600, or the whole recording)",
		set:    func(r *Run, text string) error { return Whole(&r.Ticks, text, 1, plan.MaxTicks) },
		stored: func(s result.Settings) string { return strconv.Itoa(s.Ticks) },
	}, {
		Name: "rate", Kind: "HZ", Default: "60", Usage: "ticks a second; a workload may have a default of its own",
		set: func(r *Run, text string) (err error) {
			if r.Rate, err = strconv.ParseFloat(text, 64); err != nil || !(r.Rate >= catalog.MinRate && r.Rate <= catalog.MaxRate) {
				return fmt.Errorf("want ticks a second, from %d to %d", catalog.MinRate, catalog.MaxRate)
			}
			return nil
		},
		stored: func(s result.Settings) string { return strconv.FormatFloat(s.Rate, 'f', -1, 64) },
	}, {
		Name: "workers", Kind: "N", Default: strconv.Itoa(min(runtime.GOMAXPROCS(0), flight.MaxWorkers)), Usage: "threads that run tasks and parts",
		set:    func(r *Run, text string) error { return Whole(&r.Workers, text, 1, flight.MaxWorkers) },
		stored: func(s result.Settings) string { return strconv.Itoa(s.Workers) },
	}, {
		Name: "seed", Kind: "N", Default: "1", Usage: "seed of the game and of made-up inputs",
		set: func(r *Run, text string) (err error) {
			if r.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
				return errors.New("want a whole number from 0")
			}
			return nil
		},
		stored: func(s result.Settings) string { return strconv.FormatUint(s.Seed, 10) },
	}, {
		Name: "inputs", Kind: kindFile, Usage: "take the inputs from a recording: CSV, Slippi .slp or FCEUX .fm2",
		set:    func(r *Run, text string) error { r.Inputs = text; return nil },
		stored: func(s result.Settings) string { return s.Inputs },
	}, {
		Name: "content", Kind: kindFile, Usage: "what the game is to load, such as a libretro core's ROM",
		set:    func(r *Run, text string) error { r.Content = text; return nil },
		stored: func(s result.Settings) string { return s.Content },
	}, {
		Name: "paced", Kind: KindBool, Default: "false", Usage: "start ticks on the clock, as a game does, in place of flat out",
		set:    func(r *Run, text string) error { return boolean(&r.Paced, text) },
		stored: func(s result.Settings) string { return strconv.FormatBool(s.Paced) },
	}, {
		Name: "compete", Kind: "NAME=TIME,...",
		Usage: "also measure what threads cost the tick that work so long in every period, as in render=6ms,audio=1ms",
		set:   func(r *Run, text string) error { return competitors(&r.Compete, text) },
	}, {
		Name: "ignore", Kind: "FIELD|PART[FROM:TO],...", Usage: "leave fields of the dump, or bytes, out of the comparison of states",
		set: func(r *Run, text string) error {
			r.Ignore = list(text)
			_, err := ignore.Parse(r.Ignore)
			return err
		},
		stored: func(s result.Settings) string { return strings.Join(s.Ignore, ",") },
	}, {
		Name: "no_verify", Kind: KindBool, Default: "false", Usage: "measure without checking the run against a straight one",
		set: func(r *Run, text string) error { return boolean(&r.NoVerify, text) },
	}, {
		Name: "skip", Kind: "CHECK,...", Scope: Verifying, Usage: "leave out some of the checks: " + strings.Join(verify.Checks, ", "),
		set: func(r *Run, text string) error {
			r.Skip = list(text)
			for i, name := range r.Skip {
				if err := choice(&r.Skip[i], name, verify.Checks...); err != nil {
					return err
				}
			}
			return nil
		},
	}, {
		Name: "pause", Kind: "replay|live|off", Default: harness.PauseReplay,
		Usage: "profile slow ticks in a replay, in the process that met them, or not at all",
		set: func(r *Run, text string) error {
			return choice(&r.Pause, text, harness.PauseReplay, harness.PauseLive, harness.PauseOff)
		},
	}, {
		Name: "incidents", Kind: "N", Default: "5", Usage: "how many of the worst incidents to profile",
		set: func(r *Run, text string) error { return Whole(&r.Incidents, text, 1, 1000) },
	}, {
		Name: "timeout", Kind: "TIME", Default: child.DefaultTimeout.String(), Scope: Watching,
		Usage: "how long one step may take before the game counts as hung",
		set:   func(r *Run, text string) error { return Time(&r.Timeout, text) },
	}, {
		Name: "threshold", Kind: "PERCENT", Default: "3%", Scope: Comparing, Usage: "the slowdown against the base that fails",
		set: func(r *Run, text string) error { return percentage(&r.Threshold, text) },
	}, {
		Name: "max_time", Kind: "TIME", Default: "5m", Scope: Comparing, Usage: "how long to compare with the base before giving up as inconclusive",
		set: func(r *Run, text string) error { return Time(&r.MaxTime, text) },
	},
}

// speculativeKey is a threshold of --save speculative.
func speculativeKey(name, where string, depth int, field func(*plan.Saving) *int) Key {
	return Key{
		Name: name, Kind: "N|off", Default: strconv.Itoa(depth), Usage: "under --save speculative, the deepest tick that has time to save " + where,
		set: func(r *Run, text string) error {
			if *field(&r.Saving) = -1; strings.EqualFold(text, off) {
				return nil
			}
			if err := Whole(field(&r.Saving), text, 0, plan.MaxDepth); err != nil {
				return fmt.Errorf("%w, or %s", err, off)
			}
			return nil
		},
		stored: func(s result.Settings) string {
			if s.Speculative == nil {
				return ""
			}
			if depth := *field(&plan.Saving{Midpoint: s.Speculative.Midpoint, Last: s.Speculative.Last}); depth >= 0 {
				return strconv.Itoa(depth)
			}
			return off
		},
	}
}

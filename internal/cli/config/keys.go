package config

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// Key is a setting of a run: both a key of the file and a flag.
type Key struct {
	Name    string // the flag has a dash for each underscore
	Kind    string // what help calls its value; a FILE is relative to the config file
	Default string
	Usage   string
	Scope   Scope

	set    func(d *Draft, text string) error
	stored func(result.Settings) string // its value for a starter file; may be nil
}

// Scope says what a key bears on.
type Scope int

// The scopes.
const (
	Measuring Scope = iota // what is measured
	Comparing              // only a gate with a base
	Verifying              // only verify, soak and hunt
	Gating                 // only a gate's verdict, on a stored result too
	Watching               // none of those, so it may go with a stored result
)

// The kinds of value that get special treatment.
const (
	KindBool = "bool"
	kindFile = "FILE"
)

// off is the value that lifts a limit or turns a setting off.
const off = "off"

// The values of the key "inconclusive".
const inconclusiveWarn, inconclusiveFail = "warn", "fail"

// Keys lists the settings. An entry here is all that a new one needs.
var Keys = []Key{
	{
		Name: "rollback", Kind: "N|recorded", Default: "7", Usage: "frames to resimulate in every tick, or the rollbacks of --inputs; a server is timed at 0 by default",
		set: func(d *Draft, text string) error {
			d.Recorded = strings.EqualFold(text, settings.RollbackRecorded)
			if d.Recorded {
				return nil
			}
			if err := Whole(&d.Rollback, text, 0, plan.MaxDepth); err != nil {
				return fmt.Errorf("%w, or %s", err, settings.RollbackRecorded)
			}
			return nil
		},
		stored: func(s result.Settings) string {
			if s.Recorded {
				return settings.RollbackRecorded
			}
			return strconv.Itoa(s.Rollback)
		},
	}, {
		Name: "save", Kind: "all|confirmed|speculative", Default: string(plan.SaveAll),
		Usage: "save after every pass, after the confirmed frame only, or also where time allows",
		set: func(d *Draft, text string) error {
			return choice((*string)(&d.Saving.Strategy), text, string(plan.SaveAll), string(plan.SaveConfirmed), string(plan.SaveSpeculative))
		},
		stored: func(s result.Settings) string { return s.Save },
	},
	speculativeKey("save_midpoint", "half-way", plan.DefaultMidpoint, func(s *plan.Saving) *int { return &s.Midpoint }),
	speculativeKey("save_last", "after its new frame", plan.DefaultLast, func(s *plan.Saving) *int { return &s.Last }),
	{
		Name: "net", Kind: "SPEC",
		Usage: "roll back as over a network: lan, wifi, intercontinental, or keys such as rtt=200ms,jitter=20ms,loss=2%; add lockstep or client for those; --rollback is then the window",
		set: func(d *Draft, text string) (err error) {
			d.Net = nil
			if !strings.EqualFold(text, off) {
				d.Net, err = network.Parse(text)
			}
			return err
		},
		stored: func(s result.Settings) string { return s.Net },
	}, {
		Name: "effects", Kind: "reconcile|confirmed", Default: string(result.EffectsReconcile),
		Usage: "play sounds and other effects at once and correct them after a rollback, or wait until their frame is confirmed",
		set: func(d *Draft, text string) error {
			return choice((*string)(&d.Effects), text, string(result.EffectsReconcile), string(result.EffectsConfirmed))
		},
		stored: func(s result.Settings) string { return string(s.Effects) },
	}, {
		Name: "snapshot", Kind: "game|memory", Default: settings.SnapshotGame,
		Usage: "use the game's own save and load, or copy a library's globals and arena",
		set: func(d *Draft, text string) error {
			return choice(&d.Snapshot, text, settings.SnapshotGame, settings.SnapshotMemory)
		},
		stored: func(s result.Settings) string { return s.Snapshot },
	}, {
		Name: "snapshot_type", Kind: "[PART=]TYPE,...", Usage: "the struct that a snapshot is a copy of, so that debug information can name its bytes",
		set:    func(d *Draft, text string) error { d.SnapshotTypes = list(text); return nil },
		stored: func(s result.Settings) string { return strings.Join(s.SnapshotTypes, ",") },
	}, {
		Name: "ticks", Kind: "N", Usage: "length of the run (default 600, or the whole recording)",
		set:    func(d *Draft, text string) error { return Whole(&d.Ticks, text, 1, plan.MaxTicks) },
		stored: func(s result.Settings) string { return strconv.Itoa(s.Ticks) },
	}, {
		Name: "rate", Kind: "HZ", Default: "60", Usage: "ticks a second; a workload may have a default of its own",
		set: func(d *Draft, text string) (err error) {
			if d.Rate, err = strconv.ParseFloat(text, 64); err != nil || !plan.IsRate(d.Rate) {
				return fmt.Errorf("want ticks a second, from %d to %d", plan.MinRate, plan.MaxRate)
			}
			return nil
		},
		stored: func(s result.Settings) string { return strconv.FormatFloat(s.Rate, 'f', -1, 64) },
	}, {
		Name: "workers", Kind: "N", Default: strconv.Itoa(min(cgroup.CPUQuota().Threads(runtime.GOMAXPROCS(0)), flight.MaxWorkers)), Usage: "threads that run tasks and parts",
		set:    func(d *Draft, text string) error { return Whole(&d.Workers, text, 1, flight.MaxWorkers) },
		stored: func(s result.Settings) string { return strconv.Itoa(s.Workers) },
	}, {
		Name: "seed", Kind: "N", Default: "1", Usage: "seed of the game and of made-up inputs",
		set: func(d *Draft, text string) (err error) {
			if d.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
				return errors.New("want a whole number from 0")
			}
			return nil
		},
		stored: func(s result.Settings) string { return strconv.FormatUint(s.Seed, 10) },
	}, {
		Name: "inputs", Kind: kindFile, Usage: "take the inputs from a recording: CSV, Slippi .slp, FCEUX .fm2 or a clip; run and gate also take a folder of clips",
		set:    func(d *Draft, text string) error { d.Inputs = text; return nil },
		stored: func(s result.Settings) string { return s.Inputs },
	}, {
		Name: "state", Kind: kindFile, Usage: "start from these saved bytes, or a clip's, as the state before the first frame of --inputs",
		set:    func(d *Draft, text string) error { d.State = text; return nil },
		stored: func(s result.Settings) string { return s.StatePath },
	}, {
		Name: "lead_in", Kind: "N", Usage: "first play so many frames once, untimed, to get past menus or warm up; --ticks counts from there",
		set: func(d *Draft, text string) error { return Whole(&d.LeadIn, text, 0, plan.MaxTicks) },
		stored: func(s result.Settings) string {
			if s.LeadIn == 0 {
				return ""
			}
			return strconv.Itoa(s.LeadIn)
		},
	}, {
		Name: "content", Kind: kindFile, Usage: "what the game is to load, such as a libretro core's ROM",
		set:    func(d *Draft, text string) error { d.Content = text; return nil },
		stored: func(s result.Settings) string { return s.Content },
	}, {
		Name: "paced", Kind: KindBool, Default: "false", Usage: "start ticks on the clock, as a game does, in place of flat out",
		set:    func(d *Draft, text string) error { return boolean(&d.Paced, text) },
		stored: func(s result.Settings) string { return strconv.FormatBool(s.Paced) },
	}, {
		Name: "compete", Kind: "NAME=TIME,...",
		Usage: "also measure what threads cost the tick that work so long in every period, as in render=6ms,audio=1ms",
		set:   func(d *Draft, text string) error { return competitors(&d.Compete, text) },
	}, {
		Name: "ignore", Kind: "RULE,...", Usage: "leave a FIELD of the dump, or bytes as PART[FROM:TO] or PART[FROM:TO:STRIDE:WIDTH], out of the comparison of states",
		set: func(d *Draft, text string) error {
			d.Ignore = list(text)
			_, err := ignore.Parse(d.Ignore)
			return err
		},
		stored: func(s result.Settings) string { return strings.Join(s.Ignore, ",") },
	}, {
		Name: "no_verify", Kind: KindBool, Default: "false", Usage: "measure without checking the run against a straight one",
		set: func(d *Draft, text string) error { return boolean(&d.NoVerify, text) },
	}, {
		Name: "skip", Kind: "CHECK,...", Scope: Verifying, Usage: "leave out some of the checks: " + strings.Join(settings.Checks, ", "),
		set: func(d *Draft, text string) error {
			d.Skip = list(text)
			for i, name := range d.Skip {
				if err := choice(&d.Skip[i], name, settings.Checks...); err != nil {
					return err
				}
			}
			return nil
		},
	}, {
		Name: "pause", Kind: "replay|live|off", Default: settings.PauseReplay,
		Usage: "profile slow ticks in a replay, in the process that met them, or not at all",
		set: func(d *Draft, text string) error {
			return choice(&d.Pause, text, settings.PauseReplay, settings.PauseLive, settings.PauseOff)
		},
	}, {
		Name: "incidents", Kind: "N", Default: "5", Usage: "how many of the worst incidents to profile",
		set: func(d *Draft, text string) error { return Whole(&d.Incidents, text, 1, 1000) },
	}, {
		Name: "timeout", Kind: "TIME", Default: settings.DefaultTimeout.String(), Scope: Watching,
		Usage: "how long one step may take before the game counts as hung",
		set:   func(d *Draft, text string) error { return Time(&d.Timeout, text) },
	}, {
		Name: "game_output", Kind: "brief|terminal|file", Default: settings.OutputBrief, Scope: Watching,
		Usage: "show the first lines that the game prints, all of them, or none; the result keeps them in " + store.GameOutputFile,
		set: func(d *Draft, text string) error {
			return choice(&d.GameOutput, text, settings.OutputBrief, settings.OutputTerminal, settings.OutputFile)
		},
	}, {
		Name: "threshold", Kind: "PERCENT", Default: "3%", Scope: Comparing, Usage: "the slowdown against the base that fails",
		set: func(d *Draft, text string) error { return percentage(&d.Threshold, text) },
	}, {
		Name: "max_time", Kind: "TIME", Default: "5m", Scope: Comparing, Usage: "how long to compare with the base before giving up as inconclusive",
		set: func(d *Draft, text string) error { return Time(&d.MaxTime, text) },
	}, {
		Name: "inconclusive", Kind: "warn|fail", Default: inconclusiveWarn, Scope: Gating,
		Usage: "on an inconclusive verdict, exit 3 or skip the Go test; or make it a failure",
		set: func(d *Draft, text string) error {
			return choice(&d.inconclusive, text, inconclusiveWarn, inconclusiveFail)
		},
	},
}

// speculativeKey is a threshold of --save speculative.
func speculativeKey(name, where string, depth int, field func(*plan.Saving) *int) Key {
	return Key{
		Name: name, Kind: "N|off", Default: strconv.Itoa(depth), Usage: "under --save speculative, the deepest tick that has time to save " + where,
		set: func(d *Draft, text string) error {
			*field(&d.Saving) = -1
			if strings.EqualFold(text, off) {
				return nil
			}
			if err := Whole(field(&d.Saving), text, 0, plan.MaxDepth); err != nil {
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

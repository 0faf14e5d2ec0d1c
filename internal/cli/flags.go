package cli

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/evidence"
	"github.com/rbbench/rbbench/internal/flight"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/tomlfile"
)

// value is a flag whose errors say what is wanted.
type value struct {
	kind, text string
	set        func(text string) error
}

func (v *value) Type() string   { return v.kind }
func (v *value) String() string { return v.text }
func (v *value) Set(text string) error {
	v.text = text
	return v.set(strings.TrimSpace(text))
}

func whole(into *int, least, most int) *value {
	return &value{"N", strconv.Itoa(*into), func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < least || *into > most {
			return fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return nil
	}}
}

func choice(into *string, choices ...string) *value {
	return &value{strings.Join(choices, "|"), *into, func(text string) error {
		if *into = strings.ToLower(text); !slices.Contains(choices, *into) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
		return nil
	}}
}

func duration(into *time.Duration) *value {
	return &value{"TIME", into.String(), func(text string) (err error) {
		if *into, err = tomlfile.ParseDuration(text); err == nil && *into == 0 {
			return errors.New("want a time above zero")
		}
		return err
	}}
}

// runFlags are the flags of the commands that measure.
type runFlags struct {
	options harness.Options
	budget  string
	timeout time.Duration
	out     string
	json    bool
}

func defineRunFlags(flags *pflag.FlagSet) *runFlags {
	f := &runFlags{timeout: child.DefaultTimeout, options: harness.Options{
		Rollback: 7, Rate: 60, Seed: 1, Workers: min(runtime.GOMAXPROCS(0), flight.MaxWorkers), Pause: harness.PauseReplay, Incidents: 5,
	}}
	o := &f.options
	flags.Var(whole(&o.Rollback, 0, plan.MaxDepth), "rollback", "frames to resimulate in every tick")
	flags.Var(whole(&o.Ticks, 1, plan.MaxTicks), "ticks", "length of the run (default 600, or the whole recording)")
	flags.Var(&value{"HZ", "60", func(text string) (err error) {
		if o.Rate, err = strconv.ParseFloat(text, 64); err != nil || !(o.Rate >= 1 && o.Rate <= 10000) {
			return errors.New("want ticks a second, from 1 to 10000")
		}
		return nil
	}}, "rate", "ticks a second")
	flags.StringVar(&f.budget, "budget", "", "longest `TIME` that a tick may take, or off (default 16.6ms, or one tick at another rate)")
	flags.Var(whole(&o.Workers, 1, flight.MaxWorkers), "workers", "threads that run tasks and parts")
	flags.Var(&value{"N", "1", func(text string) (err error) {
		if o.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("want a whole number from 0")
		}
		return nil
	}}, "seed", "seed of the game and of made-up inputs")
	flags.StringVar(&o.Inputs, "inputs", "", "take the inputs from a recording `FILE`: CSV or Slippi .slp")
	flags.Var(&value{"KEY=VALUE", "", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("want key=value")
		}
		o.Settings = append(o.Settings, game.Setting{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
		return nil
	}}, "set", "set a parameter of the workload; may be repeated")
	flags.BoolVar(&o.Paced, "paced", false, "start ticks on the clock, as a game does, in place of flat out")
	flags.Var(choice(&o.Pause, harness.PauseReplay, harness.PauseLive, harness.PauseOff), "pause",
		"profile slow ticks in a replay, in the process that met them, or not at all")
	flags.Var(whole(&o.Incidents, 1, 1000), "incidents", "how many of the worst incidents to profile")
	flags.Var(duration(&f.timeout), "timeout", "how long one step may take before the game counts as hung")
	flags.StringVarP(&f.out, "out", "o", "rbbench-out", "write the result into `DIR`")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return f
}

// resolve completes the options once the flags are parsed.
func (f *runFlags) resolve(operands []string) (harness.Options, error) {
	o := f.options
	if len(operands) > 0 {
		o.Source = operands[0]
	}
	limit := time.Duration(float64(time.Second) / o.Rate)
	switch {
	case strings.EqualFold(f.budget, "off"):
		return o, nil
	case f.budget != "":
		if err := duration(&limit).Set(f.budget); err != nil {
			return o, fmt.Errorf("--budget: %w", err)
		}
	case o.Rate == 60:
		limit = 16600 * time.Microsecond
	}
	o.Budgets = []budget.Budget{{Quantity: evidence.Tick, Limit: int64(limit)}}
	return o, nil
}

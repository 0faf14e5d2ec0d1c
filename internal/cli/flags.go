package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/source"
)

// value is a flag whose errors say what is wanted. Its kind is what the help
// calls its text, such as DIR.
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

func wholeValue(into *int, least, most int) *value {
	return &value{"N", strconv.Itoa(*into), func(text string) error { return config.Whole(into, text, least, most) }}
}

func durationValue(into *time.Duration) *value {
	return &value{"TIME", into.String(), func(text string) error { return config.Time(into, text) }}
}

// nonEmptyValue is a flag that may not be empty, as it is when a script's variable is
// unset: a gate would then pass without doing what was asked.
func nonEmptyValue(into *string, kind string) *value {
	v := &value{kind: kind, text: *into}
	v.set = func(text string) error {
		if text == "" {
			return errors.New("it is empty: give a value, or leave the flag out")
		}
		*into = v.text // with any spaces around it
		return nil
	}
	return v
}

// pairValue is a flag of a name and a value, with an equals sign that find picks
// between them.
func pairValue(kind string, find func(text, sign string) int, set func(name, value string) error) *value {
	return &value{kind, "", func(text string) error {
		at := find(text, "=")
		if at < 1 {
			return errors.New("want " + strings.ToLower(kind))
		}
		return set(strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:]))
	}}
}

func flagName(key config.Key) string { return strings.ReplaceAll(key.Name, "_", "-") }

// defineKeys declares the flags of the config keys in some scopes.
func defineKeys(flags *pflag.FlagSet, layer *config.Layer, scopes ...config.Scope) {
	for _, key := range config.Keys {
		if !slices.Contains(scopes, key.Scope) {
			continue
		}
		flag := flags.VarPF(&value{key.Kind, key.Default, func(text string) error { return layer.Set(key, text) }}, flagName(key), "", key.Usage)
		if key.Kind == config.KindBool {
			flag.NoOptDefVal = "true"
		}
	}
	if slices.Contains(scopes, config.Measuring) {
		flags.Var(pairValue("KEY=VALUE", strings.Index, func(name, value string) error {
			layer.SetParameter(name, value)
			return nil
		}), "set", "set a parameter of the workload; may be repeated")
		flags.Var(&value{"NAME:KIND@BYTE", "", layer.AddControl}, "control",
			"describe the game's input, a flag for each control, as in jump:button@0.3, aim:range@4:f32=0..1920 or weapon:choice@8=fist,bow")
	}
}

// changedKeys lists the flags of a scope that the command line gave.
func changedKeys(flags *pflag.FlagSet, scope config.Scope, more ...string) []string {
	var names []string
	for _, key := range config.Keys {
		if key.Scope == scope {
			names = append(names, flagName(key))
		}
	}
	return slices.DeleteFunc(append(names, more...), func(name string) bool { return !flags.Changed(name) })
}

var budgetFlags = []struct{ flag, budget, kind, usage string }{
	{"budget", "tick", "TIME", "longest that a tick may take, or off (default 16.6ms, or one tick at another rate)"},
	{"budget-p99", "tick.p99", "TIME", "limit on the 99th percentile of the ticks"},
	{"budget-restore", "restore", "TIME", "longest that a restore may take"},
	{"budget-save", "save", "TIME", "longest that a tick's saves may take together"},
	{"budget-critical-path", "critical_path", "TIME", "longest that a tick's critical path may be"},
	{"budget-snapshot", "snapshot_bytes", "SIZE", "largest that a snapshot may be"},
	{"budget-allocs", "allocs", "N", "most allocations in a tick"},
	{"budget-alloc-bytes", "alloc_bytes", "SIZE", "most bytes allocated in a tick"},
}

// runFlags are the flags of run and gate.
type runFlags struct {
	layer     config.Layer
	workload  string
	program   source.Command // after "--"
	config    string
	noConfig  bool
	scenarios []string
	out       string
	json      bool
	base      baseFlags // of gate only
	gating    bool      // the verdict is the exit code
	bisecting bool      // so there is a base, though no flag names it
	verifying bool      // in place of measuring
	peer      string    // of verify only
}

func (a *App) defineRunFlags(flags *pflag.FlagSet) *runFlags {
	f := new(runFlags)
	defineKeys(flags, &f.layer, config.Measuring, config.Watching)
	for _, b := range budgetFlags {
		flags.Var(&value{b.kind, "", func(text string) error { return f.layer.SetBudget(b.budget, text) }}, b.flag, b.usage)
	}
	flags.Var(pairValue("BUDGET=LIMIT", strings.LastIndex, f.layer.SetBudget), "limit", "set any budget, as in task.particles.p99=2ms; may be repeated")
	flags.Var(nonEmptyValue(&f.config, "FILE"), "config", "read settings, budgets and scenarios from this file (default "+config.DefaultPath+", if there is one)")
	flags.BoolVar(&f.noConfig, "no-config", false, "read no config file, so that the flags say everything")
	flags.Var(nonEmptyValue(&f.workload, "NAME"), "workload", "the workload, in place of the operand, for a name that starts with a dash")
	flags.StringArrayVar(&f.scenarios, "scenario", nil, "take only the scenario of this `NAME`; may be repeated")
	f.out = cmp.Or(a.Out, "rbbench-out")
	flags.VarP(nonEmptyValue(&f.out, "DIR"), "out", "o", "write the result into this folder")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return f
}

// load takes the workload from the operands, and reads the config file.
func (f *runFlags) load(operands []string) (*config.File, error) {
	if f.workload != "" {
		operands = append([]string{f.workload}, operands...)
	}
	if len(operands) > 1 {
		return nil, fmt.Errorf("--workload %s and %s both name the workload: give one", operands[0], operands[1])
	}
	if err := checkOneGame(operands, f.program); err != nil {
		return nil, err
	}
	if len(f.program.Args) > 0 {
		f.layer.SetCommand(f.program)
	} else if len(operands) > 0 {
		if filepath.Base(operands[0]) == config.DefaultPath {
			return nil, fmt.Errorf("%s is not a workload: a config file goes after --config", operands[0])
		}
		f.layer.SetWorkload(operands[0])
	}
	if f.noConfig && len(f.scenarios) > 0 {
		return nil, errors.New("--scenario needs a config file: leave out --no-config")
	}
	return f.loadConfig()
}

func (f *runFlags) loadConfig() (*config.File, error) {
	switch {
	case f.noConfig && f.config != "":
		return nil, errors.New("--config names a file and --no-config reads none: leave one out")
	case f.noConfig:
		return new(config.File), nil
	}
	return config.Load(f.config)
}

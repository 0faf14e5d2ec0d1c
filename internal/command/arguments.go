// Package command builds every command that rbbench prints: it turns stored
// settings into arguments, and arguments into a line for a shell.
package command

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

// noConfig keeps an rbbench.toml from changing what a command means. Arguments
// that have it therefore spell out every setting.
const noConfig = "--no-config"

const commandDir = "command-dir"

// Verify is the arguments that make the checks of a verification again, less
// those in skip. It leaves out Ticks if that is 0, and InputsPath if empty.
func Verify(s result.Settings, skip []string) []string {
	return begin("verify", s).match(s).flag("skip", strings.Join(skip, ",")).program(s)
}

// VerifyPeers is like Verify, and compares the clip in s with another player's.
func VerifyPeers(s result.Settings, peer string) []string {
	return begin("verify", s).match(s).flag("peer", peer).program(s)
}

// Gate is like Verify, but times the match, and judges it by s.Budget and the
// limits of the other checks.
func Gate(s result.Settings, checks []result.Check) []string {
	return begin("gate", s).match(s).timing(s, checks).program(s)
}

// Run is like Gate, for a run that is not to be judged by its exit code.
func Run(s result.Settings, checks []result.Check) []string {
	return begin("run", s).match(s).timing(s, checks).program(s)
}

// arguments begin with a command and its game, unless that is a program: then they
// end with "--" and its words.
type arguments []string

func begin(command string, s result.Settings) arguments {
	switch {
	case len(s.Command) > 0:
		return arguments{command}
	case strings.HasPrefix(s.Source, "-"):
		return arguments{command}.flag("workload", s.Source)
	}
	return arguments{command, s.Source}
}

// program ends the arguments with the command of s, if it has one, and its folder.
func (a arguments) program(s result.Settings) arguments {
	if len(s.Command) == 0 {
		return a
	}
	return slices.Concat(a.flag(commandDir, s.CommandDir), arguments{"--"}, s.Command)
}

// withoutProgram undoes [arguments.program]. No value is "--", as flag joins such a one to its name.
func (a arguments) withoutProgram() arguments {
	if end := slices.IndexFunc(a, func(word string) bool { return word == "--" || word == "--"+commandDir }); end >= 0 {
		return a[:end]
	}
	return a
}

// flag adds a flag, unless its value is empty.
func (a arguments) flag(name, value string) arguments {
	switch {
	case value == "":
		return a
	case strings.HasPrefix(value, "-"): // it could pass for a flag
		return append(a, "--"+name+"="+value)
	}
	return append(a, "--"+name, value)
}

// value returns what a flag was given, or is empty.
func (a arguments) value(name string) string {
	if i := slices.Index(a, "--"+name); i >= 0 && i+1 < len(a) {
		return a[i+1]
	}
	return ""
}

// match adds what decides the passes that are played, and their states.
func (a arguments) match(s result.Settings) arguments {
	rollback := strconv.Itoa(s.Rollback)
	if s.Recorded {
		rollback = "recorded"
	}
	a = append(a, noConfig).flag("seed", strconv.FormatUint(s.Seed, 10))
	if s.Ticks > 0 {
		a = a.flag("ticks", strconv.Itoa(s.Ticks))
	}
	a = a.flag("rate", rate(s)).flag("rollback", rollback).flag("net", s.Net)
	a = a.flag("workers", strconv.Itoa(s.Workers)).flag("save", s.Save)
	if t := s.Speculative; t != nil {
		a = a.flag("save-midpoint", depthOrOff(t.Midpoint)).flag("save-last", depthOrOff(t.Last))
	}
	for _, p := range s.Params {
		a = a.flag("set", p.Name+"="+p.Value)
	}
	for i := 0; s.ControlsGiven && i < len(s.Controls); i++ {
		a = a.flag("control", s.Controls[i])
	}
	a = a.flag("effects", effects(s)).flag("ignore", strings.Join(s.Ignore, ",")).flag("timeout", duration(s.Timeout))
	a = a.flag("snapshot", s.Snapshot).flag("snapshot-type", strings.Join(s.SnapshotTypes, ","))
	if s.LeadIn > 0 {
		a = a.flag("lead-in", strconv.Itoa(s.LeadIn))
	}
	return a.flag("content", s.Content).flag("state", s.StatePath).flag("inputs", s.InputsPath)
}

// timing adds what only a timed run heeds.
func (a arguments) timing(s result.Settings, checks []result.Check) arguments {
	if s.Paced {
		a = append(a, "--paced")
	}
	if s.NoVerify {
		a = append(a, "--no-verify")
	}
	if s.Pause != "replay" {
		a = a.flag("pause", s.Pause)
	}
	longest := "off"
	if s.Budget > 0 {
		longest = duration(s.Budget)
	}
	a = a.flag("budget", longest)
	for _, c := range checks {
		if c.Name != budget.Tick+".max" {
			a = a.flag("limit", c.Name+"="+limit(c))
		}
	}
	return a
}

// current reports whether stored arguments spell out every setting. Those of
// the first release do not.
func (a arguments) current() bool { return slices.Contains(a, noConfig) }

// completed copies stored arguments, and adds what the first release left out.
func (a arguments) completed(s result.Settings) arguments {
	a = slices.Clone(a)
	if a.current() {
		return a
	}
	a = append(a, noConfig).flag("effects", effects(s))
	if a.value("rate") == "" {
		a = a.flag("rate", rate(s))
	}
	// It gave each rule a flag of its own, of which only the last counts.
	if rules := strings.Join(s.Ignore, ","); a.value("ignore") != rules {
		a = a.flag("ignore", rules)
	}
	return a
}

// rate is spelled out even at 60, since a workload may have another default.
func rate(s result.Settings) string {
	if s.Rate == 0 {
		return ""
	}
	return strconv.FormatFloat(s.Rate, 'f', -1, 64)
}

func effects(s result.Settings) string {
	if s.Effects == result.EffectsReconcile {
		return ""
	}
	return string(s.Effects)
}

func depthOrOff(depth int) string {
	if depth < 0 {
		return "off"
	}
	return strconv.Itoa(depth)
}

// duration is exact, and empty for 0.
func duration(ns int64) string {
	if ns == 0 {
		return ""
	}
	return strings.Replace(time.Duration(ns).String(), "µ", "u", 1)
}

func limit(c result.Check) string {
	switch c.Unit {
	case "ns":
		return duration(c.Limit)
	case "bytes":
		return strconv.FormatInt(c.Limit, 10) + "B"
	}
	return strconv.FormatInt(c.Limit, 10)
}

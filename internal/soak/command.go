package soak

import (
	"strconv"
	"time"

	"github.com/rbbench/rbbench/internal/settings"
)

// command is the arguments, but for the inputs, that make an attempt again.
func (s *Soak) command(a *attempt) []string {
	o := a.res.Settings
	args := []string{"verify", o.Source}
	flag := func(name, value string) { args = append(args, "--"+name, value) }
	flag("seed", strconv.FormatUint(o.Seed, 10))
	flag("ticks", strconv.Itoa(o.Ticks))
	flag("rollback", strconv.Itoa(o.Rollback))
	flag("workers", strconv.Itoa(o.Workers))
	args = append(args, settings.SaveFlags(o)...)
	if o.Net != "" {
		flag("net", o.Net)
	}
	if o.Net != "" || o.Paced {
		flag("rate", strconv.FormatFloat(o.Rate, 'f', -1, 64))
	}
	if o.Content != "" {
		flag("content", o.Content)
	}
	for _, p := range s.options.Params {
		flag("set", p.Name+"="+p.Value)
	}
	for _, name := range o.Ignore {
		flag("ignore", name)
	}
	if s.options.Timeout != settings.DefaultTimeout {
		flag("timeout", s.options.Timeout.String())
	}
	if !a.timed {
		return args
	}
	args[0] = "gate"
	if o.Paced {
		args = append(args, "--paced")
	}
	if o.Budget == 0 {
		flag("budget", "off")
	}
	for _, c := range a.res.Checks {
		limit := strconv.FormatInt(c.Limit, 10)
		switch c.Unit {
		case "ns":
			limit = strconv.FormatFloat(float64(c.Limit)/float64(time.Millisecond), 'f', -1, 64) + "ms"
		case "bytes":
			limit += "B"
		}
		if c.Name == settings.LongestTick {
			flag("budget", limit)
		} else {
			flag("limit", c.Name+"="+limit)
		}
	}
	if s.options.NoVerify {
		args = append(args, "--no-verify")
	}
	return args
}

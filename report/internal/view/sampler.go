package view

import (
	"cmp"

	"github.com/rbbench/rbbench/result"
)

// SamplerText says how a result's profiles of native code were taken, or is empty.
func SamplerText(r *result.Result) string {
	var sampler string
	if r.Comparison != nil {
		sampler = r.Comparison.Sampler
	}
	for _, f := range Findings(r, len(r.Incidents)) {
		if f.Loop != nil {
			sampler = cmp.Or(sampler, f.Loop.Sampler)
		}
	}
	for _, c := range r.Checks {
		if c.Evidence != nil {
			sampler = cmp.Or(sampler, c.Evidence.Sampler)
		}
	}
	return samplerText(sampler)
}

// SamplerText is that of one incident.
func (f Finding) SamplerText() string {
	if f.Loop == nil {
		return ""
	}
	return samplerText(f.Loop.Sampler)
}

func samplerText(sampler string) string {
	if sampler == "ptrace" {
		return "ptrace, since perf_event_open could not be used"
	}
	return sampler
}

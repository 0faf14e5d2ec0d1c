package view

import (
	"fmt"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Throttling is worth a warning from throttledShare of a run's time. Less is told only
// by the incident that it caused.
const throttledShare = 0.01

// MachineText describes a machine on one line.
func MachineText(m result.Machine) string {
	return strings.Join(format.NonEmpty(m.OS+"/"+m.Arch, m.CPU, fmt.Sprintf("cores: %d", m.Cores), quotaText(m)), ", ")
}

func quotaText(m result.Machine) string {
	if m.CPUQuota == 0 {
		return ""
	}
	return "quota of " + wording.CPUs(m.CPUQuota)
}

// Throttled reports whether a CPU quota distorted a run's times.
func Throttled(r *result.Result) bool { return r.Noise.Throttled >= throttledShare }

// Busy reports whether a run was contended for another reason than its CPU quota. Run-queue
// delay counts throttling once for each worker, so the quota is the reason if it is half of that.
func Busy(r *result.Result) bool {
	byQuota := Throttled(r) && 2*r.Noise.Throttled*float64(max(1, r.Settings.Workers)) >= r.Noise.RunQueue
	return r.Noise.Contended && !byQuota
}

package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Sweep is a sweep as the terminal, the chart and the page word it.
type Sweep struct {
	*result.Sweep
	Subject, Name, Run string
	// Badge says in a few words how much fits. Tone is empty if nothing was judged.
	Badge   string
	Tone    result.Verdict
	Tables  []Table
	Remarks []Remark
	Unit    format.TimeUnit
}

// NewSweep words s. If brief, it keeps what the terminal has room for.
func NewSweep(s *result.Sweep, brief bool) (Sweep, error) {
	if len(s.Variants) == 0 {
		return Sweep{}, fmt.Errorf("the sweep of %q has no variants", s.Key)
	}
	v := Sweep{Sweep: s, Subject: cmp.Or(s.Scenario, s.Workload), Name: s.Key, Run: sweepRun(s)}
	v.Badge, v.Tone = sweepBadge(s)
	if _, member, found := strings.Cut(s.Key, "."); found {
		v.Name = member
	}
	var typical int64
	for _, variant := range s.Variants {
		typical = max(typical, variant.Tick.P50, variant.Tick.Mean)
	}
	v.Unit = format.UnitFor(typical)
	tables := []Table{timesTable(v, brief), differenceTable(v), networkTable(v), observedTable(v, brief)}
	v.Tables = slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
	for _, variant := range s.Variants {
		if variant.Crash != nil {
			m := CrashRemark(variant.Crash)
			m.Text = v.Name + " " + variant.Value + ": " + m.Text
			if len(v.Remarks) > 0 {
				m.Stack = "" // sweep.json has them all
			}
			v.Remarks = append(v.Remarks, m)
		}
	}
	if s.Interrupted {
		first := s.Variants[0]
		v.Remarks = append(v.Remarks, Remark{Label: "stopped", Text: fmt.Sprintf("%s %s had %s measured, and %s finished",
			v.Name, first.Value, wording.Count(first.Ticks, "tick"), wording.Count(first.Rounds, "round"))})
	}
	v.Remarks = slices.Concat(v.Remarks, noticeRemarks(disconnections(v)), noticeRemarks(s.Notices))
	return v, nil
}

// sweepBadge passes a sweep only if all of it fits. It fails one in which the game
// cannot roll back at all, even if depth 0 fits.
func sweepBadge(s *result.Sweep) (string, result.Verdict) {
	var judged, fit, fitWithRollback, unsure int
	for _, v := range s.Variants {
		switch v.Verdict {
		case result.Pass:
			fit++
			fitWithRollback += min(v.Settings.Rollback, 1)
		case result.Inconclusive:
			unsure++
		case "":
			continue
		}
		judged++
	}
	switch {
	case s.Desync:
		return "desync", result.Fail
	case s.Failed():
		return "crash", result.Fail
	case s.Interrupted || s.ClockStep > 0:
		return "no answer", result.Inconclusive
	case judged == 0:
		return "sweep", ""
	case fit == judged:
		return "all fit", result.Pass
	case unsure == 0 && fit == 0:
		return "none fit", result.Fail
	case unsure == 0 && fitWithRollback == 0 && s.Key == "rollback":
		return "only 0 fits", result.Fail
	}
	return fmt.Sprintf("%d of %d fit", fit, judged), result.Inconclusive
}

// sweepRun lists the main settings that the variants share.
func sweepRun(s *result.Sweep) string {
	var shared, sharedNet []string
	for i, v := range s.Variants {
		o := v.Settings
		facts := []string{wording.Count(o.Ticks, "tick"), rollbackText(o), wording.Count(o.Workers, "worker"), "save " + o.Save}
		if IsProgram(o) { // which need not heed --workers
			facts = slices.Delete(facts, 2, 3)
		}
		facts = append(facts, startFacts(o)...)
		if o.WarmUp > 0 {
			facts = append(facts, warmedUp)
		}
		if o.Paced {
			facts = append(facts, "paced")
		}
		net := strings.Split(cmp.Or(o.NetPreset, o.Net), ",")
		if i == 0 {
			shared, sharedNet = facts, slices.Clone(net)
		}
		sharedNet = slices.DeleteFunc(sharedNet, func(key string) bool { return key == "" || !slices.Contains(net, key) })
		shared = slices.DeleteFunc(shared, func(fact string) bool { return !slices.Contains(facts, fact) })
	}
	if len(sharedNet) > 0 && s.Key != "net" {
		shared = append(shared, "net "+strings.Join(sharedNet, ","))
	}
	return strings.Join(shared, ", ")
}

// Networked reports whether any variant played a match.
func Networked(s *result.Sweep) bool {
	return slices.ContainsFunc(s.Variants, func(v result.Variant) bool { return v.Network != nil })
}

// disconnections tells of the variants whose match ended early.
func disconnections(v Sweep) (texts []string) {
	for _, variant := range v.Variants {
		if n := variant.Network; n != nil && n.Disconnected && variant.Rounds > 0 {
			texts = append(texts, fmt.Sprintf("at %s %s the match disconnected after %d of %s",
				v.Name, variant.Value, variant.Ticks, wording.Count(variant.Settings.Ticks, "tick")))
		}
	}
	return texts
}

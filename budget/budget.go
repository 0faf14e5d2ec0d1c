// Package budget decides whether a game is fast enough, on a machine that may
// be noisy.
//
// [Judge] holds a result to limits, each a [Budget]. A time over its limit fails
// only once replays in fresh processes have confirmed it, and passes only once
// they have cleared it; [Evidence] is what those replays show. The rule is fixed
// beforehand, so repeating is no way to shop for a pass.
//
// [Pairs] holds one build to another, with no limit but the other's speed.
package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// The quantities that every result has, as [Budget.Quantity] names them.
const (
	Tick          = "tick"
	Restore       = "restore"
	Save          = "save" // all of a tick's saves together
	CriticalPath  = "critical_path"
	SnapshotBytes = "snapshot_bytes"
)

// The quantities that only some results have, as columns.
const (
	Allocs     = "allocs"
	AllocBytes = "alloc_bytes"
	Floor      = "floor" // the sum of each step's best time over all runs
)

// Budget limits one statistic of one quantity.
type Budget struct {
	// Quantity is "tick", "restore", "save", "critical_path", "snapshot_bytes"
	// or the name of a [result.Column].
	Quantity string
	// Stat is taken over the ticks: "max", "p99", "p95", "p90", "p50" or
	// "mean". Empty is "max".
	Stat string
	// Limit is the most that passes: nanoseconds, bytes or allocations.
	Limit int64
}

// Name is the budget's key in a config file, and the name of its check.
func (b Budget) Name() string { return b.Quantity + "." + b.stat() }

func (b Budget) stat() string { return cmp.Or(b.Stat, "max") }

// onPart reports whether the quantity is one figure, such as ".bytes", of a part.
func (b Budget) onPart(figure string) bool {
	return strings.HasPrefix(b.Quantity, "part.") && strings.HasSuffix(b.Quantity, figure)
}

func (b Budget) onAllocations() bool { return b.Quantity == Allocs || b.Quantity == AllocBytes }

func (b Budget) onRestores() bool { return b.Quantity == Restore || b.onPart(".restore") }

var stats = []string{"max", "p99", "p95", "p90", "p50", "mean"}

// of takes the budget's statistic. A restore is counted only where there is one.
func (b Budget) of(res *result.Result, values []int64) int64 {
	if b.onRestores() {
		var kept []int64
		for tick, value := range values {
			if res.Series[tick].Depth > 0 {
				kept = append(kept, value)
			}
		}
		values = kept
	}
	s := result.Summarize(values)
	return []int64{s.Max, s.P99, s.P95, s.P90, s.P50, s.Mean}[slices.Index(stats, b.stat())]
}

func (b Budget) unit() string {
	switch {
	case b.Quantity == Allocs:
		return "count"
	case b.Quantity == AllocBytes, b.Quantity == SnapshotBytes, b.onPart(".bytes"):
		return "bytes"
	}
	return "ns"
}

func (b Budget) format(value int64) string {
	switch b.unit() {
	case "count":
		return wording.Count(int(value), "allocation")
	case "bytes":
		return wording.Bytes(value)
	}
	return wording.Duration(value)
}

// check reports a budget on something that res does not have.
func (b Budget) check(res *result.Result) error {
	if !slices.Contains(stats, b.stat()) {
		return fmt.Errorf("budget %s: no statistic %q: %s", b.Name(), b.Stat, wording.Hint(b.Stat, stats))
	}
	if b.unit() == "bytes" && !b.onAllocations() && slices.Contains(res.Abilities, "slots") {
		return fmt.Errorf("budget %s: %s keeps its snapshots in slots of its own, so their size is not known", b.Name(), res.Workload)
	}
	if b.onAllocations() || len(EvidenceOf(res, b.Quantity).runs) > 0 {
		return nil
	}
	kind, name, _ := strings.Cut(b.Quantity, ".")
	var names []string
	switch kind {
	case "task":
		for _, task := range res.Tasks {
			names = append(names, task.Name)
		}
	case "zone":
		for _, zone := range res.Zones {
			names = append(names, zone.Name)
		}
	case "part":
		name = name[:max(0, strings.LastIndex(name, "."))]
		for _, part := range res.Parts {
			names = append(names, part.Name)
		}
	default:
		kind, name = "quantity", b.Quantity
		names = []string{Tick, Restore, Save, CriticalPath, SnapshotBytes, Allocs, AllocBytes}
	}
	switch {
	case len(names) == 0:
		return fmt.Errorf("budget %s: %s has no %ss", b.Name(), res.Workload, kind)
	case slices.Contains(names, name):
		return fmt.Errorf("budget %s: the result has no column %q", b.Name(), b.Quantity)
	}
	return fmt.Errorf("budget %s: %s has no %s %q: %s", b.Name(), res.Workload, kind, name, wording.Hint(name, names))
}

// Package bench writes a result for benchstat.
package bench

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// Write writes r in Go's benchmark format, one line for each repeat.
// benchstat splits its tables by any header line that differs, so none of them
// depends on the commit.
func Write(w io.Writer, r *result.Result) error {
	b := bufio.NewWriter(w)
	for _, s := range []result.Setting{{Name: "goos", Value: r.Machine.OS}, {Name: "goarch", Value: r.Machine.Arch}, {Name: "cpu", Value: r.Machine.CPU}} {
		if s.Value != "" {
			fmt.Fprintf(b, "%s: %s\n", s.Name, format.Printable(s.Value))
		}
	}
	fmt.Fprint(b, "Unit snapshot-B assume=exact\nUnit allocs/tick assume=exact\nUnit B/tick assume=exact\n")

	keys := nameKeys(r)
	if view.Finished(r) && r.Ticks > 0 { // part of a run is other work
		fmt.Fprintf(b, "BenchmarkRun%s %d%s%s\n", keys, r.Ticks, figures(r), allocations(r))
		for _, replay := range r.Replays {
			if replay.Ticks == r.Ticks && replay.Stretches == nil {
				fmt.Fprintf(b, "BenchmarkRun%s %d%s\n", keys, r.Ticks, figures(summarizeReplay(replay)))
			}
		}
	}
	if r.Comparison != nil {
		for _, p := range r.Comparison.Pairs {
			fmt.Fprintf(b, "BenchmarkPair%s/build=base 1 %d ns/tick\n", keys, p.Base)
			fmt.Fprintf(b, "BenchmarkPair%s/build=head 1 %d ns/tick\n", keys, p.Head)
		}
	}
	return b.Flush()
}

// nameKeys never ends in a user's name, where "-2" would read as GOMAXPROCS.
func nameKeys(r *result.Result) string {
	keys := "/workload=" + keyValue(r.Workload)
	if r.Scenario != "" {
		keys += "/scenario=" + keyValue(r.Scenario)
	}
	if r.Settings.Recorded {
		keys += "/net=recorded"
	} else if r.Settings.Net != "" {
		keys += "/net=" + keyValue(strings.NewReplacer("=", "", "%", "pc").Replace(r.Settings.Net))
	}
	if view.SavesSome(r.Settings) {
		keys += "/save=" + keyValue(r.Settings.Save)
	}
	if r.Settings.Paced {
		keys += "/paced=true"
	}
	if view.IsProgram(r.Settings) && r.Threads == 0 {
		return fmt.Sprintf("%s/depth=%d", keys, r.Settings.Rollback)
	}
	return fmt.Sprintf("%s/depth=%d/workers=%d", keys, r.Settings.Rollback, r.Settings.Workers)
}

func keyValue(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, s)
}

func figures(r *result.Result) string {
	var b strings.Builder
	for i, f := range []struct {
		value int64
		unit  string
	}{
		{r.Tick.P50, "tick-p50-ns"}, {r.Tick.P99, "tick-p99-ns"}, {r.Tick.Max, "tick-max-ns"},
		{r.Restore.P50, "restore-p50-ns"}, {r.Save.P50, "save-p50-ns"}, {r.CriticalPath.P50, "critical-path-p50-ns"},
		{r.SnapshotBytes.Max, "snapshot-B"},
	} {
		if f.value > 0 || i == 0 { // a line needs one figure
			fmt.Fprintf(&b, " %d %s", f.value, f.unit)
		}
	}
	return b.String()
}

// allocations gives means, in which one allocation in a whole run shows.
func allocations(r *result.Result) string {
	var b strings.Builder
	for _, c := range r.Columns {
		unit := map[string]string{budget.Allocs: "allocs/tick", budget.AllocBytes: "B/tick"}[c.Name]
		if unit == "" || len(c.Values) == 0 {
			continue
		}
		var sum float64
		for _, v := range c.Values {
			sum += float64(v)
		}
		fmt.Fprintf(&b, " %s %s", strconv.FormatFloat(sum/float64(len(c.Values)), 'f', -1, 64), unit)
	}
	return b.String()
}

// summarizeReplay gives a replay the statistics that a run has.
func summarizeReplay(replay result.Replay) *result.Result {
	var restores, saves, paths, sizes []int64
	for _, t := range replay.Series {
		if t.Depth > 0 || t.Restore > 0 {
			restores = append(restores, t.Restore)
		}
		saves, paths, sizes = append(saves, t.Save), append(paths, t.CriticalPath), append(sizes, t.SnapshotBytes)
	}
	return &result.Result{
		Tick: replay.Tick, Restore: result.Summarize(restores), Save: result.Summarize(saves),
		CriticalPath: result.Summarize(paths), SnapshotBytes: result.Summarize(sizes),
	}
}

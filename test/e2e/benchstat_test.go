package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func TestBenchstatPutsTwoCommitsInOneTable(t *testing.T) {
	t.Parallel()
	var files []string
	for i, commit := range []string{"old", "new"} {
		r := fixture.Compared()
		r.Scenario, r.Build.Commit, r.Build.Hash = "ranked 1/v-2", commit, commit
		r.Columns = []result.Column{{Name: "allocs", Values: []int64{0, 1 + int64(i)}}}
		r.Replays = append(slices.Repeat([]result.Replay{{Ticks: r.Ticks, Tick: r.Tick, Series: r.Series}}, 5), result.Replay{Ticks: 3})
		dir := t.TempDir()
		if err := report.Write(dir, r); err != nil {
			t.Fatal(err)
		}
		files = append(files, commit+"="+filepath.Join(dir, "bench.txt"))
	}
	benchstat := func(args ...string) string {
		out, err := exec.Command("go", append([]string{"tool", "benchstat", "-format=csv"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}

	out := benchstat(files...)
	for _, unit := range []string{"tick-p50-sec", "tick-p99-sec", "tick-max-sec", "restore-p50-sec", "save-p50-sec", "critical-path-p50-sec", "snapshot-B", "allocs/tick"} {
		if heading := fmt.Sprintf(",%s,CI,%[1]s,CI,vs base,P\nRun/workload=duel/scenario=ranked_1_v-2/depth=7/workers=2,", unit); strings.Count(out, heading) != 1 {
			t.Errorf("want one table of %s for both commits:\n%s", unit, out)
		}
	}
	if !strings.Contains(out, "p=1.000 n=6") || !strings.Contains(out, "+100.00%") {
		t.Errorf("want six repeats, and twice the allocations:\n%s", out)
	}
	if out := benchstat("-filter=.name:Pair", "-col=/build", files[0]); !strings.Contains(out, "+5.20%") {
		t.Errorf("the pairs do not show the change:\n%s", out)
	}
}

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// shape gives the keys that tie task i of n to the others.
type shape func(i, n int) string

// after names the tasks from first up to end, of those that exist.
func after(first, end int) string {
	var names []string
	for i := max(first, 0); i < end; i++ {
		names = append(names, fmt.Sprintf("'t%d'", i))
	}
	return "after = [" + strings.Join(names, ", ") + "]"
}

// A whole run of a model of 4,000 tasks, report included, against one of 400.
// Target: under 12 times the processor time, whatever the shape of the graph.
func BenchmarkLargeGraph(b *testing.B) {
	const layer = 20 // tasks
	for _, c := range []struct {
		name string
		shape
	}{
		{"independent", func(_, _ int) string { return "" }},
		{"chain", func(i, _ int) string { return after(i-1, i) }},
		{"layers", func(i, _ int) string { return after(i-layer, min(i-layer+2, i/layer*layer)) }},
		{"fan", func(i, n int) string {
			if i == n-1 {
				return after(1, i)
			}
			return after(0, min(i, 1))
		}},
		{"one-resource", func(_, _ int) string { return "exclusive = 'world'" }},
		{"many-resources", func(i, n int) string { return fmt.Sprintf("exclusive = 'r%d'", i%(n/10)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				small, large := processorTime(b, c.shape, 400), processorTime(b, c.shape, 4000)
				b.ReportMetric(float64(large)/float64(small), "4000/400")
				b.ReportMetric(large.Seconds(), "4000-s")
			}
		})
	}
}

func processorTime(b *testing.B, ties shape, tasks int) time.Duration {
	var model strings.Builder
	for i := range tasks {
		fmt.Fprintf(&model, "[[task]]\nname = 't%d'\ncost = '1us'\n%s\n", i, ties(i, tasks))
	}
	path := filepath.Join(b.TempDir(), "graph.toml")
	must(0, os.WriteFile(path, []byte(model.String()), 0o600))
	// On one worker, no time goes on spinning.
	command := program(b, "run", path, "--ticks", "30", "--workers", "1", "--budget", "off", "--pause", "off")
	must(command.Output())
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

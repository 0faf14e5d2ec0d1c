package bench

import (
	"io"
	"testing"

	"github.com/rbbench/rbbench/internal/cli"
	"github.com/rbbench/rbbench/result"
)

// BenchmarkHunt hunts a game with a step of about 100 µs, under a low memory limit.
func BenchmarkHunt(b *testing.B) {
	const leastShare = 0.7
	out := b.TempDir()
	for b.Loop() {
		app := cli.App{Program: "rbbench", Workloads: games, Stdout: io.Discard, Stderr: io.Discard}
		app.Run(b.Context(), []string{"hunt", "chain", "--no-config", "--time", "30s", "--memory", "256MiB", "-o", out})
	}
	shard := must(result.LoadSoak(out)).Shards[0]
	hunt := shard.Hunt
	share := float64(hunt.Stepping) / float64(shard.Elapsed) / float64(hunt.Searchers)
	b.ReportMetric(share, "in-steps")
	b.ReportMetric(float64(hunt.Memory)/float64(hunt.MemoryLimit), "of-memory")
	if share < leastShare || hunt.Memory > hunt.MemoryLimit {
		b.Errorf("%.2f of the time went to steps, and it held %d of %d bytes", share, hunt.Memory, hunt.MemoryLimit)
	}
}

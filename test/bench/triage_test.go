package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/rbbench/rbbench/internal/cli"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/test/internal/siege"
)

// BenchmarkTriage triages 100 clips of three causes, and a damaged one among them.
func BenchmarkTriage(b *testing.B) {
	const clips, causes = 100, 3
	folder, out := b.TempDir(), b.TempDir()
	for i := range clips {
		if err := (siege.Clip{Event: siege.Explosion + siege.Event(i%causes), Number: i}).Write(filepath.Join(folder, fmt.Sprint(i, ".rbclip"))); err != nil {
			b.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(folder, "50-damaged.rbclip"), []byte("rbclip\r\n\x01\x00"), 0o666); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		app := cli.App{Program: "rbbench", Workloads: games, Stdout: io.Discard, Stderr: os.Stderr}
		app.Run(b.Context(), []string{"run", siege.Workload.Name, "--no-config", "--inputs", folder, "-o", out})
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/clips, "s/clip")
	res, err := result.Load(out)
	if err != nil {
		b.Fatal(err)
	}
	for _, g := range res.Triage.Groups {
		if len(res.Triage.Groups) != causes || g.Count < clips/causes {
			b.Errorf("a group of %d, among %d groups, has %s in %q", g.Count, len(res.Triage.Groups), g.Function, g.Event)
		}
	}
	for _, c := range res.Triage.Clips {
		if (c.Group == 0) != (c.Path == "50-damaged.rbclip") {
			b.Errorf("%s is in group %d: %s", c.Path, c.Group, c.Reason)
		}
	}
}

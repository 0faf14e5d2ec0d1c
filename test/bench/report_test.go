package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/test/browser"
)

// The report of a real run of 100,000 ticks, over a network and with incidents.
// Targets: a page under 10 MB, all files written in under 10 s, and the page
// drawn, flame graphs included, in under 2 s.
func BenchmarkLongReport(b *testing.B) {
	var model strings.Builder
	model.WriteString("[[part]]\nname = 'world'\nsize = '16KiB'\n")
	for i := range 12 {
		fmt.Fprintf(&model, "[[task]]\nname = 't%d'\ncost = '2us'\n", i)
		if i > 0 {
			fmt.Fprintf(&model, "after = 't%d'\n", (i-1)/2)
		}
	}
	// Uneven frames and different tasks keep the spikes from being one incident.
	for i := range 20 {
		fmt.Fprintf(&model, "[[spike]]\nframe = %d\ntask = 't%d'\ncost = '25ms'\n", 1000+5000*i+7*i*i, i%12)
	}
	path := filepath.Join(b.TempDir(), "long.toml")
	must(0, os.WriteFile(path, []byte(model.String()), 0o600))
	command := program(b, "run", path, "--ticks", "100000", "--net", "intercontinental")
	must(command.Output())
	dir := command.Args[len(command.Args)-1]
	res := must(result.Load(dir))
	if res.Ticks != 100_000 || res.Rollbacks == 0 || len(res.Incidents) < 20 {
		b.Fatalf("the run has %d ticks, %d rollbacks and %d incidents", res.Ticks, res.Rollbacks, len(res.Incidents))
	}

	tab, page := browser.Start(b), filepath.Join(dir, "report.html")
	for b.Loop() {
		began := time.Now()
		must(0, report.Write(dir, res))
		b.ReportMetric(time.Since(began).Seconds(), "write-s")
		b.ReportMetric(float64(must(os.Stat(page)).Size())/1e6, "page-MB")

		began = time.Now()
		tab.Open(page)
		tab.Await(`document.querySelector("#network canvas") && document.querySelector(".node") && document.querySelector(".boxbg")`)
		b.ReportMetric(time.Since(began).Seconds(), "open-s")
	}
}

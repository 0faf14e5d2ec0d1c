package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

// A whole run of 100,000 ticks, report included, against one of 10,000.
// Target: under 300 MB in all processes together, at the same cost a tick.
func BenchmarkLongRun(b *testing.B) {
	for b.Loop() {
		short, shortWall, _ := watched(b, 10_000)
		long, longWall, peak := watched(b, 100_000)
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		b.ReportMetric(float64(long.Tick.P50)/float64(short.Tick.P50), "tick-long/short")
		b.ReportMetric(float64(longWall)/float64(10*shortWall), "wall-long/short")
	}
}

func watched(b *testing.B, ticks int) (res *result.Result, wall time.Duration, peak int64) {
	var out bytes.Buffer
	command := program(b, "run", "light", "--ticks", strconv.Itoa(ticks))
	command.Stdout = &out
	began, done := time.Now(), make(chan error)
	must(0, command.Start())
	go func() { done <- command.Wait() }()
	for {
		select {
		case err := <-done:
			must(0, err)
			must(0, json.Unmarshal(out.Bytes(), &res))
			return res, time.Since(began), peak
		case <-time.After(20 * time.Millisecond):
			peak = max(peak, highWater(strconv.Itoa(command.Process.Pid)))
		}
	}
}

// highWater sums the peak resident sizes of a process and its children.
func highWater(pid string) (total int64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		must(fmt.Sscan(rest, &total))
		total *= 1024
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			// Until its exec, a child is in its parent's memory, and reports that as its own.
			if startedAs(child) != startedAs(pid) {
				total += highWater(child)
			}
		}
	}
	return total
}

// startedAs returns a process's arguments and environment.
func startedAs(pid string) string {
	arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	environment, _ := os.ReadFile("/proc/" + pid + "/environ")
	return string(arguments) + string(environment)
}

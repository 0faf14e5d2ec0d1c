package bench

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/cli"
	"github.com/rbbench/rbbench/result"
)

// spikyPasses are the passes of a tick at the default depth.
const spikyPasses = 8

// spikyCase is a spiky game in Go on so many workers, or with none in C.
type spikyCase struct {
	workers     int
	fault       string
	spike, tick time.Duration
}

// spikyAnswers has each fault's cause, and its function in Go and in C.
var spikyAnswers = map[string]struct {
	cause     result.Cause
	inGo, inC string
}{
	"new_work":    {result.CauseCode, "spawnWave", "spawn_wave"},
	"more_work":   {result.CauseCode, "collideUnits", "collide_units"},
	"asleep":      {result.CauseBlocked, "awaitLevel", "await_level"},
	"locked":      {result.CauseBlocked, "playSound", ""},
	"mixed":       {result.CauseBlocked, "streamLevel", ""},
	"garbage":     {result.CauseCode, "nameUnits", ""},
	"handed_over": {result.CauseCode, "findPaths", ""},
}

// BenchmarkNaming reports all the looping that it takes to name a spike, its ordinary
// tick's included, and fails on a wrong name. Target: 1 s.
func BenchmarkNaming(b *testing.B) {
	const ms = time.Millisecond
	b.Run("fighter", func(b *testing.B) { nameSpike(b, result.CauseCode, "spawnStorm", "fighter --ticks 250") })
	var cases []spikyCase
	for _, workers := range []int{1, 2, 0} {
		cases = append(cases,
			spikyCase{workers, "new_work", 5 * ms, 1 * ms}, spikyCase{workers, "new_work", 5 * ms, 16 * ms}, spikyCase{workers, "new_work", 40 * ms, 4 * ms},
			spikyCase{workers, "more_work", 5 * ms, 16 * ms}, spikyCase{workers, "more_work", 10 * ms, 4 * ms},
			spikyCase{workers, "asleep", 5 * ms, 16 * ms}, spikyCase{workers, "asleep", 20 * ms, 1 * ms})
		for _, fault := range []string{"locked", "mixed", "garbage", "handed_over"} {
			if workers > 0 {
				cases = append(cases, spikyCase{workers, fault, 8 * ms, 8 * ms})
			}
		}
	}
	for _, c := range cases {
		b.Run(fmt.Sprintf("%s/%s/%v_on_%v", []string{"c", "go1", "go2"}[c.workers], c.fault, c.spike, c.tick), c.run)
	}
}

func (c spikyCase) run(b *testing.B) {
	pass, spike := roundsIn(c.tick/spikyPasses)*max(1, c.workers), roundsIn(c.spike)
	flags, answer := fmt.Sprintf(" --ticks %d --budget %v", spikyFrame+2*spikyPasses, c.tick+c.spike/2), spikyAnswers[c.fault]
	if c.workers > 0 {
		nameSpike(b, answer.cause, answer.inGo,
			fmt.Sprintf("spiky --workers %d --set fault=%s --set pass=%d --set spike=%d --set spike_ns=%d", c.workers, c.fault, pass, spike, int64(c.spike))+flags)
		return
	}
	if _, err := exec.LookPath("cc"); err != nil {
		b.Skip("this benchmark needs cc")
	}
	library := filepath.Join(b.TempDir(), "libspiky.so")
	build := fmt.Sprintf("-shared -fPIC -O2 -g -I../../include testdata/spiky/spiky.c -DFRAME=%d -DFAULT=%s -DPASS=%d -DSPIKE=%d -DSPIKE_NS=%d -o",
		spikyFrame, c.fault, pass, spike, int64(c.spike))
	if output, err := exec.Command("cc", append(strings.Fields(build), library)...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	nameSpike(b, answer.cause, answer.inC, flags, library)
}

// nameSpike runs a game, and reports the longest looping for its spike.
func nameSpike(b *testing.B, cause result.Cause, function, flags string, more ...string) {
	var longest time.Duration
	for b.Loop() {
		out := b.TempDir()
		app := cli.App{Program: "rbbench", Workloads: games, Stdout: io.Discard, Stderr: io.Discard}
		app.Run(b.Context(), append(append([]string{"run", "--no-config", "--incidents", "1", "-o", out}, more...), strings.Fields(flags)...))
		incidents := must(result.LoadSummary(out)).Incidents
		if len(incidents) == 0 || incidents[0].Loop == nil {
			b.Fatalf("no spike was looped: %+v", incidents)
		}
		in := incidents[0]
		if in.Cause != cause || !strings.HasSuffix(in.Function, function) || !in.Loop.Firm {
			b.Errorf("got %s in %q, firm: %t; want %s in %s. %s", in.Cause, in.Function, in.Loop.Firm, cause, function, in.Evidence)
		}
		longest = max(longest, time.Duration(in.Loop.Elapsed))
	}
	b.ReportMetric(longest.Seconds(), "s/name")
}

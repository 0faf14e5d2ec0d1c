//go:build compat

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// The model and the library both spike in frame 8, far over this budget on any machine.
const (
	spikeFrame = 8
	spikyFlags = " --ticks 12 --rollback 1 --workers 1 --budget 30ms --incidents 1 --json"
)

func TestTheReleasesRunOfAModel(t *testing.T) {
	enterSandbox(t)
	stored := decode[result.Result](run(t, release.rbbench, "run model.toml -o out"+spikyFlags).wantExit(exitPass))
	wantRendered(t, stored.FinalChecksum, "physics", "model.spikeCost")
	wantJudgedAsByTheRelease(t)
	if in := pauseSpike(t); in.Task != "physics" || !strings.HasSuffix(in.Function, "model.spikeCost") {
		t.Errorf("the pause blames %q in task %q, want the model's spike in physics", in.Function, in.Task)
	}
}

// Only timings.bin and plans.bin are of a newer format, and only a pause needs them.
func TestTheReleaseReadsTodaysRun(t *testing.T) {
	enterSandbox(t)
	stored := decode[result.Result](run(t, today.rbbench, "run model.toml -o out --pause off"+spikyFlags).wantExit(exitPass))
	read := decode[result.Result](run(t, release.rbbench, "report out --json").wantExit(exitPass))
	if read.Tick != stored.Tick || read.FinalChecksum != stored.FinalChecksum {
		t.Errorf("the release reads ticks of %+v, want %+v", read.Tick, stored.Tick)
	}
	run(t, release.rbbench, "gate --result out --budget off --budget-snapshot 1B").wantExit(exitFail)
}

func TestALibraryBuiltOnTheReleasesHeader(t *testing.T) {
	enterSandbox(t)
	compileLibrary(t, release)
	stored := decode[result.Result](run(t, release.rbbench, "run libgame.so -o out"+spikyFlags).wantExit(exitPass))
	wantNamed := func(t *testing.T, in result.Incident) {
		t.Helper()
		needSampling(t, stored)
		if in.Function != "spawn_storm" || filepath.Base(in.File) != "library.c" {
			t.Errorf("the culprit is %q in %q, want spawn_storm in library.c: %s", in.Function, in.File, in.Evidence)
		}
	}

	t.Run("runs today", func(t *testing.T) {
		res := decode[result.Result](run(t, today.rbbench, "run libgame.so -o today"+spikyFlags).wantExit(exitPass))
		if res.FinalChecksum != stored.FinalChecksum {
			t.Errorf("it ends on checksum %s, and on %s in the release", res.FinalChecksum, stored.FinalChecksum)
		}
		wantWorldZone(t, res)
		wantNamed(t, spikeOf(t, res))
	})
	t.Run("the release's run", func(t *testing.T) {
		wantRendered(t, stored.FinalChecksum, spikeOf(t, stored).Function)
		wantJudgedAsByTheRelease(t)
		wantNamed(t, pauseSpike(t))
	})
}

func TestTheReleaseRunsALibraryBuiltOnTodaysHeader(t *testing.T) {
	enterSandbox(t)
	compileLibrary(t, today)
	wantWorldZone(t, decode[result.Result](run(t, release.rbbench, "run libgame.so --ticks 3 --budget off --pause off --json").wantExit(exitPass)))
}

// wantWorldZone checks for the zone of testdata/library.c, which holds nearly all of a step.
func wantWorldZone(t *testing.T, res result.Result) {
	t.Helper()
	if len(res.Zones) != 1 || res.Zones[0].Name != "world" || res.Zones[0].Time.P50 < res.Tick.P50/10 {
		t.Errorf("the zones are %+v, in ticks of %d ns", res.Zones, res.Tick.P50)
	}
}

func TestTheReleasesGate(t *testing.T) {
	enterSandbox(t)
	stored := decode[result.Result](run(t, release.slowGame, "gate -o out"+comparisonFlags, "--base", release.game).wantExit(exitFail))
	wantRendered(t, stored.FinalChecksum, slowFunction)
	run(t, today.rbbench, "gate --result out").wantExit(exitFail)
	in := decode[result.Incident](run(t, today.slowGame, "pause out --tick 5 --json").wantExit(exitPass))
	paused := readProfile(t, in.CPUProfile)
	if !slices.ContainsFunc(paused.Function, func(f *profile.Function) bool { return f.Name == slowFunction }) {
		t.Errorf("the profile of a paused tick lacks %s:\n%s", slowFunction, paused)
	}
}

func TestTheReleasesSweep(t *testing.T) {
	enterSandbox(t)
	run(t, release.rbbench, "sweep model.toml -o out --ticks 6 --rollback 1 --workers 1 --budget off --save all,confirmed").wantExit(exitPass)
	wantRendered(t, "confirmed")
}

func TestTheReleasesSoak(t *testing.T) {
	enterSandbox(t)
	const soak = "soak -o out --json --ticks 12 --rollback 1 --workers 1 --budget off --set bug=unsaved --time"
	// A soak goes by the clock, so a busy machine needs longer to finish a match.
	var soaked outcome
	for _, length := range []string{"3s", "15s", "90s"} {
		soaked = run(t, release.game, soak, length)
		if soaked.exit != exitInconclusive {
			break
		}
	}
	stored := decode[result.Soak](soaked.wantExit(exitFail))
	wantRendered(t, stored.Failures[0].Cause)
}

// wantRendered has today's build draw the page of the result in out afresh,
// and print the same JSON values that the release does.
func wantRendered(t *testing.T, texts ...string) {
	t.Helper()
	before := decode[any](run(t, release.rbbench, "report out --json").wantExit(exitPass))
	path := filepath.Join("out", "report.html")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	wantKept(t, "", before, decode[any](run(t, today.rbbench, "report out --json").wantExit(exitPass)))
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range append(texts, "</html>") {
		if !strings.Contains(string(page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

// wantKept compares two decoded JSON values. The later may have more fields,
// and a newer format.
func wantKept(t *testing.T, path string, before, now any) {
	t.Helper()
	switch before := before.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range before {
			wantKept(t, path+"."+key, value, object[key])
		}
	case []any:
		list, _ := now.([]any)
		if len(list) != len(before) {
			t.Errorf("%s had %d items, and has %d", path, len(before), len(list))
			return
		}
		for i := range before {
			wantKept(t, fmt.Sprintf("%s[%d]", path, i), before[i], list[i])
		}
	default:
		if before != now && path != ".format" {
			t.Errorf("%s was %v, and is %v", path, before, now)
		}
	}
}

// wantJudgedAsByTheRelease gates the result in out. The verdict on its times
// depends on how busy the machine was, but not on who judges them.
func wantJudgedAsByTheRelease(t *testing.T) {
	t.Helper()
	const gate = "gate --result out "
	byRelease := run(t, release.rbbench, gate).wantExit(exitFail, exitInconclusive)
	run(t, today.rbbench, gate).wantExit(byRelease.exit)
	run(t, today.rbbench, gate+"--budget off --budget-snapshot 1MiB").wantExit(exitPass)
	run(t, today.rbbench, gate+"--budget off --budget-snapshot 1B").wantExit(exitFail)
}

// pauseSpike has today's build profile the spike of the result in out.
func pauseSpike(t *testing.T) result.Incident {
	t.Helper()
	return decode[result.Incident](run(t, today.rbbench, "pause out --json --tick", strconv.Itoa(spikeFrame)).wantExit(exitPass))
}

func spikeOf(t *testing.T, res result.Result) result.Incident {
	t.Helper()
	i := slices.IndexFunc(res.Incidents, func(in result.Incident) bool { return in.Frame != nil && *in.Frame == spikeFrame })
	if i < 0 {
		t.Fatalf("no incident of frame %d in %+v", spikeFrame, res.Incidents)
	}
	return res.Incidents[i]
}

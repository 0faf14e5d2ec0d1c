package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// profiledRun has one tick with the fault and one that resimulates it.
const profiledRun = "run libgame.so --ticks 24 --rollback 1 --budget 8ms --incidents 1 --json"

// compileWith runs a compiler in testdata, and skips the test if there is none.
func (s *sandbox) compileWith(compiler, output, flags string, more ...string) {
	s.t.Helper()
	if exec.CommandContext(s.t.Context(), compiler, "--version").Run() != nil || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		s.t.Skipf("needs Linux on x86-64, and %s", compiler)
	}
	cmd := exec.CommandContext(s.t.Context(), compiler, slices.Concat(strings.Fields(flags), more, []string{"-o", s.path(output)})...)
	cmd.Dir = "testdata"
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
}

func (s *sandbox) buildProfiled(compiler, output, flags string, more ...string) {
	s.t.Helper()
	s.compileWith(compiler, output, "-O2 -g -shared -fPIC -pthread -I ../../../include "+flags, more...)
}

// newSamplingSandbox skips the test where native code cannot be sampled. It
// asks before the test turns parallel, as a process takes one profile at a time.
func newSamplingSandbox(t *testing.T) *sandbox {
	t.Helper()
	var c superpause.Capture
	stop, _ := superpause.NewNative(superpause.CPU, 0).Start()
	data, err := stop()
	if err := errors.Join(err, c.Add(data, 1)); err != nil {
		t.Fatal(err)
	}
	if c.Unsampled() {
		t.Skip(c.Hints()[0])
	}
	return newSandbox(t)
}

// plantedIncident returns the incident of frame 20.
func plantedIncident(t *testing.T, res *result.Result) result.Incident {
	t.Helper()
	for _, in := range res.Incidents {
		if in.Frame != nil && *in.Frame == 20 {
			return in
		}
	}
	t.Fatalf("no incident of frame 20 in %+v", res.Incidents)
	return result.Incident{}
}

// wantPlace checks a culprit against the comment that marks it in the source.
func wantPlace(t *testing.T, function, file string, line int, want, source string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", source))
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(text), "/* in "+want+" */")
	if wantLine := strings.Count(before, "\n") + 1; function != want || filepath.Base(file) != source || line != wantLine {
		t.Errorf("the culprit is %s (%s:%d), want %s (%s:%d)", function, file, line, want, source, wantLine)
	}
}

func TestASpikeInCIsNamed(t *testing.T) {
	for _, c := range []struct {
		fault, flags, function string
		cause                  result.Cause
	}{
		{"storm", "", "spawn_storm", result.CauseCode},
		{"copy_level", "-fomit-frame-pointer", "copy_level", result.CauseCode},
		{"topple", "-DENGINE third_party/engine.c", "topple", result.CauseCode},
		{"start_thread", "", "find_paths", result.CauseCode},
		{"wait_for_disk", "-fno-omit-frame-pointer", "wait_for_disk", result.CauseBlocked},
		{"build_table", "", "build_table", result.CauseFirstTime},
	} {
		t.Run(c.fault, func(t *testing.T) {
			s := newSamplingSandbox(t)
			s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT="+c.fault+" "+c.flags)
			res := decode[result.Result](s.run(profiledRun))
			in := plantedIncident(t, &res)
			wantPlace(t, in.Function, in.File, in.Line, c.function, "profiled.c")
			if in.Cause != c.cause || c.fault != "start_thread" && !slices.Equal(in.Stack[:min(1, len(in.Stack))], []string{"step"}) {
				t.Errorf("cause %s with stack %q, want %s under step: %s", in.Cause, in.Stack, c.cause, in.Evidence)
			}
		})
	}
}

func TestANativeTickIsPausedLiveAndLater(t *testing.T) {
	s := newSamplingSandbox(t)
	s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT=storm")
	res := decode[result.Result](s.run(profiledRun + " --pause=live"))
	live, later := plantedIncident(t, &res), decode[result.Incident](s.run("pause --tick 21 --json "+defaultOut).wantExit(0))
	wantPlace(t, live.Function, live.File, live.Line, "spawn_storm", "profiled.c")
	wantPlace(t, later.Function, later.File, later.Line, "spawn_storm", "profiled.c")

	p, err := profile.ParseData(s.read(defaultOut, later.CPUProfile))
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range p.Sample {
		inSpike := slices.ContainsFunc(sample.Location, func(l *profile.Location) bool {
			return slices.ContainsFunc(l.Line, func(line profile.Line) bool { return line.Function.Name == "spawn_storm" })
		})
		if inSpike && fmt.Sprint(sample.Label["phase"], sample.Label["frame"], sample.Label["task"]) != "[resimulate] [20] [step]" {
			t.Errorf("a sample of the spike has the labels %v", sample.Label)
		}
	}
	if len(p.Sample) == 0 || filepath.Base(p.Mapping[0].File) != "libgame.so" {
		t.Errorf("%d samples in %v, want some in libgame.so", len(p.Sample), p.Mapping)
	}
}

func TestCPlusPlusIsDemangledAndItsLibraryIsNotBlamed(t *testing.T) {
	s := newSamplingSandbox(t)
	s.buildProfiled("c++", "libgame.so", "profiled.cpp")
	res := decode[result.Result](s.run(profiledRun))
	in := plantedIncident(t, &res)
	if wantPlace(t, in.Function, in.File, in.Line, "core::Sprites::reorder", "profiled.cpp"); in.Task != "sprites" {
		t.Errorf("the task is %q, want sprites", in.Task)
	}
}

func TestRustIsDemangledAndItsLibraryIsNotBlamed(t *testing.T) {
	s := newSamplingSandbox(t)
	s.compileWith("rustc", "fault.a", "-O -g --crate-type staticlib profiled.rs")
	s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT=rust_fault", s.path("fault.a"))
	res := decode[result.Result](s.run(profiledRun))
	in := plantedIncident(t, &res)
	// Rust's newer mangling puts a method's type in brackets.
	wantPlace(t, strings.NewReplacer("<", "", ">", "").Replace(in.Function), in.File, in.Line, "profiled::crowd::Crowd::rank", "profiled.rs")
}

func TestAStrippedLibraryGivesOffsetsAndAHint(t *testing.T) {
	s := newSamplingSandbox(t)
	s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT=storm -s")
	res := decode[result.Result](s.run(profiledRun))
	in := plantedIncident(t, &res)
	wantText(t, in.Function, "libgame.so+0x")
	wantText(t, in.Evidence, "zone weather grew most")
	if hints := strings.Count(strings.Join(res.Notices, "\n"), "libgame.so is stripped"); hints != 1 {
		t.Errorf("the notices are %q, want one hint", res.Notices)
	}
}

// runRefused is run where perf_event_open is not allowed. With -DNO_PTRACE, nor is ptrace.
func (s *sandbox) runRefused(flags, line string) *process {
	s.t.Helper()
	s.compileWith("cc", "refusing", "refusing.c "+flags)
	refused := *s
	refused.program = s.path("refusing")
	p := refused.run("", append([]string{s.program}, strings.Fields(line)...)...)
	if p.exit() == 125 {
		s.t.Skip(p.stderr.String())
	}
	return p
}

func TestWithoutPerfEventsASpikeIsNamedByPtrace(t *testing.T) {
	for fault, function := range map[string]string{"start_thread": "find_paths", "wait_for_disk": "wait_for_disk"} {
		t.Run(fault, func(t *testing.T) {
			s := newSandbox(t)
			s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT="+fault)
			res := decode[result.Result](s.runRefused("", profiledRun))
			if strings.Contains(strings.Join(res.Notices, "\n"), "yama.ptrace_scope") {
				t.Skip("ptrace is not allowed here")
			}
			in := plantedIncident(t, &res)
			if wantPlace(t, in.Function, in.File, in.Line, function, "profiled.c"); in.Loop.Sampler != "ptrace" {
				t.Errorf("the sampler is %q, want ptrace", in.Loop.Sampler)
			}
			wantText(t, string(s.read(defaultOut, "report.html")), "<dt>Sampler</dt><dd>ptrace")
		})
	}
}

func TestWithoutSamplingAZoneIsNamed(t *testing.T) {
	s := newSandbox(t)
	s.buildProfiled("cc", "libgame.so", "profiled.c -DFAULT=storm")
	res := decode[result.Result](s.runRefused("-DNO_PTRACE", profiledRun))
	in := plantedIncident(t, &res)
	if in.Function != "" || in.Cause != result.CauseCode {
		t.Errorf("cause %s in %q, want code in no function", in.Cause, in.Function)
	}
	wantText(t, in.Evidence, "zone weather grew most")
	wantText(t, strings.Join(res.Notices, "\n"), "cannot be sampled", "perf_event_paranoid", "ptrace_scope", "--hold")
}

func TestARegressionBetweenLibrariesIsNamed(t *testing.T) {
	s := newSamplingSandbox(t)
	s.buildProfiled("cc", "old.so", "profiled.c")
	s.buildProfiled("cc", "libgame.so", "profiled.c -DCOLLISIONS=400000")
	res := decode[result.Result](s.run("gate libgame.so --base old.so --ticks 24 --rollback 1 --threshold 100% --budget off --json").wantExit(1))
	wantPlace(t, res.Comparison.Function, res.Comparison.File, res.Comparison.Line, "collide", "profiled.c")
}

//go:build platforms

package platforms

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// The compilers of a DLL, with their kinds of debug information.
var (
	withDWARF     = []string{mingw}
	withCPlusPlus = []string{"x86_64-w64-mingw32-g++", "-static"}
	withPDB       = []string{"clang", "--target=x86_64-w64-mingw32", "-fuse-ld=lld", "-gcodeview", "-Wl,--pdb=", "-L", libgccFolder()}
)

// libgccFolder is needed as clang does not find Debian's.
func libgccFolder() string {
	file, _ := exec.Command(mingw, "-print-libgcc-file-name").Output() // without MinGW, the tests fail and say so
	return filepath.Dir(string(file))
}

// profiled returns the path of a game that the tests of Linux use too.
func profiled(name string) string { return filepath.Join(repository, "test/e2e/testdata", name) }

func (s *sandbox) compileProfiled(compiler []string, name, source string, flags ...string) {
	s.t.Helper()
	args := []string{"-O2", "-g", "-shared", "-I", filepath.Join(repository, "include"), profiled(source), "-o", s.path(name)}
	must(s.t, runTool(nil, compiler[0], slices.Concat(compiler[1:], args, flags)...))
}

// spike returns the incident of frame 20, where such a game has its fault.
func (s *sandbox) spike(library string) (result.Incident, result.Result) {
	s.t.Helper()
	res := s.run(s.rbbench(), "run --ticks 24 --rollback 1 --budget 8ms --incidents 1 --json", library).wantExit(exitPass).result()
	i := slices.IndexFunc(res.Incidents, func(in result.Incident) bool { return in.Frame != nil && *in.Frame == 20 })
	if i < 0 {
		s.t.Fatalf("no incident of frame 20 in %+v", res.Incidents)
	}
	return res.Incidents[i], res
}

// wantPlace checks a culprit against the comment that marks it in the source.
func wantPlace(t *testing.T, function, file string, line int, want, source string) {
	t.Helper()
	text, err := os.ReadFile(profiled(source))
	must(t, err)
	before, _, _ := strings.Cut(string(text), "/* in "+want+" */")
	if wantLine := strings.Count(before, "\n") + 1; function != want || path.Base(file) != source || line != wantLine {
		t.Errorf("the culprit is %s (%s:%d), want %s (%s:%d)", function, file, line, want, source, wantLine)
	}
}

func TestASpikeInADLLIsNamed(t *testing.T) {
	for _, c := range []struct {
		name            string
		compiler        []string
		fault, function string
		cause           result.Cause
	}{
		{"DWARF, inlined", withDWARF, "storm", "spawn_storm", result.CauseCode},
		{"DWARF, in a sleep", withDWARF, "wait_for_card", "wait_for_card", result.CauseBlocked},
		{"DWARF, on its own thread", withDWARF, "start_thread", "find_routes", result.CauseCode},
		{"PDB, inlined", withPDB, "storm", "spawn_storm", result.CauseCode},
		{"PDB, in the C library", withPDB, "copy_level", "copy_level", result.CauseCode},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, windows)
			s.compileProfiled(c.compiler, "game.dll", "profiled.c", "-DFAULT="+c.fault)
			in, _ := s.spike("game.dll")
			wantPlace(t, in.Function, in.File, in.Line, c.function, "profiled.c")
			if in.Cause != c.cause || c.fault != "start_thread" && !slices.Equal(in.Stack[:min(1, len(in.Stack))], []string{"step"}) {
				t.Errorf("cause %s with stack %q, want %s under step: %s", in.Cause, in.Stack, c.cause, in.Evidence)
			}
			if in.Loop == nil || in.Loop.Sampler != "SuspendThread" {
				t.Errorf("the loop is %+v, want one sampled by SuspendThread", in.Loop)
			}
		})
	}
}

func TestCPlusPlusInADLLIsDemangledAndItsLibraryIsNotBlamed(t *testing.T) {
	s := newSandbox(t, windows)
	s.compileProfiled(withCPlusPlus, "game.dll", "profiled.cpp")
	in, _ := s.spike("game.dll")
	wantPlace(t, in.Function, in.File, in.Line, "core::Sprites::reorder", "profiled.cpp")
}

func TestThePDBOfAnotherBuildIsNotUsed(t *testing.T) {
	s := newSandbox(t, windows)
	s.compileProfiled(withPDB, "game.dll", "profiled.c", "-DFAULT=storm", "-s")
	must(t, os.Rename(s.path("game.dll"), s.path("old.dll")))
	s.compileProfiled(withPDB, "game.dll", "profiled.c", "-DFAULT=copy_level")
	in, res := s.spike("old.dll")
	if !strings.HasPrefix(in.Function, "old.dll+0x") || !strings.Contains(strings.Join(res.Notices, "\n"), "old.dll is stripped") {
		t.Errorf("the culprit is %q with the notices %q, want an offset and a hint", in.Function, res.Notices)
	}
}

func TestARegressionBetweenDLLsIsNamed(t *testing.T) {
	s := newSandbox(t, windows)
	s.compileProfiled(withPDB, "old.dll", "profiled.c")
	s.compileProfiled(withPDB, "game.dll", "profiled.c", "-DCOLLISIONS=400000")
	res := s.run(s.rbbench(), "gate game.dll --base old.dll --ticks 24 --rollback 1 --threshold 100% --budget off --json").wantExit(exitFail).result()
	if res.Comparison == nil {
		t.Fatalf("nothing was compared: %s\ncrash %+v\ndesync %+v", res.Reason, res.Crash, res.Desync)
	}
	wantPlace(t, res.Comparison.Function, res.Comparison.File, res.Comparison.Line, "collide", "profiled.c")
}

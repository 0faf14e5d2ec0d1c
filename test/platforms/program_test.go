//go:build platforms

package platforms

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// compileProgram builds C files, given from the top of the repository, into a Windows
// program in the sandbox. It returns the end of a command line that runs it.
func (s *sandbox) compileProgram(name string, sources ...string) string {
	s.t.Helper()
	args := []string{"-O2", "-g", "-Wall", "-Werror", "-static", "-pthread", "-I", filepath.Join(repository, "include"), "-o", s.path(name + ".exe")}
	for _, source := range sources {
		args = append(args, filepath.Join(repository, source))
	}
	must(s.t, runTool(nil, s.compiler, args...))
	return ` -- .\` + name + ".exe"
}

// marchProgram is the library's game, served from main.
func (s *sandbox) marchProgram() string {
	s.t.Helper()
	return s.compileProgram("march", "test/platforms/testdata/march.c", "examples/c/main.c")
}

func TestAProgramOnWindowsIsTimed(t *testing.T) {
	s := newSandbox(t, windows)
	march := s.marchProgram()
	res := s.run(s.rbbench(), "run"+short+march).wantExit(exitPass).result()
	if res.Ticks != 80 || len(res.Zones) != 1 || res.Zones[0].Name != "move" {
		t.Fatalf("%d ticks ran, with the zones %+v", res.Ticks, res.Zones)
	}
	if zone, tick := res.Zones[0].Time.P50, res.Tick.P50; zone < tick/3 || zone > tick {
		t.Errorf("the zone takes %d ns of a tick's %d, want nearly all", zone, tick)
	}
}

func TestAProgramOnWindowsIsVerified(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	march := s.marchProgram()
	s.run(s.rbbench(), "verify --ticks 30"+march).wantExit(exitPass)
	res := s.run(s.rbbench(), verifyUnsaved+march).wantExit(exitFail).result()
	if d := res.Desync; d == nil || d.Frame != faultFrame || d.Diagnosis != result.UnsavedState {
		t.Errorf("the desync is %+v, want unsaved state in frame %d", d, faultFrame)
	}
}

func TestTheHeaderConformsOnWindows(t *testing.T) {
	s := newSandbox(t, windows)
	game := s.compileProgram("conformance", "sdk/c/tests/conformance.c")
	for _, form := range []string{"bytes", "loop"} {
		s.run(s.rbbench(), "conform"+game, form).wantExit(exitPass)
	}
}

func TestACrashOrAHangInAProgramOnWindowsIsTheGames(t *testing.T) {
	s := newSandbox(t, windows)
	march := s.marchProgram()
	for _, fault := range []string{"null", "thread"} {
		if c := s.wantCrash(s.rbbench(), "--set fault="+fault+march, "exit"); !strings.Contains(c.Message, "0xc0000005") {
			t.Errorf("the crash is %+v, want an access violation", c)
		}
	}
	s.wantCrash(s.rbbench(), "--set fault=abort"+march, "exit")
	s.wantCrash(s.rbbench(), "--set fault=hang --timeout 3s"+march, "hang")
}

func TestAProgramOnWindowsThatNeverConnectsIsExplained(t *testing.T) {
	s := newSandbox(t, windows)
	stranger := s.compileProgram("stranger", "test/platforms/testdata/stranger.c")
	for argument, want := range map[string]string{"exit": "never connected to rbbench", "wait": "did not connect to rbbench within"} {
		i := s.run(s.rbbench(), "run --timeout 5s"+stranger, argument).wantExit(exitUsage)
		if printed := i.stderr.String(); slices.ContainsFunc([]string{want, "no rbbench here"}, func(text string) bool { return !strings.Contains(printed, text) }) {
			t.Errorf("%s: it printed %q, want %q and the program's own line", argument, printed, want)
		}
	}
}

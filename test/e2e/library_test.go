package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// buildFaulty compiles testdata/faulty.c into the sandbox.
func (s *sandbox) buildFaulty(name string, flags ...string) {
	s.t.Helper()
	s.buildLibrary("cc", name, append(flags, "testdata/faulty.c")...)
}

func (s *sandbox) buildLibrary(compiler, name string, args ...string) {
	s.t.Helper()
	if _, err := exec.LookPath(compiler); err != nil || runtime.GOOS != "linux" {
		s.t.Skip("needs Linux and " + compiler)
	}
	args = append(args, "-shared", "-fPIC", "-g", "-O1", "-I", inRepository(s.t, "include"), "-o", s.path(name))
	if out, err := exec.CommandContext(s.t.Context(), compiler, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
}

func TestANativeCrashKeepsItsPlaceAndThePartialResult(t *testing.T) {
	t.Parallel()
	for fault, c := range map[string]struct{ kind, message, stack string }{
		"segfault": {"exit", "SIGSEGV", "misbehave\n\t"},
		"abort":    {"exit", "SIGABRT", "libc"},
		"exit":     {"exit", "exit status 0", ""},
		"loop":     {"hang", "--timeout", "faulty.c:"},
	} {
		t.Run(fault, func(t *testing.T) {
			s := newSandbox(t)
			s.buildFaulty("libfaulty.so")
			res := decode[result.Result](s.run("run libfaulty.so --json --timeout 2s --set fault=" + fault + untimed).wantExit(1))
			if res.Crash == nil || res.Crash.Kind != c.kind || res.Crash.Tick != faultFrame || res.Ticks != faultFrame {
				t.Fatalf("got %+v after %d ticks, want %s in tick %d", res.Crash, res.Ticks, c.kind, faultFrame)
			}
			wantText(t, res.Crash.Message, c.message)
			wantText(t, res.Crash.Stack, c.stack)
			wantEmpty(t, s.temp)
		})
	}
}

func TestALibraryHasEveryCommand(t *testing.T) {
	s := newSandbox(t)
	s.buildFaulty("libfaulty.so")
	s.write("a.rom", "a")
	s.write("b.rom", "b")
	wantText(t, s.run("list libfaulty.so").wantExit(0).stdout.String(), "faulty (2 players)", "--set fault=none")

	p := s.run("run ./libfaulty.so --ticks 40 --json --content a.rom" + untimed).wantExit(0)
	wantText(t, p.stderr.String(), "chatter")
	a := decode[result.Result](p)
	b := decode[result.Result](s.run("gate libfaulty.so --ticks 40 --json --content b.rom -o b" + untimed).wantExit(0))
	if a.FinalChecksum == b.FinalChecksum || a.Build.LibraryHash == "" {
		t.Errorf("checksums %s and %s from different content; library hash %q", a.FinalChecksum, b.FinalChecksum, a.Build.LibraryHash)
	}
	s.run("sweep libfaulty.so --ticks 40 --rollback 1,2 --budget off -o swept").wantExit(0)
	s.run("init --result " + defaultOut).wantExit(0)
	wantText(t, string(s.read("rbbench.toml")), `workload = "libfaulty.so"`, `content = "a.rom"`)
	if c := decode[result.Result](s.run("run --json --pause off -o again").wantExit(0)); c.FinalChecksum != a.FinalChecksum {
		t.Errorf("the starter config ends on %s, want %s", c.FinalChecksum, a.FinalChecksum)
	}

	for _, name := range []string{"libfaulty.so", "a.rom"} {
		if err := os.Rename(s.path(name), s.path("moved-"+name)); err != nil {
			t.Fatal(err)
		}
	}
	wantText(t, s.run("pause rbbench-out").wantExit(2).stderr.String(), "--content")
	wantText(t, s.run("pause rbbench-out --content moved-a.rom").wantExit(2).stderr.String(), "no library", "name it after the folder")
	wantText(t, s.run("pause rbbench-out moved-libfaulty.so --content b.rom --tick 30").wantExit(2).stderr.String(), "no longer reproduces")
	s.run("pause rbbench-out moved-libfaulty.so --content moved-a.rom --tick 10").wantExit(0)
}

func TestMistakesWithALibraryAreNamed(t *testing.T) {
	s := newSandbox(t)
	s.buildFaulty("libfaulty.so")
	s.buildFaulty("libdoomed.so", "-DCRASH_ON_LOAD")
	s.write("text.so", "not code")
	for line, want := range map[string]string{
		"run libmissing.so":                       "no library libmissing.so",
		"run text.so":                             "text.so",
		"run libfaulty.so --content none.rom":     "no content none.rom",
		"run libfaulty.so --set fault=odd":        "want one of",
		"gate --base libfaulty.so":                "only one is a library",
		"gate libfaulty.so --base libdoomed.so":   "--base: loading",
		"gate libfaulty.so --base-ref some-other": "--base-build",
	} {
		if text := s.run(line).wantExit(2).stderr.String(); !strings.Contains(text, want) {
			t.Errorf("%s: no %q in %s", line, want, text)
		}
	}
	wantText(t, s.run("run libdoomed.so").wantExit(1).stderr.String(), "loading libdoomed.so", "SIGABRT")
}

const byMemory = " --snapshot memory --ticks 40 --json "

// wantEveryCheck verifies a game whose snapshots are its memory.
func (s *sandbox) wantEveryCheck(library string, more ...string) result.Result {
	s.t.Helper()
	res := decode[result.Result](s.run("verify" + byMemory + library).wantExit(0))
	for _, name := range append(more, "repeat", "rollback", "mispredict", "fresh", "workers") {
		if !slices.ContainsFunc(res.Verification.Checks, func(c result.VerifyCheck) bool { return c.Name == name && c.Verdict == result.Pass }) {
			s.t.Errorf("%s is not among the passes of %+v", name, res.Verification.Checks)
		}
	}
	if res.Desync != nil || len(res.Notices) > 0 {
		s.t.Errorf("the desync is %+v, and the notices %q", res.Desync, res.Notices)
	}
	return res
}

func TestALibraryWithNoSaveVerifiesFromItsMemory(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		compiler, args string
		checks         []string
	}{
		"step":         {"cc", "testdata/no_save.c -fstack-protector-all -Wl,-z,lazy,-z,norelro", nil},
		"tasks":        {"cc", "testdata/no_save.c -DTASKS", []string{"order"}},
		"constructors": {"c++", "testdata/no_save.cpp -std=c++17", nil},
		"chipmunk":     {"cc", "../../examples/memory/chipmunk.c -lchipmunk", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat("/usr/include/chipmunk"); err != nil && name == "chipmunk" {
				t.Skip("needs libchipmunk-dev")
			}
			s := newSandbox(t)
			s.buildLibrary(c.compiler, "libgame.so", strings.Fields(c.args)...)
			if parts := s.wantEveryCheck("libgame.so", c.checks...).Parts; len(parts) != 2 || parts[0].Name != "globals" || parts[1].Name != "arena" {
				t.Errorf("the parts are %+v", parts)
			}
		})
	}
}

func TestALibraryRunsWithItsOwnSaveOrItsMemory(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "libgame.so", "testdata/no_save.c", "-DOWN_SAVE")
	wantText(t, s.run("run libgame.so --ticks 40 --snapshot-type Pdded"+untimed).wantExit(0).stdout.String(), `did you mean "Padded"?`)

	s.run("run libgame.so --set fault=large" + byMemory + untimed).wantExit(0) // 4 MiB, for two frames
	stored, err := result.Load(s.path(defaultOut))
	if err != nil {
		t.Fatal(err)
	}
	if during, after := stored.Series[4].SnapshotBytes, stored.Series[39].SnapshotBytes; during < 4<<20 || after > 1<<20 {
		t.Errorf("a snapshot has %d bytes with the large block, and %d after it", during, after)
	}

	s.run("run libgame.so --set fault=spike --rollback 0" + byMemory + untimed).wantExit(0)
	wantText(t, s.run("pause "+defaultOut+" --tick 20").wantExit(0).stdout.String(), "spike", "no_save.c")
}

func TestALibraryWithStateOutsideItsMemoryFails(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "libgame.so", "testdata/no_save.c")
	for fault, want := range map[string][]string{
		"variable": {"the variable world.counter (no_save.c:", "outside the arena", "rbbench_malloc", "RBBENCH_UNSAVED"},
		"header":   {"the variable world.past_header", "outside the arena"},
		"freed":    {"the variable world.counter", "outside the arena"},
		"moved":    {"the variable world.moving", "outside the arena"},
		"nested":   {"world.nested", "through other pointers"},
		"context":  {"the context", "outside the arena"},
		"arena":    {"the pointer at arena[544]", "outside the arena"},
		"full":     {"the arena is full"},
		"twice":    {"freed already"},
	} {
		res := decode[result.Result](s.run("run libgame.so --set fault=" + fault + byMemory + untimed).wantExit(1))
		if res.Crash == nil || res.Crash.Tick != 20 {
			t.Fatalf("%s: the crash is %+v", fault, res.Crash)
		}
		wantText(t, res.Crash.Message, want...)
	}
	wantText(t, s.run("verify libgame.so --set fault=late"+byMemory).wantExit(1).stdout.String(), "the pointer at arena[", "which this process lacks")
	// Only a pointer to a function differs.
	if d := decode[result.Result](s.run("verify libgame.so --skip repeat --set fault=rule" + byMemory).wantExit(1)).Desync; d == nil || d.Diagnosis != result.UnsavedState || d.Frame != 20 {
		t.Errorf("the desync is %+v", d)
	}
	s.run("verify libgame.so --skip repeat,rollback,mispredict,workers --set fault=process" + byMemory).wantExit(1)
}

func TestMistakesWithALibrarysMemoryAreNamed(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "libgame.so", "testdata/no_save.c")
	s.buildLibrary("cc", "libmisspelt.so", "testdata/no_save.c", `-DRBBENCH_UNSAVED_LIBRARIES="libnone"`)
	s.write("model.toml", readProject(t, "testdata/model.toml"))
	for line, want := range map[string]string{
		"run libgame.so": "add --snapshot memory",
		"run libgame.so --ignore state[0:4]" + byMemory: "no such part",
		"run libmisspelt.so" + byMemory:                 `"libnone"`,
		"run model.toml" + byMemory:                     "only for a library",
		"run" + byMemory:                                "only for a library",
	} {
		wantText(t, s.run(line).wantExit(2).stderr.String(), want)
	}
}

func TestALibrarysMemoryTakesInTheLibrariesThatItNeeds(t *testing.T) {
	s := newSandbox(t)
	const source, replace = "testdata/no_save_engine.c", "-DRBBENCH_REPLACE_MALLOC"
	engine := s.path("libengine.so")
	s.buildLibrary("cc", "libengine.so", source, "-DENGINE")
	s.buildLibrary("cc", "libreplaced.so", source, engine, replace)
	s.wantEveryCheck("libreplaced.so")

	s.buildLibrary("cc", "libplain.so", source, engine)
	wantText(t, s.run("verify libplain.so"+byMemory).wantExit(1).stdout.String(), "the variable total (no_save_engine.c:6)")

	s.buildLibrary("cc", "libunsaved.so", source, engine, replace, `-DRBBENCH_UNSAVED_LIBRARIES="libengine"`)
	if d := decode[result.Result](s.run("verify libunsaved.so --skip repeat" + byMemory).wantExit(1)).Desync; d == nil || d.Diagnosis != result.UnsavedState {
		t.Errorf("the desync is %+v", d)
	}
}

package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// buildFaulty compiles testdata/faulty.c into the sandbox.
func (s *sandbox) buildFaulty(name string, flags ...string) {
	s.t.Helper()
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		s.t.Skip("needs Linux and a C compiler")
	}
	flags = append(flags, "-shared", "-fPIC", "-g", "-O1", "-I", inRepository(s.t, "include"), "-o", s.path(name), "testdata/faulty.c")
	if out, err := exec.CommandContext(s.t.Context(), "cc", flags...).CombinedOutput(); err != nil {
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

package rbbench

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

// ending records how Gate ends a test.
type ending struct {
	testing.TB
	failure string
}

func (e *ending) Fatal(args ...any) {
	e.failure = fmt.Sprint(args...)
	runtime.Goexit()
}

func (e *ending) Fatalf(format string, args ...any) { e.Fatal(fmt.Sprintf(format, args...)) }

func failureOf(t *testing.T, line string) string {
	e, done := &ending{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		Gate(e, strings.Fields(line)...)
	}()
	<-done
	return e.failure
}

func TestGateEndsTheTest(t *testing.T) {
	for line, want := range map[string]string{
		"--ticks 5 --pause off --budget off --budget-snapshot 7": "snapshot_bytes.max is 8 B, over 7 B",
		"--budgte 1ms": "did you mean --budget?",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if got := failureOf(t, line); !strings.Contains(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// inconclusive are arguments whose restore budget cannot be judged.
const inconclusive = "--ticks 5 --rollback 0 --pause off --budget off --budget-restore 1ns"

func TestGateCanFailOnAnInconclusiveVerdict(t *testing.T) {
	if got := failureOf(t, inconclusive+" --inconclusive fail"); !strings.Contains(got, "counts as a failure: restore.max was not measured") {
		t.Errorf("got %q", got)
	}
}

// The test runs itself without -v, under which a skip shows nothing of its own.
func TestASkippedGateWarns(t *testing.T) {
	const inner = "RBBENCH_TEST_SKIPPED_GATE"
	if os.Getenv(inner) != "" {
		Gate(t, strings.Fields(inconclusive)...)
		t.Fatal("the test was not skipped")
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	summary := filepath.Join(t.TempDir(), "summary.md")
	command := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), inner+"=1", "GITHUB_STEP_SUMMARY="+summary)
	out, err := command.CombinedOutput()
	for _, want := range []string{"WARNING: " + t.Name() + " is skipped", "\nINCONCLUSIVE  restore.max was not measured", "\n::warning "} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%v, and want %q in\n%s", err, want, out)
		}
	}
	if text, err := os.ReadFile(summary); err != nil || !strings.Contains(string(text), "INCONCLUSIVE") {
		t.Errorf("the step summary is %q, %v", text, err)
	}
}

func TestGateWithoutTestMain(t *testing.T) {
	underTest.hooked = false
	defer func() { underTest.hooked = true }()
	if got := failureOf(t, ""); !strings.Contains(got, "add func TestMain") {
		t.Errorf("got %q", got)
	}
}

// Clock is a game for the tests. It counts frames.
type Clock struct{ frames uint64 }

func (c *Clock) Step(*game.Frame)       { c.frames++ }
func (c *Clock) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, c.frames) }
func (c *Clock) Load(src []byte) error {
	c.frames = binary.LittleEndian.Uint64(src)
	return nil
}

package rbbench

import (
	"encoding/binary"
	"fmt"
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

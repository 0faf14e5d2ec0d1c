//go:build platforms

package platforms

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestAClockOfMillisecondsGivesNoVerdictOnShortTicks(t *testing.T) {
	s := newSandbox(t, windows)
	coarse := s.path("coarse.exe")
	clock := filepath.Join(repository, "scheduler", "clock_windows.go")
	must(t, linkWithOverlay(coarse, "./game", nil, map[string]string{clock: testdata("wine/coarse_clock.go")}))
	wantStep := func(text string) {
		t.Helper()
		if !strings.Contains(text, "clock moves in steps of") || !strings.Contains(text, " 1 ms,") {
			t.Errorf("%q does not give the clock's step", text)
		}
	}
	// A tick of one pass takes about a tenth of the clock's step.
	const brief = " --rollback 0 --ticks 30 --pause off --json "
	wantStep(s.run(coarse, "gate --budget off --limit tick.p50=900us"+brief).wantExit(exitInconclusive).result().Reason)
	s.run(coarse, "gate --budget off --limit snapshot_bytes=4"+brief).wantExit(exitFail)
	wantStep(s.run(s.goGame(), "gate --budget off --base coarse.exe"+brief).wantExit(exitInconclusive).result().Reason)
	wantStep(decode[result.Sweep](s.run(coarse, "sweep --rollback 0,1 --ticks 30 --json").wantExit(exitInconclusive)).Answer)
}

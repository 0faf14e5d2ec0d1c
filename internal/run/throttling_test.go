package run

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

func TestThrottledTimeIsTheMachinesByName(t *testing.T) {
	const named = "throttled the game"
	in := func(when func(process, tick int) bool) func(int, int) time.Duration {
		return func(process, tick int) time.Duration {
			if when(process, tick) {
				return 40 * time.Millisecond
			}
			return 0
		}
	}
	once := in(func(process, tick int) bool { return process == 0 && tick == 50 })
	sameTick := in(func(_, tick int) bool { return tick == 50 })
	often := in(func(_, tick int) bool { return tick%5 == 0 })
	for name, c := range map[string]struct {
		slow       func(scripted.Pass) bool
		throttled  func(process, tick int) time.Duration
		notesWaits bool
		verdict    result.Verdict
		reason     string
		function   string // of the first incident, which otherwise is the machine's
	}{
		"once":                         {never, once, false, result.Pass, "did not come back", ""},
		"the same tick in every run":   {never, sameTick, false, result.Inconclusive, wording.QuotaCure, ""},
		"the same tick, and estimates": {never, sameTick, true, result.Pass, named, ""},
		"often":                        {never, often, false, result.Inconclusive, wording.QuotaCure, ""},
		"often, and estimates":         {never, often, true, result.Pass, named, ""},
		"in a real spike":              {frame50, sameTick, true, result.Fail, "came back", "main.spawn"},
		"often, beside a real spike":   {frame50, often, true, result.Fail, "came back", "main.spawn"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := slowWhen(c.slow)
				g.Throttled, g.NotesWaits = c.throttled, c.notesWaits
				res, err := Measure(t.Context(), newJob(t, g, func(s *settings.Run) { s.Pause = settings.PauseReplay }), nil, t.TempDir())
				if err != nil {
					t.Fatal(err)
				}
				if res.Verdict != c.verdict || !strings.Contains(res.Reason, c.reason) || res.Noise.Throttled == 0 {
					t.Errorf("got %s (%s) with %+v, want %s (%s)", res.Verdict, res.Reason, res.Noise, c.verdict, c.reason)
				}
				for i, in := range res.Incidents {
					cause, function := result.CauseMachine, ""
					if i == 0 && c.function != "" {
						cause, function = result.CauseCode, c.function
					}
					if in.Cause != cause || in.Function != function || !strings.Contains(in.Evidence, named) {
						t.Errorf("incident %d is %s in %q (%s), want %s in %q and the quota named", i, in.Cause, in.Function, in.Evidence, cause, function)
					}
				}
				if len(res.Incidents) == 0 {
					t.Error("there is no incident")
				}
			})
		})
	}
}

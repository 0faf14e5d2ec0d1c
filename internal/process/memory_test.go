package process

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
)

func TestTheCureSuitsTheRun(t *testing.T) {
	const gib = 1 << 30
	for name, c := range map[string]struct {
		options Options
		free    int64
		shared  bool
		cure    string
	}{
		"alone":                  {Options{SavesAll: true}, 10, true, "use --rollback 6 or less, use --save confirmed (which holds 2 GiB), make"},
		"already saving less":    {Options{}, 10, true, "use --rollback 6 or less, make"},
		"a pair shares the room": {Options{Company: InPair}, 10, true, "use --rollback 12 or less"},
		"even before it is one":  {Options{Company: FirstOfPair}, 20, true, "use --rollback 5 or less"},
		"but not a ulimit":       {Options{Company: InPair}, 10, false, "use --rollback 6 or less"},
		"a sweep":                {Options{Company: InSweep}, 10, true, "sweep fewer values"},
		"no depth fits":          {Options{SavesAll: true}, 1, true, "make the state smaller"},
	} {
		room := machine.Memory{Free: c.free * gib, Limit: "here", Shared: c.shared}
		got := c.options.Refuse(&engine.Shortage{Footprint: engine.Footprint{State: gib, Slot: gib, Slots: 22}, Room: room})
		if !strings.HasPrefix(got.Cure, c.cure) || !strings.Contains(got.Cause, "need 22 GiB") {
			t.Errorf("%s: got %q, want the cure %q", name, got, c.cure)
		}
	}
}

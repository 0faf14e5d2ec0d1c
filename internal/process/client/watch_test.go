package client

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

func TestOnlyTheGamesOwnTimeCountsTowardsAHang(t *testing.T) {
	const timeout = 3 * poll
	paced := protocol.Request{Play: &protocol.Play{Rate: 1}}
	for name, c := range map[string]struct {
		request      protocol.Request
		phase, asked int64
		want         time.Duration
	}{
		"a step":            {paced, int64(timing.Render), 0, timeout},
		"a checksum":        {paced, int64(timing.Outside), 1, timeout},
		"between ticks":     {paced, int64(timing.Outside), 0, harnessTimeout},
		"writing a profile": {protocol.Request{Collect: true}, int64(timing.Outside), 0, harnessTimeout},
		"the first save":    {protocol.Request{Open: new(protocol.Open)}, int64(timing.Save), 0, setUpTimeout},
	} {
		w, position := watchFor(c.request, timeout), new(flight.Position)
		for range 10 { // a wait before it is not carried over
			if w.hung(position) {
				t.Fatalf("%s: the wait for a tick was a hang", name)
			}
		}
		position.Beat, position.Phase, position.Asked = 1, c.phase, c.asked
		var took time.Duration
		for !w.hung(position) {
			took += poll
		}
		if took != c.want {
			t.Errorf("%s: hung after %v, want %v", name, took, c.want)
		}
	}
}

package machine

import "testing"

func TestOnlyWaitsInsideAProgramsTickCount(t *testing.T) {
	for name, c := range map[string]struct {
		tick             ProgramTick
		thread           ThreadTimes
		forCore, blocked int64
	}{
		"it lost its core":          {ProgramTick{Total: 900}, ThreadTimes{Ran: 500, Waited: 400}, 400, 0},
		"it waited to begin":        {ProgramTick{Total: 500, Before: 400}, ThreadTimes{Ran: 500, Waited: 400}, 0, 0},
		"it waited after its end":   {ProgramTick{Total: 500, After: 100}, ThreadTimes{Ran: 600, Waited: 400}, 0, 0},
		"it slept, and began late":  {ProgramTick{Total: 900, Before: 300}, ThreadTimes{Ran: 500, Waited: 300}, 0, 400},
		"the kernel keeps no count": {ProgramTick{Total: 900}, ThreadTimes{}, 0, 0},
	} {
		if got := stallIn(c.tick, c.thread); got.ForCore != c.forCore || got.Blocked != c.blocked {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

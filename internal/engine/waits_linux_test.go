package engine

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/machine"
)

func TestASleepIsNotAWaitForACore(t *testing.T) {
	if !machine.RunQueueKnown() {
		t.Skip("this system does not report run-queue delay")
	}
	const nap = 20 * time.Millisecond
	l := forced(5, 0)
	e, c := start(t, game.Spec{Step: func(*game.Frame) { time.Sleep(nap) }, Save: saveNothing, Load: loadNothing}, l, 1), l.Cursor()
	e.NoteWaits(true)
	var mostBlocked int64
	for range l.Ticks {
		tick, err := e.Run(c.Next())
		must(t, err)
		if len(tick.Waits) == 0 || tick.Waits[0].At >= tick.Steps[0].End {
			t.Fatalf("the waits are %+v in the steps %+v", tick.Waits, tick.Steps)
		}
		mostBlocked = max(mostBlocked, tick.Waits[0].Blocked)
	}
	if mostBlocked < int64(nap/2) {
		t.Errorf("a sleep of %v was blocked for %d ns at most", nap, mostBlocked)
	}
}

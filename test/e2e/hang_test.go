package e2e

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{
		Name: "slow-sum", Description: "never finishes its second checksum",
		New: func(game.Setup) (game.Game, error) {
			var frame uint64
			return game.New(game.Spec{
				Step: func(f *game.Frame) { frame = uint64(f.Number()) },
				Save: func(dst []byte) []byte { return dst }, Load: func([]byte) error { return nil },
				Checksum: func() uint64 {
					time.Sleep(time.Duration(frame) * time.Hour)
					return frame
				},
			})
		},
	})
}

func TestWaitingForAPacedTickIsNoHang(t *testing.T) {
	p := newSandbox(t).run("run --paced --rate 1 --timeout 500ms --ticks 2 --rollback 1 --json" + untimed).wantExit(0)
	if res := decode[result.Result](p); res.Ticks != 2 {
		t.Errorf("%d ticks ran: %s", res.Ticks, res.Reason)
	}
}

func TestAHangIsFoundUnderPacing(t *testing.T) {
	t.Parallel()
	for flags, tick := range map[string]int{"--set fault=stall --rate 200": faultFrame, "slow-sum --rate 1": 1} {
		t.Run(flags, func(t *testing.T) {
			res := decode[result.Result](newSandbox(t).run("run --json --paced --timeout 1s " + flags + untimed).wantExit(1))
			if res.Crash == nil || res.Crash.Kind != "hang" || res.Crash.Tick != tick {
				t.Fatalf("got %+v, want a hang in tick %d", res.Crash, tick)
			}
			wantText(t, res.Crash.Message, "1s (--timeout)")
		})
	}
}

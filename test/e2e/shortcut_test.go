package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

const slowFrame = 190

// tardy sleeps in every pass, so that its match is worth a shortcut, and for long in a late frame.
// With --set bound=on, its snapshots work only in the process that saved them.
func init() {
	register(game.Workload{Name: "tardy", Players: 2, InputSize: 2, Params: []game.Param{{Name: "bound", Default: "off", Choices: []string{"on", "off"}}},
		New: func(s game.Setup) (game.Game, error) {
			c, owner := &counter{sum: s.Seed}, ""
			if s.Get("bound") == "on" {
				owner = fmt.Sprint(os.Getpid())
			}
			return game.New(game.Spec{
				Checksum: func() uint64 { return c.sum },
				Save:     func(dst []byte) []byte { return append(c.Save(dst), owner...) },
				Load: func(src []byte) error {
					if string(src[8:]) != owner {
						panic("a pointer into another process")
					}
					return c.Load(src)
				},
				Step: func(f *game.Frame) {
					c.Step(f)
					time.Sleep(time.Millisecond)
					if f.Number() == slowFrame {
						loadMusic()
					}
				},
			})
		}})
}

func TestALateSpikeIsNamedFromACheckpointOrWithout(t *testing.T) {
	for _, bound := range []string{"off", "on"} {
		t.Run(bound, func(t *testing.T) {
			s := newSandbox(t)
			p := s.run("gate tardy --ticks 200 --rollback 3 --budget 100ms --json --set bound=" + bound).wantExit(1)
			res := decode[result.Result](p)
			if in := res.Incidents[0]; res.Crash != nil || in.Frame == nil || *in.Frame != slowFrame || !strings.HasSuffix(in.Function, ".loadMusic") {
				t.Errorf("got %+v, and the crash %+v", in, res.Crash)
			}
			// A busy machine gets whole replays.
			if res.Replays[0].Stretches == nil && res.TicksOverBudget == 4 && !res.Noise.Contended && !strings.Contains(p.stderr.String(), "short replay") {
				t.Errorf("no short replay was tried:\n%s", &p.stderr)
			}
			_, afterVerdict, _ := strings.Cut(p.stderr.String(), "\nfail: tick.max is ")
			wantText(t, afterVerdict, "super-pausing", "culprit: e2e.loadMusic (pause_test.go:", fmt.Sprint("at frame ", slowFrame))
		})
	}
}

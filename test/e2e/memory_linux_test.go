//go:build !race

// The race detector's own memory is far over any small limit.

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{
		Name: "hungry", Description: "takes much memory from faultFrame on",
		Params: []game.Param{{Name: "for", Description: "what for", Default: "state", Choices: []string{"state", "itself"}}},
		New: func(s game.Setup) (game.Game, error) {
			var state, hoard []byte
			return game.New(game.Spec{
				Step: func(f *game.Frame) {
					if f.Number() == faultFrame && s.Get("for") == "state" {
						state = make([]byte, 32<<20)
					} else if f.Number() == faultFrame {
						hoard = append(hoard, make([]byte, 1<<30)...)
					}
				},
				Save: func(dst []byte) []byte { return append(dst, state...) }, Load: func([]byte) error { return nil },
			})
		},
	})
}

// limited runs a command under a ulimit.
func (s *sandbox) limited(limit, line string) *process {
	p := s.command(line)
	p.cmd.Path, p.cmd.Args = "/bin/sh", append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, p.cmd.Args...)
	p.cmd.Env = append(p.cmd.Env, "GOMAXPROCS=2") // each thread's stack counts
	return p.start().wait()
}

const bigModel = "[[task]]\nname = 'step'\ncost = '1us'\n[[part]]\nname = 'world'\nsize = '32MiB'\n"

func TestSnapshotsThatCannotFitAreRefusedWithTheFigure(t *testing.T) {
	s := newSandbox(t)
	s.write("big.toml", bigModel)
	for _, command := range []string{"gate --base big.toml", "verify --skip fresh,repeat,order,workers", "sweep --workers 1,2"} {
		p := s.limited("-v 4000000", command+" big.toml --rollback 200 --ticks 202")
		wantText(t, p.wantExit(2).stderr.String(), "not enough memory", "32 MiB state", "ulimit -v", "use --rollback")
	}
	const limit = "-d 600000"
	refusal := s.limited(limit, "run big.toml --rollback 20").wantExit(2).stderr.String()
	wantText(t, refusal, "22 snapshots", "need 880 MiB", "ulimit -d", "--save confirmed")
	advice := regexp.MustCompile(`--rollback \d+`).FindString(refusal)
	if advice == "" || strings.Contains(refusal, "died") {
		t.Fatal(refusal)
	}
	s.limited(limit, "run big.toml --ticks 8 "+advice+untimed).wantExit(0)
}

func TestAStateThatGrowsTooLargeIsRefused(t *testing.T) {
	p := newSandbox(t).limited("-d 600000", "run hungry --rollback 20"+untimed)
	wantText(t, p.wantExit(2).stderr.String(), "not enough memory", "22 snapshots of the game's 32 MiB state")
}

func TestAGameThatTakesAllTheMemoryIsToldSo(t *testing.T) {
	res := decode[result.Result](newSandbox(t).limited("-d 600000", "run hungry --json --set for=itself"+untimed).wantExit(1))
	wantText(t, res.Reason, "ran out of memory", "snapshots took 36 KiB")
	// The kernel may grant the first request over the limit, and the frame is resimulated.
	if tick := res.Crash.Tick; tick < faultFrame || tick > faultFrame+res.Settings.Rollback {
		t.Errorf("it died in tick %d", tick)
	}
}

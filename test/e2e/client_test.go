package e2e

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// Walkers move while the lowest bit of their input is set, and ignore the rest.
// A pass of frame 30 in which player 2 walks is slow. The checksum of
// short-sighted walkers sees only every 16th step.
func init() {
	for name, unseen := range map[string]int{"walkers": 0, "short-sighted": 4} {
		register(game.Workload{Name: name, Players: 2, InputSize: 1, New: func(game.Setup) (game.Game, error) {
			var state struct{ X [2]uint32 }
			return game.New(game.Spec{
				Save: func(dst []byte) []byte {
					return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, state.X[0]), state.X[1])
				},
				Load:     func(src []byte) error { _, err := binary.Decode(src, binary.LittleEndian, &state); return err },
				Dump:     func(dst []byte) []byte { return game.AppendDump(dst, &state) },
				Checksum: func() uint64 { return uint64(state.X[0])<<32 | uint64(state.X[1]>>unseen) },
				Step: func(f *game.Frame) {
					for player := range state.X {
						state.X[player] += uint32(f.Input(player)[0] & 1)
					}
					if f.Number() == 30 && f.Input(1)[0]&1 != 0 {
						stumble()
					}
				},
			})
		}})
	}
}

//go:noinline
func stumble() { time.Sleep(100 * time.Millisecond) }

// walk has player 1 walk throughout. Player 2 presses a button that does nothing
// in frames 5 to 9, and walks in frames 20 to 29 and from 50 on.
func walk(s *sandbox, frames int) {
	rows := "frame,p1,p2\n"
	for frame := range frames {
		input := 0
		if frame/5 == 1 {
			input = 2
		} else if frame/10 == 2 || frame >= 50 {
			input = 1
		}
		rows += fmt.Sprintf("%d,0x01,0x%02x\n", frame, input)
	}
	s.write("inputs.csv", rows)
}

func TestAClientEndsOnWhatItsServerApplied(t *testing.T) {
	s := newSandbox(t)
	walk(s, 200)
	const net = " --inputs inputs.csv --rollback 16 --net client,rtt=100ms,tick=17.5ms,send=fixed,correction=smooth,track=X[1]"
	s.run("run walkers --save confirmed --budget off --pause off" + net).wantExit(0)
	res := s.load(defaultOut)
	c := res.Network.Client
	// Player 1 loses a step for each underrun.
	if want := fmt.Sprintf("%08x%08x", 200-c.Underruns, 160); res.FinalChecksum != want || c.Underruns == 0 || c.Harmless == 0 {
		t.Fatalf("it ends in %s, want %s: %+v", res.FinalChecksum, want, c)
	}
	if c.Tracked.Corrections != 3 || c.Tracked.MaxJump >= c.Tracked.MaxError || c.CorrectionBytes.Min < 1 || c.CorrectionBytes.Max > 2 {
		t.Errorf("tracked %+v, bytes %+v", c.Tracked, c.CorrectionBytes)
	}

	// pause refuses a tick unless every loop ends on the checksum that the run stored for it.
	in := decode[result.Incident](s.run("pause --json --tick 30 " + defaultOut).wantExit(0))
	wantText(t, in.Function, "stumble")

	again := decode[result.Result](s.run("verify walkers --json -o again --inputs " + defaultOut + "/straight.csv --skip mispredict").wantExit(0))
	if again.FinalChecksum != res.FinalChecksum {
		t.Errorf("straight.csv ends in %s, and the client in %s", again.FinalChecksum, res.FinalChecksum)
	}
}

func TestAClientWhoseChecksumMissesStateStillEndsRight(t *testing.T) {
	s := newSandbox(t)
	walk(s, 100)
	res := decode[result.Result](s.run("verify short-sighted --json --inputs inputs.csv --skip mispredict --rollback 7 --net client,rtt=50ms").wantExit(0))
	wantText(t, fmt.Sprint(res.Notices), "the checksum misses some state")
	wantText(t, fmt.Sprint(res.Notices), "use --rollback 9")
	wantText(t, s.run("run walkers --net client,track=x[1]").wantExit(2).stderr.String(), `did you mean "X[1]"`)
}

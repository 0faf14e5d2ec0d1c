package e2e

import (
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// touchy is slow in a pass that predicts player 2 to hold A on the frame where
// they let go. No straight or forced run has such a pass.
func init() {
	register(game.Workload{Name: "touchy", Players: 2, InputSize: 1, New: func(s game.Setup) (game.Game, error) {
		c := &counter{sum: s.Seed}
		return game.New(game.Spec{Save: c.Save, Load: c.Load, Step: func(f *game.Frame) {
			c.sum = c.sum*31 + uint64(f.Input(0)[0])<<8 + uint64(f.Input(1)[0])
			if f.Number() == 30 && f.Input(1)[0] != 0 {
				chargeUp()
			}
		}})
	}})
}

//go:noinline
func chargeUp() { time.Sleep(200 * time.Millisecond) }

func TestRecordedRollbacksOfARealMatch(t *testing.T) {
	match, s := filepath.Join(recordings(t), "rollbackFrameTest.slp"), newSandbox(t)
	straight := decode[result.Result](s.run("run --json --rollback 0"+untimed, "--inputs", match).wantExit(0))
	res := decode[result.Result](s.run("run --json --rollback recorded"+untimed, "--inputs", match).wantExit(0))
	if res.Rollbacks != 2543 || res.ResimulatedFrames != 4292 || res.FinalChecksum != straight.FinalChecksum || res.Network.Depths[0] != res.Ticks-2543 {
		t.Errorf("%d rollbacks of %d frames end in %s, and a straight run in %s: %+v",
			res.Rollbacks, res.ResimulatedFrames, res.FinalChecksum, straight.FinalChecksum, res.Network)
	}
}

func TestEveryNetworkEndsOnTheSameChecksum(t *testing.T) {
	s := newSandbox(t)
	want := decode[result.Result](s.run("run --json --rollback 0" + untimed).wantExit(0)).FinalChecksum
	for flags, holds := range map[string]func(r *result.Result) bool{
		"--net rtt=300ms":                         func(r *result.Result) bool { return r.NetPauses == 0 && r.Rollbacks > 0 && r.Network.Forced.Depth == 7 },
		"--net rtt=400ms":                         func(r *result.Result) bool { return r.NetPauses > 0 && r.Ticks == 600 },
		"--net lockstep,wifi":                     func(r *result.Result) bool { return r.Rollbacks == 0 && r.Network.Forced == nil },
		"--net intercontinental --save confirmed": func(r *result.Result) bool { return r.Network.Causes.Exhaustion > 0 },
		"--net wifi,feedback=on --save speculative --save-last off": func(r *result.Result) bool { return r.Settings.Speculative.Last < 0 },
	} {
		s.run("run " + flags + untimed).wantExit(0)
		res := s.load(defaultOut)
		pauses := slices.IndexFunc(res.Columns, func(c result.Column) bool { return c.Name == result.ColumnPauses })
		if res.FinalChecksum != want || !holds(res) || len(res.Columns[pauses].Values) != res.Ticks {
			t.Errorf("%s ends in %s, want %s: %d pauses, %+v", flags, res.FinalChecksum, want, res.NetPauses, res.Network)
		}
	}
}

func TestADisconnectIsInconclusive(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run("gate --json --net rtt=2s" + untimed).wantExit(3))
	wantText(t, res.Reason, "disconnected after "+strconv.Itoa(res.Ticks)+" of 600 ticks")
	s.run("gate --result " + defaultOut + " --budget 1s").wantExit(3)
	s.run("init --result " + defaultOut).wantExit(3)
	wantText(t, s.run("verify --net rtt=2s").wantExit(3).stdout.String(), "disconnected")
	soak := decode[result.Soak](s.run("soak --json --net rtt=2s --ticks 3000 --time 2s --budget off").wantExit(3))
	if soak.Ticks > soak.Matches*300 || soak.Shards[0].Disconnected != soak.Matches {
		t.Errorf("%d ticks in %d matches: %s", soak.Ticks, soak.Matches, soak.Reason)
	}
	wantText(t, s.run("run --net lockstep,delay=0,loss=100%").wantExit(2).stderr.String(), "disconnects before the first frame")
	wantText(t, s.run("run --net lan --rollback recorded").wantExit(2).stderr.String(), "leave one out")
}

func TestAMispredictedSpikeIsPausedExactly(t *testing.T) {
	s, rows := newSandbox(t), "frame,p1,p2\n"
	for frame := range 60 {
		rows += strconv.Itoa(frame) + map[bool]string{true: ",0x00,0x01\n", false: ",0x02,0x00\n"}[frame/10 == 2]
	}
	s.write("inputs.csv", rows)
	s.run("run touchy --inputs inputs.csv --net rtt=200ms --save confirmed --budget 100ms --pause off").wantExit(0)
	// pause refuses a tick unless every loop ends on the checksum that the run stored for it.
	in := decode[result.Incident](s.run("pause --json " + defaultOut).wantExit(0))
	if res := s.load(defaultOut); in.Tick < 30 || in.Tick > 32 || res.Series[in.Tick].Total < int64(200*time.Millisecond) {
		t.Errorf("paused %+v", in)
	}
	wantText(t, in.Function, "chargeUp")
}

func TestANetworkWithoutRollbacksHidesNoDesync(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", "net = 'lan'\nsave = 'confirmed'\nticks = 60\n[set]\nfault = 'desync'\n")
	wantText(t, s.run("run"+untimed).wantExit(0).stderr.String(), "nothing rolls back")
	found := decode[result.Result](s.run("verify --json --skip mispredict,fresh").wantExit(1)).Desync
	again := decode[result.Result](s.run("", append(found.Reproduce, "--json", "-o", "again", "--inputs", s.path(defaultOut, found.Recording))...).wantExit(1)).Desync
	if found.Check != "rollback" || found.Frame != faultFrame || again.Frame != faultFrame {
		t.Errorf("found %+v, and then %+v", found, again)
	}
}

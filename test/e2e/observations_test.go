package e2e

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{
		Name: "observant", Players: 2, InputSize: 2, New: newObservant,
		Params: []game.Param{
			{Name: "cache", Default: "on", Choices: []string{"off", "on", "wrong"}},
			{Name: "habit", Default: "none", Choices: []string{"none", "stall", "babble"}},
		},
	})
}

func newObservant(s game.Setup) (game.Game, error) {
	c, cache, habit := &counter{sum: s.Seed}, s.Get("cache"), s.Get("habit")
	return game.New(game.Spec{Save: c.Save, Load: c.Load, Step: func(f *game.Frame) {
		c.Step(f)
		switch cache {
		case "off":
			f.Observe("hits", 0)
			time.Sleep(time.Millisecond)
		case "wrong":
			c.sum++
			fallthrough
		default:
			f.Observe("hits", 1)
		}
		if habit == "stall" && f.Number() == faultFrame {
			habit = ""
			time.Sleep(150 * time.Millisecond)
		}
		for i := 0; i < 300 && habit == "babble"; i++ {
			f.Observe(strconv.Itoa(i), math.NaN())
		}
	}})
}

// passes is the observation of a 1 in every pass of the measured ticks.
func passes(ticks, resimulated int) []result.Observation {
	return []result.Observation{{Name: "hits", Count: ticks + resimulated, Total: float64(ticks + resimulated), Mean: 1, Min: 1, Max: 1}}
}

func TestOnlyMeasuredPassesAreObserved(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run observant --set habit=stall --ticks 30 --rollback 2 --budget 100ms --pause live --incidents 1").wantExit(0)
	wantText(t, p.stderr.String(), "paused live at tick")
	if res := s.load(defaultOut); !slices.Equal(res.Observations, passes(30, res.ResimulatedFrames)) || !slices.Contains(res.Abilities, "observations") {
		t.Errorf("got %+v and the abilities %v", res.Observations, res.Abilities)
	}
	wantText(t, p.stdout.String(), "hits  mean 1  total 87")
	wantText(t, string(s.read(defaultOut, "summary.md")), "| hits | 87 |")

	if res := decode[result.Result](s.run("run --ticks 10 --json" + untimed).wantExit(0)); res.Observations != nil || slices.Contains(res.Abilities, "observations") {
		t.Errorf("a silent game has %+v and the abilities %v", res.Observations, res.Abilities)
	}
}

func TestWhatIsLeftOutOfObservationsIsSaid(t *testing.T) {
	s := newSandbox(t)
	for _, command := range []string{"run" + untimed, "sweep --set cache=on,wrong"} {
		p := s.run(command + " observant --ticks 10 --set habit=babble").wantExit(0)
		wantText(t, p.stdout.String(), "more than 256 names", `NaN, an infinity or a value beyond ±1e290 under "0" and 254 other names`)
	}
}

func TestSweepSaysWhatASwitchBuys(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Sweep](s.run("sweep observant --set cache=off,on,wrong --ticks 100 --rollback 1 --budget off --json").wantExit(0))
	wantText(t, res.Answer, "against cache off (median tick ", "on saves ", "the final checksum differs at wrong,")
	off, on := res.Variants[0], res.Variants[1]
	if d := on.AgainstFirst; d == nil || d.Time != on.Tick.P50-off.Tick.P50 || d.WithinNoise || !d.SameChecksum {
		t.Errorf("got %+v", d)
	}
	if !slices.Equal(on.Observations, passes(100, on.ResimulatedFrames)) || len(off.Observations) != 1 || off.Observations[0].Total != 0 {
		t.Errorf("off has %+v, and on %+v", off.Observations, on.Observations)
	}
	wantText(t, s.run("report "+defaultOut).wantExit(0).stdout.String(), res.Answer, "against off", "hits")
}

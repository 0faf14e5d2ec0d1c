package network

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// rule is a game whose state is one number.
type rule func(x int64, inputs []byte) int64

func hashing(x int64, inputs []byte) int64 {
	for _, b := range inputs {
		x = x*1099511628211 + int64(b) + 1
	}
	return x
}

// walking adds up a bit of each input, so that wrong ones often do nothing, or
// make up for each other.
func walking(x int64, inputs []byte) int64 {
	for _, b := range inputs {
		x += int64(b & 1)
	}
	return x
}

// toy runs a rule in the real engine.
type toy struct {
	*engine.Engine
	x int64
}

// newToy's checksum has the bits in seen. With slots, a load consumes the snapshot.
func newToy(t failer, step rule, in plan.Inputs, window int, slots bool, seen uint64) *toy {
	y := new(toy)
	spec := game.Spec{Checksum: func() uint64 { return uint64(y.x) & seen }, Step: func(f *game.Frame) {
		var inputs []byte
		for player := range in.Players {
			inputs = append(inputs, f.Input(player)...)
		}
		y.x = step(y.x, inputs)
	}}
	if held := map[int]int64{}; slots {
		spec.SaveSlot = func(slot int) { held[slot] = y.x }
		spec.LoadSlot = func(slot int) error { y.x, held[slot] = held[slot], -1; return nil }
	} else {
		spec.Save = func(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(y.x)) }
		spec.Load = func(src []byte) error { y.x = int64(binary.LittleEndian.Uint64(src)); return nil }
	}
	g, err := game.New(spec)
	if err == nil {
		y.Engine, err = engine.New(g, engine.Options{Workers: 1, InputSize: in.Size, Window: window})
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return y
}

func (y *toy) Play(p *plan.Plan) ([]uint64, error) {
	sums, _, err := y.Trace(p, nil, nil, nil)
	return sums[max(0, len(sums)-len(p.Passes)):], err
}

func (y *toy) Correct(p *plan.Plan) ([]uint64, Change, error) {
	before := y.x
	sums, err := y.Play(p)
	return sums, Change{Bytes: 1, Moved: float64(y.x - before)}, err
}

// straight returns the state after each frame that the server ran, with no engine.
func straight(step rule, s *Session, seen uint64) (sums []uint64) {
	var x int64
	for frame := range s.Ticks {
		x = step(x, s.Applied.Frame(frame))
		sums = append(sums, uint64(x)&seen)
	}
	return sums
}

func reconciled(t failer, m Match, step rule, seen uint64) (*Session, Outcome, error) {
	s, y := Connect(m), newToy(t, step, m.Inputs, m.Window+2, true, seen)
	defer y.Close()
	o, err := s.Plan(Oracle{Server: straight(step, s, seen), Game: y})
	return s, o, err
}

func drawClientMatch(t *rapid.T) Match {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, choices[1]) }
	spec := fmt.Sprintf("rtt=%dms,jitter=%dms,disconnect=1s", rapid.IntRange(0, 400).Draw(t, "rtt"), rapid.IntRange(0, 80).Draw(t, "jitter")) +
		pick("", ",loss=5%", ",loss=30%,burst=6", ",loss=80%") + pick("", ",reorder=20%") + pick("", ",drift=8%", ",drift=-8%") +
		pick("", ",redundancy=0", ",redundancy=2") + pick("", ",send=fixed") + pick("", ",lead=1,buffer=1", ",lead=2,buffer=5", ",lead=12") +
		pick("", ",tick=17.5ms,wobble=1ms", ",tick=40ms", ",tick=12ms,wobble=20ms")
	m := clientMatch(t, spec, rapid.IntRange(1, 300).Draw(t, "ticks"))
	m.Seed, m.Window = rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{24, 40, 12, 7, 2, 1, 0}).Draw(t, "window")
	m.Inputs = plan.Seeded(m.Seed, m.Ticks, rapid.IntRange(1, 4).Draw(t, "players"), 3, 20)
	m.Saving = plan.Saving{
		Strategy: rapid.SampledFrom([]plan.Strategy{plan.SaveAll, plan.SaveConfirmed, plan.SaveSpeculative}).Draw(t, "save"),
		Midpoint: rapid.IntRange(-1, 30).Draw(t, "midpoint"), Last: rapid.IntRange(-1, 30).Draw(t, "last"),
	}
	return m
}

func TestAClientEndsOnTheStraightRunOfItsServersInputs(t *testing.T) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		t.Fatal("rapid has lost its flags")
	}
	var met result.Client
	for _, step := range []rule{hashing, walking} {
		rapid.Check(t, func(t *rapid.T) {
			m := drawClientMatch(t)
			s, o, err := reconciled(t, m, step, math.MaxUint64)
			if err != nil {
				t.Fatal(err)
			}
			l, err := plan.Parse(o.Plans.Bytes())
			if err != nil || o.Network.Disconnected != (l.Ticks < m.Ticks) {
				t.Fatalf("%v: %d of %d ticks, %+v", err, s.Ticks, m.Ticks, o.Network)
			}
			y, confirmed := newToy(t, step, m.Inputs, l.Window, rapid.Bool().Draw(t, "slots"), math.MaxUint64), 0
			defer y.Close()
			for c := l.Cursor(); c.Tick <= l.Ticks; {
				p := c.Next()
				if len(p.Passes) > m.Window+1 || p.ConfirmFrom != confirmed || p.Restore != plan.NoRestore && p.Restore < confirmed {
					t.Fatalf("with %d frames confirmed, tick %d is %+v", confirmed, c.Tick-1, p)
				}
				confirmed = p.ConfirmTo
				if _, err := y.Run(p); err != nil {
					t.Fatal(err)
				}
			}
			if want := straight(step, s, math.MaxUint64); confirmed != l.Ticks || l.Ticks > 0 && uint64(y.x) != want[l.Ticks-1] {
				t.Fatalf("it ends on %d, with %d of %d frames confirmed; the server's states are %v", y.x, confirmed, l.Ticks, want)
			}
			c, causes := o.Network.Client, o.Network.Causes
			if c.Corrections != causes.Misprediction || causes.Misprediction+causes.Exhaustion != rollbacksOf(l) {
				t.Fatalf("%d corrections and %+v for %d rollbacks", c.Corrections, causes, rollbacksOf(l))
			}
			for _, column := range o.Columns {
				if len(column.Values) != l.Ticks {
					t.Fatalf("%s has %d values for %d ticks", column.Name, len(column.Values), l.Ticks)
				}
			}
			met.Harmless, met.Underruns, met.Overruns, met.Resyncs = met.Harmless+c.Harmless, met.Underruns+c.Underruns, met.Overruns+c.Overruns, met.Resyncs+c.Resyncs
		})
	}
	if min(met.Harmless, met.Underruns, met.Overruns, met.Resyncs) == 0 {
		t.Errorf("the matches leave a case untried: %+v", met)
	}
}

// oneStep has the other player press a bit in frame 30 and hold it.
func oneStep(t *testing.T, spec string, bit byte) Match {
	m := clientMatch(t, "rtt=100ms,send=fixed,track=x"+spec, 100)
	m.Inputs = plan.NewInputs(m.Ticks, 2, 1)
	for frame := 30; frame < m.Ticks; frame++ {
		m.Inputs.Player(frame, 1)[0] = bit
	}
	return m
}

func TestAnInputThatChangesNothingIsNotCorrected(t *testing.T) {
	_, o, err := reconciled(t, oneStep(t, "", 2), walking, math.MaxUint64)
	if c := o.Network.Client; err != nil || c.Harmless == 0 || rollbacksOf(o.Plans) > 0 {
		t.Errorf("%v, %+v", err, c)
	}
	if _, c := withoutGame(t, oneStep(t, "", 2)); c.Corrections != 1 || c.Harmless > 0 || c.Tracked != nil || c.CorrectionBytes != nil {
		t.Errorf("by its inputs alone: %+v", c)
	}
}

func TestSmoothingTradesTheJumpForALingeringError(t *testing.T) {
	for spec, frames := range map[string]float64{"": 1, ",correction=smooth": 6, ",correction=smooth,smoothing=2": 2} {
		_, o, err := reconciled(t, oneStep(t, spec, 1), walking, math.MaxUint64)
		c := o.Network.Client
		// The other player has walked one step in each frame replayed: six of the
		// round trip, and three that the buffer held beyond the one being run.
		steps := float64(c.CorrectionFrames.Max)
		if err != nil || steps != 9 || c.SmoothedTicks != int(frames)-1 {
			t.Fatalf("%q: %v, %+v", spec, err, c)
		}
		if want := (result.Tracked{Field: "x", Corrections: 1, MeanError: steps, MaxError: steps, MaxJump: steps / frames, MaxOffset: steps / frames * (frames - 1)}); *c.Tracked != want {
			t.Errorf("%q: %+v, want %+v", spec, *c.Tracked, want)
		}
	}
}

func TestAChecksumThatMissesStateIsFoundOut(t *testing.T) {
	// The steps show only once they have carried into the seventh bit.
	if _, _, err := reconciled(t, oneStep(t, "", 1), walking, ^uint64(63)); !errors.Is(err, ErrDiverged) {
		t.Errorf("got %v", err)
	}
}

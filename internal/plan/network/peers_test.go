package network

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func peerMatch(t failer, spec string, ticks int) Match {
	t.Helper()
	s, err := Parse(spec)
	if err != nil {
		t.Fatalf("%s: %v", spec, err)
	}
	return Match{
		Spec: s, Seed: 1, Inputs: plan.Seeded(1, ticks, 2, game.PadSize, 60), Ticks: ticks, Rate: 60, Window: 7,
		Saving: plan.Saving{Strategy: plan.SaveAll, Midpoint: plan.DefaultMidpoint, Last: plan.DefaultLast},
	}
}

func depthsOf(l *plan.List) (depths []int) {
	for c := l.Cursor(); c.Tick < l.Ticks; {
		depths = append(depths, len(c.Next().Passes)-1)
	}
	return depths
}

func rollbacksOf(l *plan.List) int {
	return len(slices.DeleteFunc(depthsOf(l), func(depth int) bool { return depth == 0 }))
}

// hashOfInputs plays a game whose state is a hash of all its inputs. With slots,
// a load consumes the snapshot.
func hashOfInputs(t failer, l *plan.List, slots bool) uint64 {
	t.Helper()
	var hash uint64
	spec := game.Spec{Checksum: func() uint64 { return hash }, Step: func(f *game.Frame) {
		for player := range l.Players {
			for _, b := range f.Input(player) {
				hash = hash*1099511628211 + uint64(b) + 1
			}
		}
	}}
	if held := map[int]uint64{}; slots {
		spec.SaveSlot = func(slot int) { held[slot] = hash }
		spec.LoadSlot = func(slot int) error { hash, held[slot] = held[slot], 0; return nil }
	} else {
		spec.Save = func(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, hash) }
		spec.Load = func(src []byte) error { hash = binary.LittleEndian.Uint64(src); return nil }
	}
	g, err := game.New(spec)
	if err != nil {
		t.Fatalf("%v", err)
	}
	e, err := engine.New(g, engine.Options{Workers: 1, InputSize: l.InputSize, Window: l.Window})
	for c := l.Cursor(); err == nil && c.Tick <= l.Ticks; {
		_, err = e.Run(c.Next())
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	e.Close()
	return hash
}

func drawPeerMatch(t *rapid.T) Match {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, choices[0]) }
	spec := fmt.Sprintf("rtt=%dms,jitter=%dms,disconnect=1s", rapid.IntRange(0, 500).Draw(t, "rtt"), rapid.IntRange(0, 80).Draw(t, "jitter")) +
		pick("", ",loss=5%", ",loss=30%,burst=6", ",loss=80%") + pick("", ",reorder=20%") + pick("", ",drift=3%", ",drift=-3%") +
		pick("", ",redundancy=0", ",redundancy=2") + pick("", ",delay=0", ",delay=1", ",delay=9") + pick("", ",sync=off") +
		pick("", ",on=wrong", ",on=any", ",lockstep")
	m := peerMatch(t, spec, rapid.IntRange(1, 300).Draw(t, "ticks"))
	m.Seed, m.Window = rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 12).Draw(t, "window")
	m.Inputs = plan.Seeded(m.Seed, m.Ticks, rapid.IntRange(1, 4).Draw(t, "players"), 3, 20)
	m.Saving = plan.Saving{
		Strategy: rapid.SampledFrom([]plan.Strategy{plan.SaveAll, plan.SaveConfirmed, plan.SaveSpeculative}).Draw(t, "save"),
		Midpoint: rapid.IntRange(-1, 12).Draw(t, "midpoint"), Last: rapid.IntRange(-1, 12).Draw(t, "last"),
	}
	if cost := rapid.IntRange(0, 4).Draw(t, "ms a pass"); cost > 0 {
		m.Cost = func(_ int, p *plan.Plan) time.Duration { return time.Duration(cost*len(p.Passes)) * time.Millisecond }
	}
	return m
}

// checkStretches leaves out the rollbacks before and between some stretches.
func checkStretches(t *rapid.T, l *plan.List, slots bool) {
	ends := rapid.SliceOfN(rapid.IntRange(0, l.Ticks), 6, 6).Draw(t, "the ends of stretches")
	slices.Sort(ends)
	kept := []plan.Stretch{{From: ends[0], To: ends[1]}, {From: ends[2], To: ends[3]}, {From: ends[4], To: ends[5]}}
	short, err := plan.Parse(l.Only(kept...).Bytes())
	if err != nil || hashOfInputs(t, short, slots) != hashOfInputs(t, l, slots) {
		t.Fatalf("it ends on another state with only %v (%v)", kept, err)
	}
	for _, s := range kept {
		if got, want := depthsOf(short)[s.From:s.To], depthsOf(l)[s.From:s.To]; !slices.Equal(got, want) {
			t.Fatalf("the depths in %v are %v, want %v", s, got, want)
		}
	}
}

func TestPeersEndOnTheStraightRun(t *testing.T) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		t.Fatal("rapid has lost its flags")
	}
	rapid.Check(t, func(t *rapid.T) {
		m, slots := drawPeerMatch(t), rapid.Bool().Draw(t, "slots")
		for side, o := range Peers(m) {
			l, err := plan.Parse(o.Plans.Bytes())
			if err != nil {
				t.Fatalf("side %d: %v", side, err)
			}
			if o.Network.Disconnected != (l.Ticks < m.Ticks) {
				t.Fatalf("side %d played %d of %d ticks, and disconnected is %v", side, l.Ticks, m.Ticks, o.Network.Disconnected)
			}
			if hashOfInputs(t, l, slots) != hashOfInputs(t, plan.Straight(m.Inputs, l.Ticks), slots) {
				t.Fatalf("side %d does not end on the straight run's state", side)
			}
			first := rapid.IntRange(0, l.Ticks).Draw(t, "the end of a shortcut")
			short, err := plan.Parse(l.Shortcut(first).Bytes())
			if err != nil || hashOfInputs(t, short, slots) != hashOfInputs(t, l, slots) {
				t.Fatalf("side %d ends on another state after a shortcut to tick %d (%v)", side, first, err)
			}
			if want := append(make([]int, first), depthsOf(l)[first:]...); !slices.Equal(depthsOf(short), want) {
				t.Fatalf("side %d has the depths %v after a shortcut, want %v", side, depthsOf(short), want)
			}
			checkStretches(t, l, slots)
			if c := o.Network.Causes; c.Misprediction+c.Exhaustion+c.RemoteInput != rollbacksOf(l) || m.Saving.Strategy == plan.SaveAll && c.Exhaustion > 0 {
				t.Fatalf("side %d: %+v for %d rollbacks", side, c, rollbacksOf(l))
			}
			checkPlans(t, m, side, l)
		}
	})
}

// checkPlans holds a peer to its window, to its confirmations and to its own inputs.
func checkPlans(t *rapid.T, m Match, side int, l *plan.List) {
	confirmed, last := 0, map[int][]byte{}
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		p := c.Next()
		if len(p.Passes) > m.Window+1 || p.ConfirmFrom != confirmed || p.Restore != plan.NoRestore && p.Restore < confirmed {
			t.Fatalf("side %d, with %d frames confirmed: tick %d is %+v", side, confirmed, c.Tick-1, p)
		}
		for _, pass := range p.Passes {
			last[pass.Frame] = pass.Inputs
			got, want := pass.Inputs[:l.InputSize], m.Inputs.Frame(pass.Frame)[:l.InputSize]
			if side == 1 {
				got, want = pass.Inputs[l.InputSize:], m.Inputs.Frame(pass.Frame)[l.InputSize:]
			}
			if !bytes.Equal(got, want) {
				t.Fatalf("side %d predicted its own input for frame %d", side, pass.Frame)
			}
		}
		for ; confirmed < p.ConfirmTo; confirmed++ {
			if !bytes.Equal(last[confirmed], m.Inputs.Frame(confirmed)) {
				t.Fatalf("side %d confirmed frame %d on wrong inputs", side, confirmed)
			}
		}
	}
	if confirmed != l.Ticks {
		t.Fatalf("side %d confirmed %d of %d frames", side, confirmed, l.Ticks)
	}
}

func TestTheWindowCoversARoundTripOf333ms(t *testing.T) {
	for _, sync := range []string{",sync=on", ",sync=off"} {
		for rtt, pauses := range map[string]bool{"0": false, "300ms": false, "333ms": false, "400ms": true} {
			o := Peers(peerMatch(t, "rtt="+rtt+sync, 3600))[0]
			if o.Pauses > 0 != pauses || o.Network.Disconnected {
				t.Errorf("rtt=%s%s: %d net pauses in %d ticks", rtt, sync, o.Pauses, o.Plans.Ticks)
			}
		}
	}
}

func TestDepthIsLatencyLessDelay(t *testing.T) {
	for spec, want := range map[string]int{"rtt=100ms": 0, "rtt=200ms": 3, "rtt=200ms,delay=1": 5, "rtt=333ms,sync=off": 7} {
		if got := depthsOf(Peers(peerMatch(t, spec+",on=any", 100))[0].Plans)[20:]; slices.Min(got) != want || slices.Max(got) != want {
			t.Errorf("%s: depths %v, want %d", spec, got, want)
		}
	}
}

func TestOnlyAChangeOfInputIsMispredicted(t *testing.T) {
	m := peerMatch(t, "rtt=200ms", 600)
	changes := 0
	for frame := defaultDelay; frame < m.Ticks-3; frame++ { // the last three are left to the final plan
		if !bytes.Equal(m.Inputs.Player(frame, 1), m.Inputs.Player(frame-1, 1)) {
			changes++
		}
	}
	if got := Peers(m)[0].Network.Causes; changes == 0 || got != (result.RollbackCauses{Misprediction: changes}) {
		t.Errorf("%+v for %d changes of the remote input", got, changes)
	}
}

func TestTheSpiral(t *testing.T) {
	const pass = 2 * time.Millisecond
	for name, other := range map[string]func(frame int) time.Duration{
		"a peer that bogs once": func(frame int) time.Duration {
			if frame/10 == 10 {
				return 40 * time.Millisecond
			}
			return 0
		},
		"a peer that is always slow": func(int) time.Duration { return 17500 * time.Microsecond },
	} {
		play := func(sync string) (Outcome, []int) {
			m := peerMatch(t, "rtt=130ms,on=any,sync="+sync, 900)
			m.Cost = func(side int, p *plan.Plan) time.Duration {
				return max(time.Duration(len(p.Passes))*pass, time.Duration(side)*other(p.Passes[len(p.Passes)-1].Frame))
			}
			o := Peers(m)[0]
			return o, depthsOf(o.Plans)[300:890]
		}
		if _, depths := play("off"); slices.Min(depths) < 7 {
			t.Errorf("%s, without time sync: the other is not left at full depth: %v", name, depths)
		}
		o, depths := play("on")
		if slices.Max(depths) > 4 || o.Network.Stretched == 0 || o.Network.Stretch > int64(o.Network.Stretched)*int64(2*time.Millisecond) {
			t.Errorf("%s, with time sync: %+v and depths %v", name, o.Network, depths)
		}
	}
}

func TestTimeSyncSlowsOnlyTheLeader(t *testing.T) {
	frames := func(ns int64) float64 { return float64(ns) * 60 / 1e9 }
	both := Peers(peerMatch(t, "rtt=100ms,jitter=5ms,drift=0.5%", 7200))
	if lead := frames(both[0].Network.Advantage.Max); lead < 1.4 || lead > 2 || both[1].Network.Stretched > 0 || both[0].Pauses > 0 {
		t.Errorf("the leader got %.2f frames ahead: %+v; the other: %+v", lead, both[0].Network, both[1].Network)
	}
	if o := Peers(peerMatch(t, "rtt=100ms,jitter=20ms", 7200))[0]; o.Network.Stretched > 0 {
		t.Errorf("jitter alone stretched %d frames", o.Network.Stretched)
	}
}

func TestStretchingNearTheLimitSparesPauses(t *testing.T) {
	on, off := Peers(peerMatch(t, "rtt=345ms", 3600))[0], Peers(peerMatch(t, "rtt=345ms,sync=off", 3600))[0]
	if on.Pauses*10 > off.Pauses || off.Pauses == 0 {
		t.Errorf("%d pauses with time sync and %d without", on.Pauses, off.Pauses)
	}
}

func TestSaveStrategies(t *testing.T) {
	play := func(s plan.Strategy) (causes result.RollbackCauses, mostSaves int) {
		m := peerMatch(t, "rtt=200ms", 3600)
		m.Saving.Strategy = s
		o := Peers(m)[0]
		for c := o.Plans.Cursor(); c.Tick < m.Ticks; {
			mostSaves = max(mostSaves, len(slices.DeleteFunc(c.Next().Passes, func(p plan.Pass) bool { return !p.Save })))
		}
		return o.Network.Causes, mostSaves
	}
	all, allSaves := play(plan.SaveAll)
	confirmed, confirmedSaves := play(plan.SaveConfirmed)
	speculative, speculativeSaves := play(plan.SaveSpeculative)
	if allSaves != 4 || confirmedSaves != 1 || speculativeSaves != 3 {
		t.Errorf("the most saves in a tick are %d, %d and %d, want 4, 1 and 3", allSaves, confirmedSaves, speculativeSaves)
	}
	if confirmed.Misprediction != all.Misprediction || speculative.Misprediction != all.Misprediction || speculative.Exhaustion >= confirmed.Exhaustion {
		t.Errorf("all %+v, confirmed %+v, speculative %+v", all, confirmed, speculative)
	}
}

func TestLockstepWaitsAndNeverRollsBack(t *testing.T) {
	covered := Peers(peerMatch(t, "lockstep,rtt=200ms,jitter=20ms", 600))[0]
	short := Peers(peerMatch(t, "lockstep,rtt=200ms,delay=4", 600))[0]
	if covered.Pauses > 0 || covered.Network.Delay < 8 || short.Pauses == 0 || rollbacksOf(covered.Plans)+rollbacksOf(short.Plans) > 0 {
		t.Errorf("with a delay of %d: %d pauses; of 4: %d", covered.Network.Delay, covered.Pauses, short.Pauses)
	}
}

func TestLowQualityDisconnects(t *testing.T) {
	for spec, want := range map[string]bool{"loss=100%": true, "rtt=900ms": true, "rtt=500ms": false, "wifi,loss=20%": false} {
		if o := Peers(peerMatch(t, spec, 1800))[0]; o.Network.Disconnected != want {
			t.Errorf("%s: played %d ticks with %d pauses", spec, o.Plans.Ticks, o.Pauses)
		}
	}
}

func TestRedundancyHidesLoss(t *testing.T) {
	with, without := Peers(peerMatch(t, "rtt=200ms,loss=5%", 3600))[0], Peers(peerMatch(t, "rtt=200ms,loss=5%,redundancy=0", 3600))[0]
	if with.Pauses > 0 || without.Pauses == 0 || without.Network.Disconnected {
		t.Errorf("%d pauses with redundant inputs and %d without", with.Pauses, without.Pauses)
	}
}

func TestAMatchFollowsItsSeed(t *testing.T) {
	play := func(seed uint64) []byte {
		m := peerMatch(t, "wifi", 600)
		m.Seed = seed
		return Peers(m)[0].Plans.Bytes()
	}
	if first := play(1); !bytes.Equal(first, play(1)) || bytes.Equal(first, play(2)) {
		t.Error("the seed does not decide the plans")
	}
}

package engine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
)

func local(t *testing.T, spec game.Spec, window int) *Engine {
	t.Helper()
	g, err := game.New(spec)
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(g, Options{Workers: 1, InputSize: 1, Window: window})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func TestALeadInLeavesOnlyItsState(t *testing.T) {
	const leadIn, ticks = 7, 12
	inputs := plan.NewInputs(leadIn+ticks, 1, 1)
	plans := plan.Forced(inputs, ticks, 3)
	for name, open := range map[string]func(game.Spec, int) *Engine{
		"in this process": func(spec game.Spec, window int) *Engine { return local(t, spec, window) },
		"as a program":    func(spec game.Spec, window int) *Engine { e, _ := serve(t, spec, window, nil); return e },
	} {
		for _, slots := range []bool{false, true} {
			want := playAll(t, open(summing(slots), 2), plan.Straight(inputs, leadIn+ticks), false)[leadIn:]
			e := open(summing(slots), plans.Window)
			if _, err := e.Begin(plan.Start{LeadIn: plan.Straight(inputs, leadIn)}, nil); err != nil {
				t.Fatal(err)
			}
			if got := playAll(t, e, plans, true); !slices.Equal(got, want) {
				t.Errorf("%s, slots %v: got %x, want %x", name, slots, got, want)
			}
			plain := open(summing(slots), plans.Window)
			playAll(t, plain, plans, true)
			counted := func(e *Engine) string {
				observed, _ := e.Observations()
				return fmt.Sprint(observed, e.Effects())
			}
			if counted(e) != counted(plain) {
				t.Errorf("%s, slots %v: counted %s, want %s", name, slots, counted(e), counted(plain))
			}
		}
	}
}

func TestAZoneOfTheLeadInAloneIsNotRecorded(t *testing.T) {
	spec := summing(false)
	spec.Step = func(f *game.Frame) {
		f.Zone([]string{"menu", "both", "play", "both"}[f.Number()]).End()
	}
	inputs, e := plan.NewInputs(2, 1, 1), local(t, spec, 2)
	if _, err := e.Begin(plan.Start{LeadIn: plan.Straight(inputs, 2)}, nil); err != nil {
		t.Fatal(err)
	}
	var names, ran []string
	for c := plan.Straight(inputs, 2).Cursor(); c.Tick < 2; {
		tick, err := e.Run(c.Next())
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tick.NewZones...)
		ran = append(ran, names[tick.ZoneSpans[0].Task])
	}
	if want := []string{"play", "both"}; !slices.Equal(names, want) || !slices.Equal(ran, want) {
		t.Errorf("the ticks name %q and ran %q, want %q", names, ran, want)
	}
}

// inParts is a game that adds its frame numbers to each of its parts.
func inParts(names ...string) game.Spec {
	values := make([]uint64, len(names))
	spec := game.Spec{Step: func(f *game.Frame) {
		for i := range values {
			values[i] = values[i]*31 + uint64(f.Number()+i)
		}
	}}
	for i, name := range names {
		spec.Parts = append(spec.Parts, game.Part{
			Name: name,
			Save: func(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, values[i]+1) },
			Load: func(src []byte) error { values[i] = binary.LittleEndian.Uint64(src) - 1; return nil },
		})
	}
	return spec
}

func TestAStateIsWhatTheGamesSaveGives(t *testing.T) {
	const first, before, ticks = -5, 3, 10
	plans := plan.Forced(plan.NewInputs(ticks, 1, 1), ticks, 3)
	for name, spec := range map[string]func() game.Spec{
		"one piece": func() game.Spec { return summing(false) },
		"one part":  func() game.Spec { return inParts("a") },
		"two parts": func() game.Spec { return inParts("a", "b") },
	} {
		shipped, _ := game.New(spec())
		play := func(from, to int) []byte {
			for frame := from; frame < to; frame++ {
				shipped.Step((&game.Pass{Number: frame}).Frame())
			}
			return shipped.Save(nil)
		}
		state, want := play(first-before, first), play(first, first+ticks)
		replayed := spec()
		e := local(t, replayed, plans.Window)
		sizes, err := e.Begin(plan.Start{Frame: first, State: &plan.State{Bytes: state}}, nil)
		if err != nil || sizes.Loaded != sizes.Saved {
			t.Fatalf("%s: %+v, %v", name, sizes, err)
		}
		playAll(t, e, plans, true)
		if g, _ := game.New(replayed); !slices.Equal(g.Save(nil), want) {
			t.Errorf("%s: ends as %x, want %x", name, g.Save(nil), want)
		}
	}
}

func TestAStateThatDoesNotFitIsRefused(t *testing.T) {
	word := make([]byte, 8)
	for want, c := range map[string]struct {
		spec  game.Spec
		state *plan.State
	}{
		"it has 3 parts, and the game has 2": {inParts("a", "b"), plan.StateOf("", [][]byte{word, word, word})},
		"it has 2 parts, and the game has 1": {summing(false), plan.StateOf("", [][]byte{word, word})},
		"do not divide":                      {inParts("a", "b"), &plan.State{Bytes: word}},
		"takes no bytes":                     {summing(true), &plan.State{Bytes: word}},
		"index out of range":                 {summing(false), &plan.State{Bytes: word[:3]}},
	} {
		if _, err := local(t, c.spec, 2).Begin(plan.Start{State: c.state}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAGameOfSlotsStartsThroughItsLoadOfBytes(t *testing.T) {
	var live uint64
	spec := game.Spec{
		Step: func(*game.Frame) {}, SaveSlot: func(int) {}, LoadSlot: func(int) error { return nil }, Checksum: func() uint64 { return live },
		Save: func(dst []byte) []byte { return append(dst, byte(live)) }, Load: func(src []byte) error { live = uint64(src[0]); return nil },
	}
	if _, err := local(t, spec, 2).Begin(plan.Start{State: &plan.State{Bytes: []byte{9}}}, nil); err != nil || live != 9 {
		t.Errorf("the state is %d (%v), want 9", live, err)
	}
	spec.Save = func(dst []byte) []byte { return dst }
	if _, err := local(t, spec, 2).Begin(plan.Start{State: &plan.State{Bytes: []byte{9}}}, nil); err == nil {
		t.Error("a stub was taken for a save of bytes")
	}
}

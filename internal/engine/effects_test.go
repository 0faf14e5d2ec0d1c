package engine

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/playback"
	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/result"
)

// noisy is a game whose effects hang on both players' inputs. Its state is the
// last two frames' buttons and the sum of the sticks.
func noisy(start func(*game.Frame, game.Effect)) game.Spec {
	var state [5]byte
	buttons := func(age, player int) byte { return state[2*age+player] }
	react := func(f *game.Frame, player, _ int) {
		at, id := [3]float32{float32(state[4])}, uint64(player)
		switch now, before := buttons(0, player), buttons(1, player); {
		case now != 0 && before == 0:
			start(f, game.Effect{Name: "press", ID: id, Frames: 1 + int(now%7), At: at})
			start(f, game.Effect{Name: "hum", ID: id, At: at})
			start(f, game.Effect{Name: "shared", Frames: 9}) // both players' key
		case now == 0 && before != 0:
			f.StopEffect("hum", id)
			start(f, game.Effect{Name: "knock-out", ID: id, Frames: 30, At: at, ConfirmedOnly: true})
		case now != 0 && state[4]%3 == 0:
			start(f, game.Effect{Name: "rattle", ID: id, Frames: 4, At: at})
		case now == 0 && state[4]%16 == 0:
			f.StopEffect("hum", 1-id)
		}
	}
	return game.Spec{
		Save: func(dst []byte) []byte { return append(dst, state[:]...) },
		Load: func(src []byte) error { copy(state[:], src); return nil },
		Tasks: []game.Task{
			{Name: "input", Run: func(f *game.Frame) {
				for player := range 2 {
					pad := f.Pad(player)
					state[2+player], state[player] = state[player], byte(pad.Buttons)|byte(pad.Buttons>>8)
					state[4] += byte(pad.StickX)
				}
			}},
			{Name: "react", After: []string{"input"}, Split: &game.Split{Len: func() int { return 2 }, Run: react, Chunks: 2}},
		},
	}
}

// cue is an effect of a frame.
type cue struct {
	name  string
	id    uint64
	frame int
}

// heardVoice is a voice as the output sees it.
type heardVoice struct {
	game.Effect
	silent, cancelled, confirmed bool
}

// listener is an output that refuses what no mixer could do.
type listener struct {
	t      *rapid.T
	voices []*heardVoice
	heard  map[cue]*heardVoice
	log    []string
	// now is the frame being shown, and final the first that is not confirmed.
	now, final int
	waits      bool // for confirmation, whatever the effect
}

func (l *listener) voice(what string, v playback.Voice, silent bool) *heardVoice {
	l.log = append(l.log, fmt.Sprint(l.now, what, v))
	voice := l.voices[v-1]
	if voice.silent != silent || what != "stop" && (l.waits || voice.ConfirmedOnly) {
		l.t.Fatalf("%s of %+v", what, voice)
	}
	return voice
}

func (l *listener) Start(v playback.Voice, e game.Effect, late int) {
	l.voices, l.log = append(l.voices, &heardVoice{Effect: e}), append(l.log, fmt.Sprint(l.now, e, late))
	if int(v) != len(l.voices) || late < 0 || (l.waits || e.ConfirmedOnly) && l.now-late >= l.final {
		l.t.Fatalf("voice %d, %+v, starts %d late in frame %d, with %d confirmed", v, e, late, l.now, l.final)
	}
}

func (l *listener) Stop(v playback.Voice) { l.voice("stop", v, false).silent = true }

func (l *listener) Cancel(v playback.Voice) {
	voice := l.voice("cancel", v, false)
	voice.silent, voice.cancelled = true, true
	if voice.confirmed {
		l.t.Fatalf("the confirmed %+v is cancelled", voice)
	}
}

func (l *listener) Resume(v playback.Voice, _ int) {
	voice := l.voice("resume", v, true)
	voice.silent, voice.cancelled = false, false
}

func (l *listener) Move(v playback.Voice, at [3]float32) {
	l.voice("move", v, l.voices[v-1].silent).At = at
}

func (l *listener) Confirm(v playback.Voice, frame int) {
	voice := l.voices[v-1]
	c := cue{voice.Name, voice.ID, frame}
	if voice.confirmed || l.heard[c] != nil || frame >= l.final {
		l.t.Fatalf("%+v is confirmed twice, or early", c)
	}
	voice.confirmed, l.heard[c] = true, voice
}

// The ways to get through a tick, none of which may change what is heard.
var manners = map[string]func(reporter, *Engine, *plan.Plan){
	"run": func(t reporter, e *Engine, p *plan.Plan) {
		_, err := e.Run(p)
		must(t, err)
	},
	"trace": func(t reporter, e *Engine, p *plan.Plan) {
		_, _, err := e.Trace(p, nil, nil, nil)
		must(t, err)
	},
	"loop": func(t reporter, e *Engine, p *plan.Plan) {
		must(t, e.PrepareRewind(p))
		for loop := range 3 {
			if loop > 0 {
				must(t, e.Rewind(p))
			}
			_, err := e.Run(p)
			must(t, err)
		}
	},
}

// listen plays a list, and then lets time pass for late voices to end.
func listen(t *rapid.T, l *plan.List, policy result.EffectPolicy, workers int, manner string) (*listener, *result.Effects) {
	g, err := game.New(noisy((*game.Frame).StartEffect))
	must(t, err)
	out := &listener{t: t, heard: map[cue]*heardVoice{}, waits: policy == result.EffectsConfirmed}
	e, err := New(g, Options{Workers: workers, InputSize: l.InputSize, Window: l.Window, Effects: policy, Output: out})
	must(t, err)
	defer e.Close()
	for c := l.Cursor(); c.Tick <= l.Ticks; out.now++ {
		p := c.Next()
		out.final = p.ConfirmTo
		manners[manner](t, e, p)
	}
	for ; out.now < 2*l.Ticks; out.now++ {
		manners["run"](t, e, &plan.Plan{Restore: plan.NoRestore, ConfirmFrom: l.Ticks, ConfirmTo: l.Ticks})
	}
	return out, e.Effects()
}

// straightCues is the oracle: the game stepped by hand, with no reconciler. It also
// gives the starts of the hums that are left playing.
func straightCues(t reporter, in plan.Inputs, frames int) (cues map[cue]game.Effect, humming map[uint64]cue) {
	cues, humming = map[cue]game.Effect{}, map[uint64]cue{}
	g, err := game.New(noisy(func(f *game.Frame, e game.Effect) {
		c := cue{e.Name, e.ID, f.Number()}
		cues[c] = e
		if e.Name == "hum" {
			humming[e.ID] = c
		}
	}))
	must(t, err)
	for frame := range frames {
		g.Step((&game.Pass{Number: frame, Inputs: in.Frame(frame), InputSize: in.Size, StopEffect: func(_ string, id uint64) {
			if humming[id].frame < frame {
				delete(humming, id)
			}
		}}).Frame())
	}
	return cues, humming
}

func drawMatch(t *rapid.T) network.Match {
	const ticks = 90
	spec, err := network.Parse(fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,reorder=%d%%,delay=%d,on=%s",
		rapid.IntRange(0, 400).Draw(t, "rtt"), rapid.IntRange(0, 50).Draw(t, "jitter"), rapid.IntRange(0, 20).Draw(t, "loss"),
		rapid.IntRange(0, 10).Draw(t, "reorder"), rapid.IntRange(0, 3).Draw(t, "delay"), rapid.SampledFrom([]string{"wrong", "any"}).Draw(t, "on")))
	must(t, err)
	seed := rapid.Uint64().Draw(t, "seed")
	strategy := rapid.SampledFrom([]plan.Strategy{plan.SaveAll, plan.SaveConfirmed, plan.SaveSpeculative}).Draw(t, "save")
	return network.Match{
		Spec: spec, Seed: seed, Inputs: plan.Seeded(seed, ticks, 2, game.PadSize, 30), Ticks: ticks, Rate: 60,
		Window: rapid.IntRange(1, 12).Draw(t, "window"), Saving: plan.Saving{Strategy: strategy, Midpoint: plan.DefaultMidpoint, Last: plan.DefaultLast},
	}
}

var policies = []result.EffectPolicy{result.EffectsReconcile, result.EffectsConfirmed}

func TestEveryConfirmedEffectIsHeardExactlyOnce(t *testing.T) {
	var seen result.EffectCounts
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatch(t)
		peers := network.Peers(m)
		guesses := plan.Seeded(m.Seed+1, m.Ticks, 2, game.PadSize, 30)
		served := network.Connect(m)
		client, err := served.Plan(network.Oracle{})
		must(t, err)
		for i, l := range []*plan.List{client.Plans, peers[0].Plans, peers[1].Plans, plan.Mispredicted(m.Inputs, guesses, m.Ticks, m.Window)} {
			truth := m.Inputs
			if i == 0 {
				truth = served.Applied
			}
			for _, policy := range policies {
				out, counts := listen(t, l, policy, 1, "run")
				n := cmp.Or(counts, new(result.Effects)).EffectCounts
				checkHeard(t, out, n, truth, l.Ticks)
				seen.Cancelled, seen.Phantoms, seen.StartedLate = seen.Cancelled|n.Cancelled, seen.Phantoms|n.Phantoms, seen.StartedLate|n.StartedLate
				seen.DoublesAvoided, seen.Resumed, seen.Moved = seen.DoublesAvoided|n.DoublesAvoided, seen.Resumed|n.Resumed, seen.Moved|n.Moved
			}
		}
	})
	if min(seen.Cancelled, seen.Phantoms, seen.StartedLate, seen.DoublesAvoided, seen.Resumed, seen.Moved) == 0 {
		t.Errorf("some case never came up: %+v", seen)
	}
}

func checkHeard(t *rapid.T, out *listener, n result.EffectCounts, in plan.Inputs, frames int) {
	cues, humming := straightCues(t, in, frames)
	if !maps.EqualFunc(out.heard, cues, func(*heardVoice, game.Effect) bool { return true }) {
		t.Fatalf("heard %v\nwant %v", out.heard, cues)
	}
	if n.Heard != len(cues) || n.Heard+n.Cancelled+n.Phantoms != len(out.voices) || out.waits && n.Heard != len(out.voices) {
		t.Fatalf("counted %+v for %d effects and %d voices", n, len(cues), len(out.voices))
	}
	for id, c := range humming {
		if v := out.heard[c]; v.silent || v.At != cues[c].At {
			t.Fatalf("hum %d is %+v, want it playing at %v", id, v, cues[c].At)
		}
	}
	for _, v := range out.voices {
		if v.Frames == 0 && !v.silent && v != out.heard[humming[v.ID]] {
			t.Fatalf("%+v plays for ever", v)
		}
	}
}

func TestWorkersLoopsAndTracesChangeNoEffect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, policy := network.Peers(drawMatch(t))[0].Plans, rapid.SampledFrom(policies).Draw(t, "policy")
		want, wantCounts := listen(t, l, policy, 1, "run")
		got, counts := listen(t, l, policy, rapid.IntRange(1, 2).Draw(t, "workers"), rapid.SampledFrom([]string{"run", "trace", "loop"}).Draw(t, "manner"))
		if !reflect.DeepEqual(got.log, want.log) || !reflect.DeepEqual(counts, wantCounts) {
			t.Fatalf("got  %v %+v\nwant %v %+v", got.log, counts, want.log, wantCounts)
		}
	})
}

func TestEffectsOfEachKindOfTask(t *testing.T) {
	task := func(name string, when game.When) game.Task {
		return game.Task{Name: name, When: when, Run: func(f *game.Frame) {
			if f.Number() == 5 {
				f.StartEffect(game.Effect{Name: name, Frames: 20})
			}
		}}
	}
	l := forced(20, 3)
	e := start(t, stateless(task("confirm", game.OnConfirm), task("every", game.EveryPass), task("render", game.RenderOnly)), l, 2)
	if e.Effects() != nil {
		t.Error("there are effects before the first")
	}
	for c := l.Cursor(); c.Tick <= l.Ticks; {
		manners["run"](t, e, c.Next())
	}
	want := []result.NamedEffects{
		{Name: "confirm", EffectCounts: result.EffectCounts{Heard: 1, ConfirmedOnly: 1, MeanDelay: 3, MaxDelay: 3}},
		{Name: "every", EffectCounts: result.EffectCounts{Heard: 1, DoublesAvoided: 3}},
		{Name: "render", EffectCounts: result.EffectCounts{Heard: 1}},
	}
	if got := e.Effects().ByName; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEffectsAllocateNothing(t *testing.T) {
	const ticks = 500
	l := plan.Mispredicted(inputs(ticks), plan.Seeded(2, ticks, 2, game.PadSize, 12), ticks, 7)
	var e *Engine
	allocs := fixture.OwnAllocations(func() float64 {
		e = start(t, noisy((*game.Frame).StartEffect), l, 1)
		c := l.Cursor()
		// One run of many ticks, as AllocsPerRun rounds its mean down. It warms up with another.
		return testing.AllocsPerRun(1, func() {
			for range ticks / 2 {
				if _, err := e.Run(c.Next()); err != nil {
					t.Fatal(err)
				}
			}
		})
	})
	if allocs > 0 || e.Effects().Heard < ticks/2 {
		t.Errorf("%v allocations for %d effects", allocs, e.Effects().Heard)
	}
}

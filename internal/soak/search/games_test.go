package search

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/explore"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/plan"
)

const (
	usualCost  = 50_000
	tickBudget = 16_600_000
)

// toy is a state that leads nowhere but for Stage and Count.
type toy struct {
	Clock, Dice  uint32
	Stage, Count int32
	Held         uint32
	Clouds       [8]uint32
}

// rules plays a frame, given the buttons that have just gone down, and returns its cost beyond the usual.
type rules func(s *toy, pressed game.Buttons) float32

var combo = []game.Buttons{game.X, game.A, game.Z, game.Up, game.B, game.L}

func comboRules(s *toy, pressed game.Buttons) float32 {
	switch {
	case pressed == 0:
	case pressed != combo[s.Stage]:
		s.Stage = 0
	default:
		if s.Stage++; int(s.Stage) == len(combo) {
			s.Stage = 0
			return 2 * tickBudget
		}
	}
	return 0
}

// pileRules breaks the budget after 150 presses of A with none of B.
func pileRules(s *toy, pressed game.Buttons) float32 {
	if pressed&game.B != 0 {
		s.Count = 0
	} else if pressed&game.A != 0 {
		s.Count++
	}
	return float32(s.Count*s.Count) * tickBudget / 8 / 150 / 150
}

func flatRules(*toy, game.Buttons) float32 { return 0 }

// The ways in which a toy saves itself.
var savings = map[string]func(*toy, *game.Spec){
	"bytes": func(s *toy, spec *game.Spec) {
		spec.Save = func(dst []byte) []byte { dst, _ = binary.Append(dst, binary.LittleEndian, s); return dst }
		spec.Load = func(src []byte) error { _, err := binary.Decode(src, binary.LittleEndian, s); return err }
	},
	"json": func(s *toy, spec *game.Spec) {
		spec.Save = func(dst []byte) []byte { text, _ := json.Marshal(s); return append(dst, text...) }
		spec.Load = func(src []byte) error { return json.Unmarshal(src, s) }
	},
	"slots with an observation": func(s *toy, spec *game.Spec) {
		slots, step := map[int]toy{}, spec.Step
		spec.SaveSlot = func(slot int) { slots[slot] = *s }
		spec.LoadSlot = func(slot int) error { *s = slots[slot]; delete(slots, slot); return nil }
		spec.Checksum = func() uint64 { return uint64(s.Stage)<<32 | uint64(s.Dice) }
		spec.Step = func(f *game.Frame) { step(f); f.Observe("stage", float64(s.Stage)) }
	},
}

// bench runs toys in this process, with scripted costs in place of the clock's.
type bench struct {
	t      *testing.T
	rules  rules
	saving string
	noise  *rand.Rand // delays one pass in a hundred, if set
	leak   int64      // bytes a batch
	starts int
	now    time.Duration
}

type toyPlayer struct {
	*bench
	*explore.Explorer
	engine   *engine.Engine
	costs    []float32 // of the batch's passes
	resident int64
}

func (b *bench) start(context.Context) (Player, error) {
	p, s := &toyPlayer{bench: b}, new(toy)
	spec := game.Spec{Step: func(f *game.Frame) {
		held := uint32(f.Pad(0).Buttons)
		pressed := game.Buttons(held &^ s.Held)
		s.Clock, s.Dice, s.Held = s.Clock+1, s.Dice*1664525+1013904223+uint32(pressed), held
		s.Clouds[s.Dice>>29] += 3
		p.costs = append(p.costs, usualCost+b.rules(s, pressed))
	}}
	savings[b.saving](s, &spec)
	g, err := game.New(spec)
	if err == nil {
		p.engine, err = engine.New(g, engine.Options{Workers: 1, InputSize: game.PadSize, Window: 2})
	}
	if err == nil {
		p.Explorer, err = explore.New(p.engine, new(flight.Position), game.PadSize)
	}
	b.starts++
	return p, err
}

func (p *toyPlayer) Close() { p.engine.Close() }

func (p *toyPlayer) Explore(_ context.Context, batch *explore.Batch) (*explore.Report, error) {
	p.costs = p.costs[:0]
	r, err := p.Explorer.Explore(batch)
	if err != nil {
		return nil, err
	}
	costs := p.costs
	for i, played := range r.Groups {
		for n := range played.Trials {
			for _, leg := range batch.Groups[i].Legs {
				if n == 0 || !p.engine.HasBytes() {
					costs = costs[len(leg.Inputs)/game.PadSize:]
				}
			}
			trial := &played.Trials[n]
			p.script(trial, costs, r.Measures)
			costs = costs[len(trial.Passes):]
		}
	}
	p.resident += p.leak
	r.Stepping, r.Looking, r.Resident = int64(r.Frames)*usualCost, int64(r.Looks)*usualCost/10, p.resident
	p.now += time.Duration(r.Stepping)
	return r, nil
}

func (p *toyPlayer) script(t *explore.Trial, costs []float32, measures []string) {
	const saveCost = 100
	clear(t.Restore)
	from := 0
	for _, look := range t.Looks {
		peak, least := float32(0), float32(1e12)
		for i := from; i < look.Frames; i++ {
			cost := costs[i]
			if p.noise != nil && p.noise.IntN(100) == 0 {
				cost += p.noise.Float32() * 2 * tickBudget
			}
			t.Passes[i] = explore.Pass{Play: cost, Save: min(t.Passes[i].Save, 1) * saveCost}
			peak, least = max(peak, cost), min(least, cost)
		}
		for i, name := range measures {
			if look.Peak[i], look.Least[i] = saveCost, saveCost; name == explore.PassName || name == "task.step" {
				look.Peak[i], look.Least[i] = peak, least
			}
		}
		from = look.Frames
	}
}

func (b *bench) search(seed uint64, change func(*Options)) *Search {
	random := rand.New(rand.NewPCG(seed, 0))
	o := Options{
		Start: b.start, Searchers: 1, Memory: 4 << 30, Time: time.Minute, Now: func() time.Duration { return b.now }, Seed: [2]uint64{seed, 1},
		Shape: plan.Inputs{Players: 1, Size: game.PadSize}, Rate: 60, Longest: 6000, Depth: 7, Budget: tickBudget, Period: tickBudget,
		Random: func(frames int) plan.Inputs { return plan.Seeded(random.Uint64(), frames, 1, game.PadSize, 60) },
	}
	if change != nil {
		change(&o)
	}
	s := New(o)
	b.t.Cleanup(s.Close)
	return s
}

// run searches until there is a suspect, which it returns, or for so many frames.
func (b *bench) run(s *Search, frames int) *Suspect {
	b.t.Helper()
	if err := s.Run(b.t.Context(), func() bool { return s.HasSuspect(false) || s.progress.Frames >= frames }); err != nil {
		b.t.Fatal(err)
	}
	return s.NextSuspect(false, true)
}

// costliest plays a match by the rules alone, and returns its costliest frame's cost.
func costliest(r rules, in plan.Inputs) (most float32) {
	var (
		s    toy
		held game.Buttons
	)
	for frame := range in.Frames() {
		now := game.Buttons(binary.LittleEndian.Uint16(in.Frame(frame)))
		most, held = max(most, r(&s, now&^held)), now
	}
	return most
}

package soak

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

func TestShrinkingLeavesOnlyWhatTheFaultNeeds(t *testing.T) {
	m := match{frames: 500, inputs: plan.Seeded(1, 500, 2, 8, 60)}
	m.inputs.Player(100, 0)[7], m.inputs.Player(400, 1)[7] = 1, 2
	k := shrinker{fails: func(_ context.Context, m match) (int, bool) {
		armed := false
		for frame := range m.frames {
			if armed && m.inputs.Player(frame, 1)[7] == 2 {
				return frame + 1, true
			}
			armed = armed || m.inputs.Player(frame, 0)[7] == 1
		}
		return 0, false
	}}
	before := m.bytes()
	if got := size(k.shrink(t.Context(), m, 401)); got != (result.MatchSize{Frames: 2, Inputs: 2}) {
		t.Errorf("got %+v", got)
	}
	if !bytes.Equal(before, m.bytes()) {
		t.Error("the original was changed")
	}
}

var lockCode = []game.Buttons{game.Y, game.Left, game.A, game.R, game.B}

const lockGap = 10

func buttonsOf(input []byte) game.Buttons { return game.Buttons(binary.LittleEndian.Uint16(input)) }

// opensLock is a fault that needs the code, with no other press between, and none too hasty.
func opensLock(_ context.Context, m match) (needed int, opened bool) {
	var held game.Buttons
	stage, last := 0, -lockGap
	for frame := range m.frames {
		now := buttonsOf(m.inputs.Player(frame, 0))
		pressed := now &^ held
		if held = now; pressed == 0 {
			continue
		} else if frame-last < lockGap {
			return 0, false
		}
		if last, stage = frame, stage+1; pressed != lockCode[stage-1] {
			stage = 0
		} else if stage == len(lockCode) {
			return frame + 1, true
		}
	}
	return 0, false
}

// fumbledCode is wrong presses and then the code. The holds overlap, so that most cuts make a press of one.
func fumbledCode(seed uint64) match {
	random := rand.New(rand.NewPCG(seed, 0))
	var presses []game.Buttons
	for range 5 + random.IntN(25) {
		presses = append(presses, []game.Buttons{game.X, game.L, game.Z, game.Up}[len(presses)%4])
	}
	m, frame := match{frames: 1000, inputs: plan.NewInputs(1000, 1, game.PadSize)}, 0
	for _, button := range append(presses, lockCode...) {
		frame += lockGap + random.IntN(2)*random.IntN(15)
		for at := range 1 + random.IntN(3*lockGap) {
			input := m.inputs.Player(frame+at, 0)
			pad := game.Pad{Buttons: buttonsOf(input) | button}.Bytes()
			copy(input, pad[:])
		}
	}
	return m
}

func TestShrinkingEndsAtTheLeastMatchAndGetsNearItSoon(t *testing.T) {
	least := result.MatchSize{Frames: (len(lockCode)-1)*lockGap + 1, Inputs: len(lockCode)}
	for seed := range uint64(200) {
		// A try that fails costs the spike's own time, and a hunt has time for few.
		failures, whenNear := 0, 0
		k := shrinker{fails: func(ctx context.Context, m match) (int, bool) {
			needed, failed := opensLock(ctx, m)
			if failed {
				if failures++; whenNear == 0 && m.frames <= 2*least.Frames {
					whenNear = failures
				}
			}
			return needed, failed
		}}
		m := fumbledCode(seed)
		needed, _ := opensLock(t.Context(), m)
		if got := size(k.shrink(t.Context(), m, needed)); got != least {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, least)
		}
		if whenNear > 10 || failures > 50 {
			t.Errorf("seed %d: it took %d failing tries to get near, and %d in all", seed, whenNear, failures)
		}
	}
}

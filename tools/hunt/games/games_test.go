package games

import (
	"bytes"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
)

const (
	mostFrames = 3000
	beatFrames = 10 // so six presses a second, and as many moves of a stick
	tapFrames  = 4
	testSeeds  = 10
)

// match plays a game at a person's pace, and saves every frame as rbbench does.
type match struct {
	t        *testing.T
	workload game.Workload
	game     game.Game
	driven   game.Game // the game through its tasks and parts, if it has any
	load     *load
	frame    int
	snapshot []byte
}

func newMatch(t *testing.T, w game.Workload, seed uint64) *match {
	g, err := w.New(game.Setup{Seed: seed, Players: w.Players})
	if err != nil {
		t.Fatal(err)
	}
	driven, err := game.New(game.SpecOf(g))
	if err != nil {
		t.Fatal(err)
	}
	m := &match{t: t, workload: w, game: g, driven: driven, load: g.(interface{ work() *load }).work()}
	m.load.dry = true
	return m
}

// beat holds each player's input for a beat, but lets go of its buttons early.
func (m *match) beat(inputs ...[]byte) {
	if m.frame >= mostFrames {
		m.t.Fatalf("still playing after %d frames", m.frame)
	}
	size, buttonBytes := m.workload.InputSize, 1
	if m.workload.Controls == nil {
		buttonBytes = 2
	}
	pass := game.Pass{InputSize: size, Inputs: make([]byte, size*m.workload.Players)}
	for i := range beatFrames {
		for player, input := range inputs {
			copy(pass.Inputs[player*size:], input)
			if i >= tapFrames {
				clear(pass.Inputs[player*size:][:buttonBytes])
			}
		}
		pass.Number = m.frame
		m.driven.Step(pass.Frame())
		m.snapshot = m.driven.Save(m.snapshot[:0])
		m.frame++
	}
}

func TestASolutionReachesTheSpikeAndIdlingDoesNot(t *testing.T) {
	for _, entry := range slices.Concat(Suite, Fresh) {
		t.Run(entry.Name, func(t *testing.T) {
			for seed := uint64(1); seed <= testSeeds; seed++ {
				m := newMatch(t, entry.Workload, seed)
				solutions[entry.Name](m)
				if m.load.spikes == 0 {
					t.Errorf("seed %d: the solution did not reach %s in %d frames", seed, entry.Planted, m.frame)
				}
				t.Logf("seed %d: %d frames, %d of them slow, %d bytes of state", seed, m.frame, m.load.spikes, len(m.snapshot))
			}
			idle := newMatch(t, entry.Workload, 1)
			for idle.frame < mostFrames {
				idle.beat()
			}
			if idle.load.spikes > 0 {
				t.Errorf("an idle match reached %s", entry.Planted)
			}
		})
	}
}

func TestInputsReachTheFlatGame(t *testing.T) {
	idle, played := newMatch(t, Flat, 1), newMatch(t, Flat, 1)
	idle.beat()
	played.beat(padInput(game.Pad{StickX: 127}))
	if bytes.Equal(idle.snapshot, played.snapshot) {
		t.Error("moving the stick left the state as it was")
	}
}

// Package fighter is the default workload: a one-on-one fighting game in
// fixed-point maths, written as a graph of tasks over state in parts.
//
// Start with state.go, which says what is saved, and graph.go and
// cosmetic_graph.go, which say what runs when.
// techniques.go lists the switches. Every other file holds one
// subsystem or one technique.
package fighter

import (
	"fmt"

	"github.com/rbbench/rbbench/game"
)

const players = 2

// Workload returns the game.
func Workload() game.Workload {
	return game.Workload{
		Name:        "fighter",
		Description: "1v1 fighting game: a task graph, a super move that breaks the budget, and a switch for each rollback technique",
		Players:     players,
		InputSize:   game.PadSize,
		Resolve:     presetChoices,
		Params: append(techniqueParams(), []game.Param{
			{Name: "supers", Description: "whether a full meter buys the arrow storm", Default: "on", Choices: []string{"on", "off"}},
			{Name: "arrows", Description: "arrows that a super spawns in one frame", Default: "1280", Min: 1, Max: 8192},
			{Name: "rubble", Description: "loose stones on the stage", Default: "768", Min: 0, Max: 4096},
			{Name: "chimes", Description: "chimes that hang over the stage", Default: "256", Min: 1, Max: 4096},
			{Name: "crowd", Description: "animated spectators", Default: "224", Min: 0, Max: 4096},
			{Name: "petals", Description: "particles on the wind", Default: "6144", Min: 0, Max: 1 << 20},
			{Name: "grass", Description: "blades of grass", Default: "4096", Min: 0, Max: 1 << 20},
			{Name: "eddies", Description: "layers of turbulence in the wind", Default: "1", Min: 0, Max: 4},
			{Name: "pond", Description: "rows of 256 cells in the pond", Default: "80", Min: 3, Max: 4096},
		}...),
		New: func(setup game.Setup) (game.Game, error) {
			if setup.Players != players {
				return nil, fmt.Errorf("fighter has %d players: want %d", setup.Players, players)
			}
			return game.New(newWorld(configOf(setup)).spec())
		},
	}
}

// config is the parameters, read once.
type config struct {
	techniques
	seed   uint32
	supers bool

	arrows, rubble, chimes, crowd, petals, grass, eddies, pond int
}

func configOf(s game.Setup) config {
	return config{
		techniques: techniquesOf(s),
		chimes:     s.Int("chimes"),
		seed:       hash(uint32(s.Seed), uint32(s.Seed>>32)),
		supers:     s.Get("supers") != "off",
		arrows:     s.Int("arrows"),
		rubble:     s.Int("rubble"),
		crowd:      s.Int("crowd"),
		petals:     s.Int("petals"),
		grass:      s.Int("grass"),
		eddies:     s.Int("eddies"),
		pond:       s.Int("pond"),
	}
}

func (w *world) spec() game.Spec {
	return game.Spec{Tasks: w.tasks(), Parts: w.parts(), FixUp: w.fixUp, Checksum: w.checksum, Dump: w.dump}
}

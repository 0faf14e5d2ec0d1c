// Package arena is an authoritative shooter server at 30 Hz. It never rolls the
// world back. It rewinds what can be hit to the moment that a shooter saw, and
// judges the shot there.
//
// Start with graph.go, which says what runs when. Each technique has a file:
// history.go, tracked.go, proxies.go, interpolate.go, existence.go, offsets.go,
// requests.go and batch.go. The other files are the game that they serve.
package arena

import (
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/game"
)

const (
	rate           = 30
	timeStep       = 1.0 / rate
	defaultPlayers = 32
	maxHistory     = 64 // frames
)

// Workload returns the game.
func Workload() game.Workload {
	return game.Workload{
		Name:         "arena",
		Description:  "30 Hz shooter server that rewinds its targets to what each client saw",
		Players:      defaultPlayers,
		PlayersParam: "players",
		InputSize:    game.PadSize,
		Rate:         rate,
		NoRollback:   true,
		Resolve:      presetChoices,
		Params: []game.Param{
			{Name: "preset", Description: "every technique off, or on", Default: "shipped", Choices: []string{"naive", "shipped"}},
			{Name: "rewind", Description: "rewind for each hit request, or sort them and rewind once for each moment", Default: "preset", Choices: []string{"preset", "each", "batched"}},
			{Name: "targets", Description: "record and rewind whole actors, or light collision proxies", Default: "preset", Choices: []string{"preset", "actors", "proxies"}},
			{Name: "players", Description: "clients on the server", Default: strconv.Itoa(defaultPlayers), Min: 2, Max: 64},
			{Name: "latency", Description: "longest round trip in ms; each client has from a quarter of it to all", Default: "200", Min: 0, Max: 1000},
			{Name: "jitter", Description: "most that a packet comes late, in ms", Default: "20", Min: 0, Max: 500},
			{Name: "history", Description: "frames kept; an older request is judged at the oldest", Default: "16", Min: 1, Max: maxHistory},
		},
		New: func(setup game.Setup) (game.Game, error) { return game.New(newWorld(configOf(setup)).spec()) },
	}
}

// config is the parameters, read once.
type config struct {
	seed             uint32
	batched, proxies bool

	clients, latency, jitter, history int
}

// presetChoices names the choice of each switch that follows the preset.
func presetChoices(s game.Setup) (choices []game.Setting) {
	for _, t := range []struct{ name, naive, shipped string }{{"rewind", "each", "batched"}, {"targets", "actors", "proxies"}} {
		choice := game.Setting{Name: t.name, Value: t.naive}
		if s.Get("preset") == "shipped" {
			choice.Value = t.shipped
		}
		if s.Get(t.name) == "preset" {
			choices = append(choices, choice)
		}
	}
	return choices
}

func configOf(s game.Setup) config {
	uses := func(name, technique string) bool {
		return s.Get(name) == technique || slices.Contains(presetChoices(s), game.Setting{Name: name, Value: technique})
	}
	return config{
		seed:    hash(uint32(s.Seed), uint32(s.Seed>>32)),
		batched: uses("rewind", "batched"),
		proxies: uses("targets", "proxies"),
		clients: s.Players,
		latency: s.Int("latency"),
		jitter:  s.Int("jitter"),
		history: s.Int("history"),
	}
}

func (w *world) spec() game.Spec {
	return game.Spec{Tasks: w.tasks(), Parts: w.parts(), Checksum: w.checksum, Dump: w.dump}
}

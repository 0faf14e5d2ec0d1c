// Package model turns a TOML description of tasks, parts and spikes into a
// workload whose costs are real computation.
package model

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
)

// model is what a file describes, once checked.
type model struct {
	name, description  string
	players, inputSize int
	maxPlayers         int // or 0, if players is fixed
	rate               float64
	noRollback         bool
	controls           controls.Written
	tasks              []task
	parts              []part
}

type task struct {
	name          string
	cost          time.Duration
	costPerPlayer time.Duration
	after         []int // indexes into model.tasks
	exclusive     []string
	when          game.When
	priority      int
	chunks        int
	alloc         int
	spikes        []spike
}

type part struct {
	name     string
	size     int
	cosmetic bool
}

type spike struct {
	frame, frames int
	cost          time.Duration
}

// Load reads and checks the model at path. Calibration and the allocation of
// parts wait for the workload's New.
func Load(path string) (game.Workload, error) {
	root, err := tomlfile.LoadTree(path)
	if err != nil {
		return game.Workload{}, err
	}
	m, err := read(root)
	if err != nil {
		return game.Workload{}, err
	}
	file := filepath.Base(path)
	w := game.Workload{
		Name:        cmp.Or(m.name, strings.TrimSuffix(file, filepath.Ext(file))),
		Description: cmp.Or(m.description, "the model in "+file),
		Players:     m.players,
		InputSize:   m.inputSize,
		Controls:    m.controls.Controls,
		Rate:        m.rate,
		NoRollback:  m.noRollback,
		Params: []game.Param{{
			Name: "scale", Description: "percentage applied to the cost of every task and spike",
			Default: "100", Min: 0, Max: 10000,
		}},
		New: m.start,
	}
	if m.maxPlayers > 0 {
		w.PlayersParam = "players"
		w.Params = append(w.Params, game.Param{
			Name: w.PlayersParam, Description: "number of players", Default: strconv.Itoa(m.players), Min: 1, Max: m.maxPlayers,
		})
	}
	return w, nil
}

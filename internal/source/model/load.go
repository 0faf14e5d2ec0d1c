// Package model turns a TOML description of tasks, parts and spikes into a
// workload whose costs are real computation.
package model

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
)

// document is a model as written. Pointers tell a missing key from a zero.
type document struct {
	Name        string       `toml:"name"`
	Description string       `toml:"description"`
	Players     int          `toml:"players"`
	InputSize   int          `toml:"input_size"`
	Tasks       []taskTable  `toml:"task"`
	Parts       []partTable  `toml:"part"`
	Spikes      []spikeTable `toml:"spike"`
}

type taskTable struct {
	Name string             `toml:"name"`
	Cost *tomlfile.Duration `toml:"cost"`
	// After and Exclusive hold one name or a list of names.
	After      any            `toml:"after"`
	Exclusive  any            `toml:"exclusive"`
	When       string         `toml:"when"`
	Priority   int            `toml:"priority"`
	Split      *int           `toml:"split"`
	Alloc      *tomlfile.Size `toml:"alloc"`
	Allocation *tomlfile.Size `toml:"allocation"`
}

type partTable struct {
	Name     string         `toml:"name"`
	Size     *tomlfile.Size `toml:"size"`
	Cosmetic bool           `toml:"cosmetic"`
}

type spikeTable struct {
	Frame  *int               `toml:"frame"`
	Frames *int               `toml:"frames"`
	Task   string             `toml:"task"`
	Cost   *tomlfile.Duration `toml:"cost"`
}

// model is a checked document.
type model struct {
	tasks []task
	parts []part
}

type task struct {
	name      string
	cost      time.Duration
	after     []int // indexes into model.tasks
	exclusive []string
	when      game.When
	priority  int
	chunks    int
	alloc     int
	spikes    []spike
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
	doc := document{Players: 2, InputSize: game.PadSize}
	file, err := tomlfile.Load(path, &doc)
	if err != nil {
		return game.Workload{}, err
	}
	m, err := check(file, doc)
	if err != nil {
		return game.Workload{}, err
	}
	name := strings.TrimSpace(doc.Name)
	if name == "" {
		name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	description := strings.Join(strings.Fields(doc.Description), " ")
	if description == "" {
		description = fmt.Sprintf("the model in %s", filepath.Base(path))
	}
	return game.Workload{
		Name:        name,
		Description: description,
		Players:     doc.Players,
		InputSize:   doc.InputSize,
		Params: []game.Param{{
			Name: "scale", Description: "percentage applied to the cost of every task and spike",
			Default: "100", Min: 0, Max: 10000,
		}},
		New: m.start,
	}, nil
}

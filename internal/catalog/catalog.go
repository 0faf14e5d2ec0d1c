// Package catalog turns what a user typed into a workload.
package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/source/model"
	"github.com/rbbench/rbbench/internal/source/native"
	"github.com/rbbench/rbbench/internal/wording"
)

// The range of a rate, in ticks a second.
const (
	MinRate = 1
	MaxRate = 10000
)

// Catalog is the workloads that a program registered.
type Catalog []game.Workload

// Check reports the first workload that is badly declared.
func (c Catalog) Check() error {
	seen := map[string]bool{}
	for i, w := range c {
		switch {
		case w.Name == "":
			return fmt.Errorf("workload %d has no Name", i+1)
		case seen[w.Name]:
			return fmt.Errorf("two workloads are named %q", w.Name)
		case w.New == nil:
			return fmt.Errorf("workload %q has no New function", w.Name)
		case w.Players < 0 || w.Players > plan.MaxPlayers:
			return fmt.Errorf("workload %q has %d players: want 0 to %d", w.Name, w.Players, plan.MaxPlayers)
		case w.InputSize < 0 || w.InputSize > plan.MaxInputSize:
			return fmt.Errorf("workload %q has an InputSize of %d: want 0 to %d", w.Name, w.InputSize, plan.MaxInputSize)
		case w.Rate != 0 && !(w.Rate >= MinRate && w.Rate <= MaxRate):
			return fmt.Errorf("workload %q has a Rate of %g: want ticks a second from %d to %d, or 0 for 60", w.Name, w.Rate, MinRate, MaxRate)
		}
		if err := checkPlayersParam(w); err != nil {
			return fmt.Errorf("workload %q has the PlayersParam %q: %w", w.Name, w.PlayersParam, err)
		}
		seen[w.Name] = true
	}
	return nil
}

func checkPlayersParam(w game.Workload) error {
	if w.PlayersParam == "" {
		return nil
	}
	i := slices.IndexFunc(w.Params, func(p game.Param) bool { return p.Name == w.PlayersParam })
	if i < 0 {
		return errors.New("want the Name of one of its Params")
	}
	p := w.Params[i]
	if len(p.Choices) > 0 || p.Min < 0 || p.Min >= p.Max || p.Max > plan.MaxPlayers {
		return fmt.Errorf("give that parameter no Choices, and a Min below its Max, both from 0 to %d", plan.MaxPlayers)
	}
	if p.Default != strconv.Itoa(w.Players) {
		return fmt.Errorf("its default is %q and Players is %d: make them the same", p.Default, w.Players)
	}
	return nil
}

// IsModel reports whether source names a model file.
func IsModel(source string) bool { return strings.EqualFold(filepath.Ext(source), ".toml") }

// IsFile reports whether source names a model or a library.
func IsFile(source string) bool { return IsModel(source) || native.IsLibrary(source) }

// Find resolves a registered name or the path of a model. An empty source is
// the first registered workload.
func (c Catalog) Find(source string) (game.Workload, error) {
	names := make([]string, len(c))
	for i, w := range c {
		if names[i] = w.Name; source == "" || source == w.Name {
			return w, nil
		}
	}
	if IsModel(source) {
		return model.Load(source)
	}
	if len(c) == 0 {
		return game.Workload{}, errors.New("this program has no workload of its own: name a model .toml or a library")
	}
	if _, err := os.Stat(source); err == nil {
		return game.Workload{}, fmt.Errorf("%s is not a workload: a model's name ends in .toml and a library's in .so, .dylib or .dll; a recording goes after --inputs, and a ROM after --content", source)
	}
	return game.Workload{}, fmt.Errorf("no workload %q: %s", source, wording.Hint(source, names))
}

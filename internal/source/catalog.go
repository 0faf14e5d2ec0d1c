package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/wording"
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
		case w.Rate != 0 && !plan.IsRate(w.Rate):
			return fmt.Errorf("workload %q has a Rate of %g: want ticks a second from %d to %d, or 0 for 60", w.Name, w.Rate, plan.MinRate, plan.MaxRate)
		}
		if err := checkPlayersParam(w); err != nil {
			return fmt.Errorf("workload %q has the PlayersParam %q: %w", w.Name, w.PlayersParam, err)
		}
		if _, err := controls.New(w.Controls, w.InputSize); err != nil {
			return fmt.Errorf("workload %q: %w", w.Name, err)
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

// registered is a Go workload that was handed to rbbench.Main. An empty name is
// the first.
type registered struct {
	catalog Catalog
	name    string
}

func (r registered) Name() string         { return r.name }
func (registered) File() bool             { return false }
func (registered) Native() bool           { return false }
func (registered) Hash() string           { return "" }
func (registered) Store(string) error     { return nil }
func (r registered) Stored(string) Source { return r }

func (registered) RateWith(context.Context, game.Setup, time.Duration) (float64, error) {
	return 0, nil
}

func (registered) AtCommit(o baseref.Options) baseref.Options { return o }

func (r registered) Find(context.Context, time.Duration) (Source, game.Workload, error) {
	w, err := r.Open()
	return registered{r.catalog, w.Name}, w, err
}

func (r registered) Open() (game.Workload, error) {
	var names []string
	for _, w := range r.catalog {
		if r.name == "" || r.name == w.Name {
			return w, nil
		}
		names = append(names, w.Name)
	}
	_, missing := os.Stat(r.name)
	_, misspelt := wording.Closest(r.name, names)
	if command := AsCommand(r.name); command != "" && (missing == nil || !misspelt) {
		return game.Workload{}, fmt.Errorf("%s is not a workload: a program's command goes last, after --, as in -- %s", r.name, command)
	}
	if len(names) == 0 {
		return game.Workload{}, errors.New("this program has no workload of its own: name a model .toml or a library, or a command after --")
	}
	if missing == nil {
		return game.Workload{}, fmt.Errorf("%s is not a workload: a model's name ends in .toml and a library's in .so, .dylib or .dll; a recording goes after --inputs, and a ROM after --content", r.name)
	}
	return game.Workload{}, fmt.Errorf("no workload %q: %s", r.name, wording.Hint(r.name, names))
}

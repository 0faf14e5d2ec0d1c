package native

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/memory"
)

// describe reads the part of the table at address that holds for every instance.
func describe(address uintptr, path string, m *memory.Memory) (game.Workload, error) {
	table, err := readTable(address)
	switch {
	case err != nil:
		return game.Workload{}, err
	case table.players > maxPlayers:
		return game.Workload{}, fmt.Errorf("players is %d: want at most %d", table.players, maxPlayers)
	case table.inputSize > maxInputSize:
		return game.Workload{}, fmt.Errorf("input_size is %d: want at most %d bytes", table.inputSize, maxInputSize)
	case table.rate != 0 && !plan.IsRate(table.rate):
		return game.Workload{}, fmt.Errorf("rate is %g: want ticks a second from %d to %d, or 0 for 60", table.rate, plan.MinRate, plan.MaxRate)
	}
	file := libraryName.ReplaceAllString(filepath.Base(path), "")
	w := game.Workload{
		Name:        cmp.Or(text(table.name), strings.TrimPrefix(file, "lib"), filepath.Base(path)),
		Description: text(table.description),
		Players:     cmp.Or(int(table.players), 2),
		InputSize:   cmp.Or(int(table.inputSize), game.PadSize),
		Rate:        table.rate,
		NoRollback:  table.noRollback != 0,
	}
	params, err := readArray[cParam]("param", table.params, table.paramCount, table.version.paramSize)
	if err != nil {
		return game.Workload{}, err
	}
	for i, p := range params {
		if text(p.name) == "" {
			return game.Workload{}, fmt.Errorf("params[%d] has no name: name it, or lower param_count", i)
		}
		w.Params = append(w.Params, game.Param{
			Name: text(p.name), Description: text(p.description), Default: text(p.defaultValue),
			Choices: list(p.choices), Min: int(p.min), Max: int(p.max),
		})
	}
	if w.PlayersParam = text(table.playersParam); w.PlayersParam != "" {
		if w.Players, err = defaultPlayers(w, int(table.players)); err != nil {
			return game.Workload{}, fmt.Errorf("players_param is %q: %w", w.PlayersParam, err)
		}
	}
	if w.Controls, err = controlsOf(table); err != nil {
		return game.Workload{}, err
	}
	started := map[game.Game]instance{} // used only on the library's thread
	if table.bot != 0 {
		w.Bot = func(g game.Game, t game.Turn) { started[g].askBot(table.bot, t) }
	}
	w.New = func(setup game.Setup) (game.Game, error) {
		setup.Players = cmp.Or(setup.Players, w.Players)
		g, err := start(address, table.create, setup, m)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
		started[g.game] = g
		return g.game, nil
	}
	return w, nil
}

// defaultPlayers is the default of w's PlayersParam. declared is the table's players.
func defaultPlayers(w game.Workload, declared int) (int, error) {
	i := slices.IndexFunc(w.Params, func(p game.Param) bool { return p.Name == w.PlayersParam })
	if i < 0 {
		return 0, errors.New("want the name of one of params")
	}
	p := w.Params[i]
	players, err := strconv.Atoi(p.Default)
	switch {
	case len(p.Choices) > 0 || p.Min < 1 || p.Min >= p.Max || p.Max > maxPlayers:
		return 0, fmt.Errorf("give that param no choices, and a min below its max, both from 1 to %d", maxPlayers)
	case err != nil || players < p.Min || players > p.Max:
		return 0, fmt.Errorf("its default_value is %q: want a whole number from %d to %d", p.Default, p.Min, p.Max)
	case declared != 0 && declared != players:
		return 0, fmt.Errorf("its default_value is %d and players is %d: leave players 0", players, declared)
	}
	return players, nil
}

// instance is a game that has started.
type instance struct {
	game     game.Game
	context  uintptr
	observer *memory.Stack // nil for a game that saves itself
}

func start(address, create uintptr, setup game.Setup, m *memory.Memory) (in instance, err error) {
	if create != 0 {
		if in.context, err = callCreate(create, setup, m); err != nil {
			return in, fmt.Errorf("create failed: %w", err)
		}
	}
	table, err := readTable(address) // again, as create may have filled it in
	if err != nil {
		return in, err
	}
	on, err := newStacks(m, table)
	if err != nil {
		return in, err
	}
	spec, err := specOf(table, in.context, newLanes(setup.Players), &on)
	if err != nil {
		return in, err
	}
	in.observer = on.observer
	in.game, err = game.New(spec)
	return in, err
}

func callCreate(create uintptr, setup game.Setup, m *memory.Memory) (uintptr, error) {
	var lent runtime.Pinner
	defer lent.Unpin()
	var on *memory.Stack
	lend := func(data []byte) uintptr { lent.Pin(&data[0]); return addressOf(data) }
	if m != nil {
		on = m.MainStack()
		lend = on.Lend
	}
	lendText := func(s string) uintptr { return lend(append([]byte(s), 0)) }

	settings := make([]cSetting, len(setup.Settings)+1) // never empty, so never NULL
	for i, s := range setup.Settings {
		settings[i] = cSetting{lendText(s.Name), lendText(s.Value)}
	}
	c := &cSetup{
		size: uint32(unsafe.Sizeof(cSetup{})), players: uint32(setup.Players), seed: setup.Seed,
		settings: lend(bytesOf(&settings[0], len(settings))), settingCount: uintptr(len(setup.Settings)),
	}
	if setup.Content != "" {
		c.content = lendText(setup.Content)
	}
	context := lend(bytesOf(new(uintptr), 1))
	err := failure(call(on, create, lend(bytesOf(c, 1)), context, 0, 0))
	return *(*uintptr)(dl.Pointer(context)), err
}

package native

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// describe reads the part of the table at address that holds for every instance.
func describe(address uintptr, path string) (game.Workload, error) {
	table, err := readTable(address)
	switch {
	case err != nil:
		return game.Workload{}, err
	case table.players > maxPlayers:
		return game.Workload{}, fmt.Errorf("players is %d: want at most %d", table.players, maxPlayers)
	case table.inputSize > maxInputSize:
		return game.Workload{}, fmt.Errorf("input_size is %d: want at most %d bytes", table.inputSize, maxInputSize)
	}
	file := libraryName.ReplaceAllString(filepath.Base(path), "")
	w := game.Workload{
		Name:        cmp.Or(text(table.name), strings.TrimPrefix(file, "lib"), filepath.Base(path)),
		Description: text(table.description),
		Players:     cmp.Or(int(table.players), 2),
		InputSize:   cmp.Or(int(table.inputSize), game.PadSize),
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
	w.New = func(setup game.Setup) (game.Game, error) {
		setup.Players = cmp.Or(setup.Players, w.Players)
		g, err := start(address, table.create, setup)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
		return g, nil
	}
	return w, nil
}

func start(address, create uintptr, setup game.Setup) (game.Game, error) {
	var context uintptr
	if create != 0 {
		var err error
		if context, err = callCreate(create, setup); err != nil {
			return nil, fmt.Errorf("create failed: %w", err)
		}
	}
	table, err := readTable(address) // again, as create may have filled it in
	if err != nil {
		return nil, err
	}
	spec, err := specOf(table, context, newLanes(setup.Players))
	if err != nil {
		return nil, err
	}
	return game.New(spec)
}

func callCreate(create uintptr, setup game.Setup) (uintptr, error) {
	var lent runtime.Pinner
	defer lent.Unpin()
	lend := func(p unsafe.Pointer) uintptr { lent.Pin(p); return uintptr(p) }
	lendText := func(s string) uintptr { return lend(unsafe.Pointer(&append([]byte(s), 0)[0])) }

	settings := make([]cSetting, len(setup.Settings)+1) // never empty, so never NULL
	for i, s := range setup.Settings {
		settings[i] = cSetting{lendText(s.Name), lendText(s.Value)}
	}
	c := &cSetup{
		size: uint32(unsafe.Sizeof(cSetup{})), players: uint32(setup.Players), seed: setup.Seed,
		settings: lend(unsafe.Pointer(&settings[0])), settingCount: uintptr(len(setup.Settings)),
	}
	if setup.Content != "" {
		c.content = lendText(setup.Content)
	}
	context := new(uintptr)
	err := failure(dl.Call(create, lend(unsafe.Pointer(c)), lend(unsafe.Pointer(context))))
	return *context, err
}

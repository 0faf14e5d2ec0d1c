// Package source hides what kind of game rbbench was given: a Go workload, a
// model, a shared library, which may be a libretro core, or a program of its own.
package source

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/internal/source/native"
)

// Source is a game as a user names it.
type Source interface {
	// Name is what a result stores, and a game process opens.
	Name() string
	// File reports whether Name is a path.
	File() bool
	// Native reports whether the game is machine code that Go's stacks do not show.
	Native() bool
	// Find checks that the game is there, and describes it without running its
	// code in this process. The Source that it returns has the full name.
	// timeout is how long a step of that may take, or 0 for the default.
	Find(ctx context.Context, timeout time.Duration) (Source, game.Workload, error)
	// Open loads the game. Only a game process calls it.
	Open() (game.Workload, error)
	// RateWith is the ticks a second of a game that knows them only once it has
	// started, as a libretro core does. It is 0 for any other. Call it after Find.
	RateWith(ctx context.Context, setup game.Setup, timeout time.Duration) (float64, error)
	// Hash identifies the game's code, if that is not in the executable.
	Hash() string
	// Revision is the commit that the game is from.
	Revision() Revision
	// Store copies into a result's folder what it takes to start the game again,
	// and Stored is the game as it is started from there.
	Store(dir string) error
	Stored(dir string) Source
	// AtCommit adds to o what to make of this game at another commit.
	AtCommit(o baseref.Options) baseref.Options
}

// Named tells the kind of a game by its name, and touches no file.
func (c Catalog) Named(name string) Source {
	switch {
	case native.IsLibrary(name):
		return library(name)
	case strings.EqualFold(filepath.Ext(name), ".toml") && !slices.ContainsFunc(c, func(w game.Workload) bool { return w.Name == name }):
		return modelFile(name)
	}
	return registered{c, name}
}

// Named is [Catalog.Named] for a caller that only asks what kind a name is of.
func Named(name string) Source { return Catalog(nil).Named(name) }

// InConfig returns a workload's name as a config file means it. A file is at
// path, unless none is there and the name is an installed libretro core's.
func InConfig(name, path string) string {
	_, err := os.Stat(path)
	if _, installed := libretro.Locate(name); !Named(name).File() || err != nil && installed {
		return name
	}
	return path
}

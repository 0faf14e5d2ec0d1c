package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/internal/source/memory"
	"github.com/rbbench/rbbench/internal/source/native"
)

// library is the path of a game in a shared library, or of a libretro core.
type library string

func (l library) Name() string         { return string(l) }
func (library) File() bool             { return true }
func (library) Native() bool           { return true }
func (l library) Hash() string         { return machine.HashOf(l.Name()) }
func (library) Store(string) error     { return nil }
func (l library) Stored(string) Source { return l }

func (l library) AtCommit(o baseref.Options) baseref.Options {
	o.Library = l.Name()
	return o
}

func (l library) Find(ctx context.Context, _ time.Duration) (Source, game.Workload, error) {
	path, err := l.locate()
	if err != nil {
		return nil, game.Workload{}, err
	}
	d, err := askToDescribe(ctx, path, nil, 0)
	if process.Crashed(err) {
		err = fmt.Errorf("loading %s: %w", l, err)
	}
	if err != nil {
		return nil, game.Workload{}, err
	}
	return library(path), d.Declared(), nil
}

func (l library) RateWith(ctx context.Context, setup game.Setup, timeout time.Duration) (float64, error) {
	d, err := askToDescribe(ctx, l.Name(), nil, timeout)
	if err != nil || !d.RateNeedsStart {
		return 0, err
	}
	d, err = askToDescribe(ctx, l.Name(), &setup, timeout)
	if process.Crashed(err) || ctx.Err() != nil {
		return 0, nil //nolint:nilerr // the run itself meets the same, and keeps a result of it
	}
	if err != nil {
		return 0, err
	}
	return d.Rate, nil
}

// locate returns the full path. A bare name that is not in the working folder
// may be an installed libretro core.
func (l library) locate() (string, error) {
	_, err := os.Stat(l.Name())
	if err == nil {
		return filepath.Abs(l.Name())
	}
	if path, found := libretro.Locate(l.Name()); found {
		return path, nil
	}
	if os.IsNotExist(err) {
		return "", fmt.Errorf("there is no library %s: build it, or check the path", l)
	}
	return "", err
}

func (l library) Open() (game.Workload, error) {
	runtime.LockOSThread() // for good: native code keeps state in its thread
	w, err := native.Open(l.Name())
	if err != nil {
		return w, err
	}
	return w, l.opened(w)
}

// OpenMemory is [Source.Open] for a game whose snapshots are to be copies of its memory.
func OpenMemory(s Source) (game.Workload, *memory.Memory, error) {
	l, is := s.(library)
	if !is {
		return game.Workload{}, nil, ErrNoMemory
	}
	runtime.LockOSThread() // as in Open
	w, m, err := native.OpenMemory(l.Name())
	if err != nil {
		return w, nil, err
	}
	return w, m, l.opened(w)
}

// ErrNoMemory refuses --snapshot memory for a game that is no library.
var ErrNoMemory = errors.New("--snapshot memory is only for a library built with rbbench.h, and a Go workload, a model or a program saves itself: leave the flag out")

func (l library) opened(w game.Workload) error {
	printByLine(l.Name())
	return Catalog{w}.Check()
}

// printByLine has a library's C runtime flush standard output at each newline.
// Into a pipe it would hold the text back, and lose it when the process ends.
func printByLine(library string) {
	const byLine = 1 // _IOLBF, on Linux and macOS
	lib, err := dl.Open(library)
	if err != nil {
		return // whoever needs the library says why
	}
	stdout, setvbuf := cmp.Or(lib.Symbol("stdout"), lib.Symbol("__stdoutp")), lib.Symbol("setvbuf")
	if stdout != 0 && setvbuf != 0 {
		dl.Call(setvbuf, *(*uintptr)(dl.Pointer(stdout)), 0, byLine, 0)
	}
}

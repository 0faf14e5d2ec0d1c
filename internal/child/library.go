package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/internal/source/native"
)

// description is a workload without its code.
type description struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Players     int          `json:"players"`
	InputSize   int          `json:"input_size"`
	Params      []game.Param `json:"params"`
}

// described saves starting a process for every look at the same library.
var described = struct {
	sync.Mutex
	byPath map[string]game.Workload
}{byPath: map[string]game.Workload{}}

// Find is [catalog.Catalog.Find] for the parent, and also takes a library. That
// is opened in a game process, since loading it runs its code; so the workload
// has no New.
func Find(workloads catalog.Catalog, source string) (game.Workload, error) {
	if !native.IsLibrary(source) {
		return workloads.Find(source)
	}
	path, err := Locate(source)
	if err != nil {
		return game.Workload{}, err
	}
	described.Lock()
	defer described.Unlock()
	if w, known := described.byPath[path]; known {
		return w, nil
	}
	d, err := describe(path)
	if _, crashed := errors.AsType[*Crash](err); crashed {
		return game.Workload{}, fmt.Errorf("loading %s: %w", source, err)
	} else if err != nil {
		return game.Workload{}, err
	}
	w := game.Workload{Name: d.Name, Description: d.Description, Players: d.Players, InputSize: d.InputSize, Params: d.Params}
	described.byPath[path] = w
	return w, nil
}

// Locate returns the full path of a library. A bare name that is not in the
// working folder may be an installed libretro core.
func Locate(library string) (string, error) {
	_, err := os.Stat(library)
	if err == nil {
		return filepath.Abs(library)
	}
	if library == filepath.Base(library) {
		if path, found := libretro.Locate(library); found {
			return path, nil
		}
	}
	if os.IsNotExist(err) {
		return "", fmt.Errorf("there is no library %s: build it, or check the path", library)
	}
	return "", err
}

func describe(path string) (*description, error) {
	ctx := context.Background()
	p, err := connect(ctx, Options{})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	reply, err := p.call(ctx, request{Describe: path})
	if err != nil {
		return nil, err
	}
	return reply.Workload, nil
}

// find is the game process's side of Find.
func (s *session) find(source string) (game.Workload, error) {
	if s.native = native.IsLibrary(source); !s.native {
		return s.workloads.Find(source)
	}
	runtime.LockOSThread() // for good: native code keeps state in its thread
	w, err := native.Open(source)
	if err != nil {
		return w, err
	}
	printByLine(source)
	return w, catalog.Catalog{w}.Check()
}

func (s *session) describe(path string, reply *Reply) error {
	w, err := s.find(path)
	if err != nil {
		return refusal{err}
	}
	reply.Workload = &description{w.Name, w.Description, w.Players, w.InputSize, w.Params}
	return nil
}

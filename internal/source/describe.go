package source

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/libretro"
)

// described saves starting a process for every look at the same library or program.
var described = struct {
	sync.Mutex
	byQuestion map[string]*protocol.Workload
}{byQuestion: map[string]*protocol.Workload{}}

// askToDescribe has a game process call [Describe].
func askToDescribe(ctx context.Context, path string, started *game.Setup, timeout time.Duration) (*protocol.Workload, error) {
	return remembered(fmt.Sprintf("%q %#v", path, started), func() (*protocol.Workload, error) { return client.Describe(ctx, path, started, timeout) })
}

// remembered asks a question only until it has had an answer.
func remembered(question string, ask func() (*protocol.Workload, error)) (_ *protocol.Workload, err error) {
	described.Lock()
	defer described.Unlock()
	if described.byQuestion[question] == nil {
		described.byQuestion[question], err = ask()
	}
	return described.byQuestion[question], err
}

// Describe loads the library at path, and starts its game if started is set. Only a
// game process calls it.
func Describe(path string, started *game.Setup) (*protocol.Workload, error) {
	w, err := library(path).Open()
	if err != nil {
		return nil, err
	}
	if started != nil {
		if _, err := w.New(*started); err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
	}
	rate, isCore := libretro.Rate()
	if isCore {
		w.Rate = rate
	}
	d := protocol.Describing(w)
	d.RateNeedsStart = isCore
	return d, nil
}

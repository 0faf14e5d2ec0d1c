package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/baseref"
)

// commandMark starts the name of a game that is its own program.
const commandMark = "-- "

// Command is the name of the program that some words start.
func Command(args []string) string { return commandMark + shellquote.Join(args...) }

// program is the command of a game that is its own program.
type program string

// ProgramOf returns the command that starts src, or nil if it is no program.
func ProgramOf(src Source) *protocol.Program {
	p, is := src.(program)
	if !is {
		return nil
	}
	args, _ := shellquote.Split(strings.TrimPrefix(string(p), commandMark)) // Command wrote it
	return &protocol.Program{Args: args}
}

func (p program) Name() string                             { return string(p) }
func (program) File() bool                                 { return false }
func (program) Native() bool                               { return true }
func (program) Hash() string                               { return "" }
func (program) Revision() Revision                         { return Revision{} }
func (program) Store(string) error                         { return nil }
func (p program) Stored(string) Source                     { return p }
func (program) AtCommit(o baseref.Options) baseref.Options { return o }
func (program) Open() (game.Workload, error)               { return game.Workload{}, errors.ErrUnsupported }

func (program) RateWith(context.Context, game.Setup, time.Duration) (float64, error) { return 0, nil }

func (p program) Find() (Source, game.Workload, error) {
	d, err := client.DescribeProgram(context.Background(), *ProgramOf(p), 0)
	if err != nil {
		return nil, game.Workload{}, fmt.Errorf("%s: %w", strings.TrimPrefix(string(p), commandMark), err)
	}
	return p, d.Declared(), nil
}

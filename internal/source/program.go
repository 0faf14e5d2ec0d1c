package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/result"
)

// Command starts a game that is its own program.
type Command = protocol.Program

// program is a game that is its own program. Its folder is a full path.
type program struct {
	Command
	jit bool
}

// Program is the game that a command starts. No name stands for one, so nothing is
// started that was not meant as a command.
func Program(c Command) Source {
	c.Dir, _ = filepath.Abs(c.Dir) // without a working folder, Find says that there is none
	return program{Command: c}
}

// ProgramOf returns the command that starts src, or nil if it is no program.
func ProgramOf(src Source) *Command {
	if p, is := src.(program); is {
		return &p.Command
	}
	return nil
}

// HasJIT reports whether src is a program that has said that it compiles its code as it runs.
func HasJIT(src Source) bool {
	p, is := src.(program)
	return is && p.jit
}

// Of returns the game that stored settings name.
func (c Catalog) Of(s result.Settings) Source {
	if len(s.Command) > 0 {
		return Program(Command{Args: s.Command, Dir: s.CommandDir})
	}
	return c.Named(s.Source)
}

// Record has s name src as its game.
func Record(src Source, s *result.Settings) {
	p, _ := src.(program)
	s.Source, s.Command, s.CommandDir = src.Name(), p.Args, p.Dir
}

func (p program) Name() string               { return shellquote.Join(p.Args...) }
func (program) File() bool                   { return false }
func (program) Native() bool                 { return true }
func (program) Store(string) error           { return nil }
func (p program) Stored(string) Source       { return p }
func (program) Open() (game.Workload, error) { return game.Workload{}, errors.ErrUnsupported }

func (program) RateWith(context.Context, game.Setup, time.Duration) (float64, error) { return 0, nil }

func (p program) AtCommit(o baseref.Options) baseref.Options {
	o.Folder, o.Program = p.Dir, filepath.Base(p.Args[p.gameWord()])
	return o
}

func (p program) Find(ctx context.Context, timeout time.Duration) (Source, game.Workload, error) {
	if err := p.check(); err != nil {
		return nil, game.Workload{}, err
	}
	d, err := remembered(fmt.Sprintf("%#v", p.Command), func() (*protocol.Workload, error) { return client.DescribeProgram(ctx, p.Command, timeout) })
	if err != nil {
		return nil, game.Workload{}, fmt.Errorf("%s: %w", p.Name(), err)
	}
	p.jit = d.JIT
	return p, d.Declared(), nil
}

// hashes saves reading a runtime's large executable for every match of a soak. It maps
// a file's path, size and time to its hash.
var hashes sync.Map

// Hash is of the files that the command names, its executable among them.
func (p program) Hash() string {
	var all strings.Builder
	for i := range p.Args {
		if path, info := p.named(i); info != nil && info.Mode().IsRegular() {
			version := fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano())
			hash, known := hashes.Load(version)
			if !known {
				hash = machine.HashOf(path)
				hashes.Store(version, hash)
			}
			fmt.Fprint(&all, hash)
		}
	}
	return fmt.Sprintf("%016x", xxh3.HashString(all.String()))
}

// Revision is that of the checkout around the game's own file, or else the command's folder.
func (p program) Revision() Revision {
	path, _ := p.named(p.gameWord())
	if !p.namesGame() {
		path = p.Dir
	}
	return revisionOf(checkoutOf(path))
}

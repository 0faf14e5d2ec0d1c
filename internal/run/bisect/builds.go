package bisect

import (
	"context"
	"errors"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/source/baseref"
)

// build is a game at one commit.
type build struct {
	source.Build
	hash string // of the file that was made, if any
}

// shelf makes one game at each commit once. Scenarios of the same game share it.
type shelf struct {
	builder *baseref.Builder
	made    map[string]baseref.Made
}

// unusable is the error of a commit that is to be skipped.
type unusable struct{ Skip }

func (e *unusable) Error() string { return e.Detail }

func (l *lab) shelfOf(s settings.Run) *shelf {
	o := s.Source.AtCommit(baseref.Options{Command: l.Command})
	if l.shelves[o] == nil {
		logged := o
		logged.Log = l.Log
		l.shelves[o] = &shelf{baseref.NewBuilder(logged), map[string]baseref.Made{}}
	}
	return l.shelves[o]
}

// build returns the game of s as it is at a commit.
func (l *lab) build(ctx context.Context, s settings.Run, commit string) (build, error) {
	shelf := l.shelfOf(s)
	made, built := shelf.made[commit]
	if !built {
		l.Env.Observer.Stage("building "+Short(commit), 0)
		var err error
		made, err = shelf.builder.Build(ctx, commit)
		if err != nil {
			return build{}, skipIfUnbuildable(commit, err)
		}
		shelf.made[commit] = made
	}
	b, err := source.Made(s.Source, Short(commit), made)
	return build{b, machine.HashOf(made.Path)}, skipIfUnbuildable(commit, err)
}

func skipIfUnbuildable(commit string, err error) error {
	if _, ok := errors.AsType[*baseref.Unbuildable](err); ok {
		return &unusable{Skip{commit, NoBuild, err.Error()}}
	}
	return err
}

// playing returns s with b as the build that plays.
func (b build) playing(s settings.Run) settings.Run {
	s.Source, s.Executable = b.Source, b.Executable
	return s
}

func (l *lab) close() {
	for _, s := range l.shelves {
		s.builder.Close()
	}
}

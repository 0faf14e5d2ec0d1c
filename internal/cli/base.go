package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/source/baseref"
)

// baseFlags name the build that a gate compares with.
type baseFlags struct{ path, ref, build string }

func (b *baseFlags) define(flags *pflag.FlagSet) {
	flags.Var(nonEmptyValue(&b.path, "PATH"), "base", "compare with another build's executable or library, or another version of the model; for a program, its other executable or script, a folder to run it in, or a command line in quotes")
	flags.Var(nonEmptyValue(&b.ref, "REF"), "base-ref", "compare with this git commit, built in a temporary worktree")
	flags.Var(nonEmptyValue(&b.build, "COMMAND"), "base-build", "how to build --base-ref; a script needs none")
}

func (b *baseFlags) given() bool { return b.path != "" || b.ref != "" }

func (b *baseFlags) check(flags *pflag.FlagSet) error {
	switch comparing := changedKeys(flags, config.Comparing); {
	case b.path != "" && b.ref != "":
		return errors.New("--base and --base-ref both name the base: give one")
	case b.build != "" && b.ref == "":
		return errors.New("--base-build needs --base-ref")
	case len(comparing) > 0 && !b.given():
		return fmt.Errorf("--%s needs a build to compare with: add --base or --base-ref", comparing[0])
	}
	return nil
}

// useGiven checks --base, and makes it the base of the requests.
func (b *baseFlags) useGiven(ctx context.Context, requests []request) error {
	for i := 0; b.path != "" && i < len(requests); i++ {
		build, err := source.Base(ctx, requests[i].settings.Source, b.path)
		if err != nil {
			return requests[i].explain(err)
		}
		requests[i].base = &run.Base{Name: b.path, Build: build}
	}
	return nil
}

// useRef makes each request's game once as it was at --base-ref, and makes that
// its base. Call cleanup even after an error.
func (b *baseFlags) useRef(ctx context.Context, requests []request, log io.Writer) (cleanup func(), err error) {
	var cleanups []func()
	cleanup = func() {
		for _, clean := range cleanups {
			clean()
		}
	}
	built := map[baseref.Options]baseref.Made{}
	for i := 0; b.ref != "" && i < len(requests); i++ {
		o := requests[i].settings.Source.AtCommit(baseref.Options{Ref: b.ref, Command: b.build})
		if _, done := built[o]; !done {
			logged := o
			logged.Log = log
			made, clean, err := baseref.Build(ctx, logged)
			if err != nil {
				return cleanup, err
			}
			built[o], cleanups = made, append(cleanups, clean)
		}
		build, err := source.Made(requests[i].settings.Source, b.ref, built[o])
		if err != nil {
			return cleanup, requests[i].explain(fmt.Errorf("--base-ref %q: %w", b.ref, err))
		}
		requests[i].base = &run.Base{Name: b.ref, Build: build}
	}
	return cleanup, nil
}

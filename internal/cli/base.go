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
	flags.Var(nonEmptyValue(&b.path, "PATH"), "base", "compare with another build's executable or library, or another version of the model")
	flags.Var(nonEmptyValue(&b.ref, "REF"), "base-ref", "compare with this git commit, built in a temporary worktree")
	flags.Var(nonEmptyValue(&b.build, "COMMAND"), "base-build", "how to build --base-ref")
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

// setBase makes the file at path the request's base.
func (r *request) setBase(name, path string, from source.Revision) error {
	build, err := source.OtherBuild(r.settings.Source, name, path)
	if err != nil {
		return r.explain(err)
	}
	build.Revision = from
	r.base = &run.Base{Name: name, Build: build}
	return nil
}

// usePath checks --base, and makes it the base of the requests.
func (b *baseFlags) usePath(requests []request) error {
	if b.path == "" {
		return nil
	}
	full, err := source.CheckBase(b.path)
	for i := 0; i < len(requests) && err == nil; i++ {
		err = requests[i].setBase(b.path, full, source.Revision{})
	}
	return err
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
	for i := 0; b.ref != "" && i < len(requests) && err == nil; i++ {
		o := requests[i].settings.Source.AtCommit(baseref.Options{Ref: b.ref, Command: b.build})
		if built[o].Path == "" {
			logged := o
			logged.Log = log
			made, clean, err := baseref.Build(ctx, logged)
			if err != nil {
				return cleanup, err
			}
			built[o], cleanups = made, append(cleanups, clean)
		}
		err = requests[i].setBase(b.ref, built[o].Path, source.At(built[o].Commit))
	}
	return cleanup, err
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/source/model"
	"github.com/rbbench/rbbench/internal/source/native"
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

func setBase(run *config.Run, name, path string) {
	run.Base = &harness.Base{Name: name, Path: path, Threshold: run.Threshold, MaxTime: run.MaxTime}
}

// usePath checks --base, and makes it the base of the runs.
func (b *baseFlags) usePath(runs []config.Run) error {
	if b.path == "" {
		return nil
	}
	// In full, so that a bare name is not looked up in PATH.
	full, err := filepath.Abs(b.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(full)
	if err != nil && runtime.GOOS == "windows" {
		full += ".exe"
		info, err = os.Stat(full)
	}
	switch {
	case os.IsNotExist(err):
		return fmt.Errorf("--base: there is no file %s: name the other build's executable, or a git commit with --base-ref", b.path)
	case err != nil:
		return fmt.Errorf("--base: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("--base: %s is not a file: name the other build's executable, since both builds run side by side", b.path)
	case catalog.IsModel(full):
		if _, err := model.Load(b.path); err != nil {
			return fmt.Errorf("--base: %w", err)
		}
	case native.IsLibrary(full):
		if _, err := child.Find(nil, full); err != nil {
			return fmt.Errorf("--base: %s", err.Error()) // not wrapped: the base's crash is not this game's failure
		}
	case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		return fmt.Errorf("--base: %s is not executable: if it is the other build, chmod +x it", b.path)
	}
	for i := range runs {
		if catalog.IsModel(full) && !catalog.IsModel(runs[i].Source) {
			return runs[i].Explain(fmt.Errorf("--base: %s is a model and the workload is not: name the model to compare with it", b.path))
		}
		if native.IsLibrary(full) != native.IsLibrary(runs[i].Source) {
			return runs[i].Explain(fmt.Errorf("--base: of %s and the workload only one is a library: name both builds, as in gate new/libgame.so --base old/libgame.so", b.path))
		}
		setBase(&runs[i], b.path, full)
	}
	return nil
}

// useRef builds --base-ref once, fetches each model as it was there, and makes
// them the bases of the runs. Call cleanup even after an error.
func (b *baseFlags) useRef(ctx context.Context, runs []config.Run, log io.Writer) (cleanup func(), err error) {
	var cleanups []func()
	cleanup = func() {
		for _, clean := range cleanups {
			clean()
		}
	}
	if b.ref == "" {
		return cleanup, nil
	}
	built := map[string]string{} // by model or library; the program is under ""
	for i := range runs {
		o := baseref.Options{Ref: b.ref, Command: b.build, Log: log}
		if catalog.IsModel(runs[i].Source) && b.build == "" {
			o.Model = runs[i].Source
		}
		if native.IsLibrary(runs[i].Source) {
			o.Library = runs[i].Source
		}
		file := o.Model + o.Library
		if built[file] == "" {
			path, clean, err := baseref.Build(ctx, o)
			if err != nil {
				return cleanup, err
			}
			built[file], cleanups = path, append(cleanups, clean)
		}
		setBase(&runs[i], b.ref, built[file])
	}
	return cleanup, nil
}

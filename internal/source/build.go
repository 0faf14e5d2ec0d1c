package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Build is one version of a game: a source, and the program that plays it.
type Build struct {
	Source     Source
	Executable string // empty for this one
	// Revision is set if rbbench made the build from a commit.
	Revision Revision
	// Cure says what the build lacks, which may be why it cannot start.
	Cure string
	// Notice says why a comparison with the build may show no change in the game's code.
	Notice string
}

// Explain adds the cure to the error of a build that cannot start.
func (b Build) Explain(err error) error {
	if b.Cure == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, b.Cure)
}

// Identify corrects the commit that b's process gave, which is its program's.
// Where another version of a file lies says nothing of its commit.
func (b Build) Identify(given *result.Build) {
	isProgram := ProgramOf(b.Source) != nil
	if b.Revision.Commit != "" || b.Source.File() || isProgram {
		b.Revision.Record(given)
	}
	if isProgram {
		given.CommandHash = b.Source.Hash()
	}
}

// Base returns the other build of head's game that --base names.
func Base(ctx context.Context, head Source, text string) (Build, error) {
	if p, is := head.(program); is {
		b, err := p.base(text)
		if err != nil {
			return b, fmt.Errorf("--base: %w", err)
		}
		return b, nil
	}
	path, err := checkBase(ctx, text)
	if err != nil {
		return Build{}, err
	}
	return otherBuild(head, text, path)
}

// Made returns head's game as it was made at a commit, which the user called name.
func Made(head Source, name string, made baseref.Made) (b Build, err error) {
	if p, is := head.(program); is {
		b, err = p.inWorktree(made)
	} else {
		b, err = otherBuild(head, name, made.Path)
	}
	b.Revision = At(made.Commit)
	return b, err
}

// checkBase checks what --base names, and returns its full path, so that a bare
// name is not looked up in PATH.
func checkBase(ctx context.Context, path string) (string, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(full)
	if err != nil && runtime.GOOS == "windows" {
		full += ".exe"
		info, err = os.Stat(full)
	}
	switch {
	case os.IsNotExist(err):
		err = fmt.Errorf("there is no file %s: name the other build's executable, or a git commit with --base-ref", path)
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a file: name the other build's executable, since both builds run side by side", path)
	case Named(path).File():
		_, _, err = Named(path).Find(ctx, 0)
	case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		err = fmt.Errorf("%s is not executable: if it is the other build, chmod +x it", path)
	}
	if err != nil {
		return "", fmt.Errorf("--base: %s", err.Error()) // not wrapped: the base's crash is not this game's failure
	}
	return full, nil
}

// otherBuild is head's game as the file at path has it: another version of a
// model or a library, or another program. name is what the user called it.
func otherBuild(head Source, name, path string) (Build, error) {
	other := Named(path)
	_, otherIsModel := other.(modelFile)
	_, headIsModel := head.(modelFile)
	switch {
	case otherIsModel && !headIsModel:
		return Build{}, fmt.Errorf("--base: %s is a model and the workload is not: name the model to compare with it", name)
	case other.Native() != head.Native():
		return Build{}, fmt.Errorf("--base: of %s and the workload only one is a library: name both builds, as in %s", name, wording.Example("gate new/libgame.so --base old/libgame.so"))
	case other.File():
		return Build{Source: other}, nil
	}
	return Build{Source: head, Executable: path}, nil
}

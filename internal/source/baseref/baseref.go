// Package baseref makes the base of a comparison from a git revision, and
// leaves the user's checkout as it was.
package baseref

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// outputVariable names the file that a custom command must write.
const outputVariable = "RBBENCH_BASE"

// buildRoom is the free space below which a failed build is put down to the
// temporary folder. It is large, since tools remove what they could not finish.
const buildRoom = 64 << 20

// Options say what to make.
type Options struct {
	Ref string // a branch, tag or commit
	// Command, if set, builds the base in place of go build. The shell runs it
	// in the revision's counterpart of the working folder.
	Command string
	// Model is the path of the workload, if that is a model. Without a Command,
	// the base is then that file at Ref.
	Model string
	// Library is the path of the workload, if that is a library. The Command
	// must then build one.
	Library string
	Log     io.Writer // for progress and notices; may be nil
}

// Build returns the path of the base, which lasts until cleanup is called. By
// default the base is the running program's main package, built at o.Ref with
// the same settings. On an error nothing is left behind, and cleanup does
// nothing. If ctx ends, the error wraps ctx.Err().
func Build(ctx context.Context, o Options) (path string, cleanup func(), err error) {
	program, _ := debug.ReadBuildInfo()
	return build(ctx, o, program)
}

// job is the making of one base.
type job struct {
	Options
	root    string // of the user's checkout, without links
	cwd     string // likewise
	commit  string
	folder  *tempdir.Dir
	temp    string   // its path, without links
	tree    string   // the counterpart of root
	records []string // the folders in which git lists our worktrees
	missing []string // submodules that could not be checked out
	// pointers are the Git LFS files that have no content.
	pointers []pointers
}

func build(ctx context.Context, o Options, program *debug.BuildInfo) (string, func(), error) {
	j := &job{Options: o}
	if j.Log == nil {
		j.Log = io.Discard
	}
	cleanup := func() { j.folder.Remove() }
	path, err := j.make(ctx, program)
	// The files may outlive the records, so a gate that is killed later leaves
	// nothing in the repository.
	j.forgetWorktrees()
	if err == nil {
		return path, cleanup, nil
	}
	err = cmp.Or(ctx.Err(), j.folder.Explain(err, buildRoom))
	cleanup()
	return "", func() {}, fmt.Errorf("--base-ref %q: %w", o.Ref, err)
}

func (j *job) make(ctx context.Context, program *debug.BuildInfo) (string, error) {
	if j.Ref == "" || strings.HasPrefix(j.Ref, "-") {
		return "", errors.New("want a branch, tag or commit, such as origin/main; it cannot be empty or start with a dash")
	}
	if j.Library != "" && j.Command == "" {
		return "", fmt.Errorf(`say how to build the library with --base-build, as in 'make libgame.so && cp libgame.so "$%s"'`, outputVariable)
	}
	if err := j.resolve(ctx); err != nil {
		return "", err
	}
	if j.Command == "" && j.Model == "" {
		if err := rebuildable(program); err != nil {
			return "", err
		}
	}
	out, err := j.makeFolders()
	if err != nil {
		return "", err
	}
	if j.Command == "" && j.Model != "" {
		return out, j.extractModel(ctx, out)
	}

	if j.Model == "" {
		if err := j.folder.CheckRunnable(); err != nil {
			return "", err
		}
	}
	fmt.Fprintf(j.Log, "building the base from %s (%.12s)\n", j.Ref, j.commit)
	if err := j.checkOut(ctx, j.root, j.commit, j.tree); err != nil {
		return "", err
	}
	if j.Command != "" {
		err = j.runCommand(ctx, out)
	} else {
		err = j.goBuild(ctx, program, out)
	}
	if err != nil && len(j.missing) > 0 {
		err = fmt.Errorf("%w\nthe base lacks the submodules %s: run git submodule update --init --recursive, and fetch their history",
			err, strings.Join(j.missing, ", "))
	}
	for _, p := range j.pointers {
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, p.advice())
		} else if !p.skipped { // a build may embed a pointer and not know
			j.notice("%s", p.advice())
		}
	}
	return out, err
}

// makeFolders returns the path that the base will have.
func (j *job) makeFolders() (out string, err error) {
	if j.folder, err = tempdir.Make(); err != nil {
		return "", err
	}
	temp, err := realPath(j.folder.Path)
	if err != nil {
		return "", err
	}
	j.temp, j.tree = temp, filepath.Join(temp, "rbbench-base")
	name := "base"
	if file := j.Model + j.Library; file != "" {
		name = filepath.Base(file)
	} else if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(temp, "out", name), os.Mkdir(filepath.Join(temp, "out"), 0o777)
}

func (j *job) extractModel(ctx context.Context, out string) error {
	model, err := realPath(j.Model)
	if err != nil {
		return err
	}
	name, ok := within(j.root, model)
	if !ok {
		return fmt.Errorf("the model %s is outside the repository %s: give its other version with --base", j.Model, j.root)
	}
	text, err := git(ctx, j.root, "cat-file", "--filters", j.commit+":"+filepath.ToSlash(name))
	if err != nil {
		return fmt.Errorf("the model %s is not in that commit: give its other version with --base\n%w", j.Model, err)
	}
	if err := os.WriteFile(out, []byte(text), 0o666); err != nil {
		return err
	}
	store, err := lfsStoreOf(ctx, j.root)
	if err != nil {
		return err
	}
	left, err := store.fill(out)
	if left {
		return errors.New(pointers{repo: j.root, commit: j.commit, names: []string{filepath.ToSlash(name)}}.advice())
	}
	return err
}

func (j *job) runCommand(ctx context.Context, out string) error {
	dir, _ := j.counterpart(j.cwd)
	if !exists(dir) {
		return fmt.Errorf("the folder %s is not in that commit: run the gate from one that is", j.cwd)
	}
	if _, err := run(shell(ctx, j.Command), dir, outputVariable+"="+out); err != nil {
		return fmt.Errorf("the --base-build command failed: %w", err)
	}
	if info, _ := os.Stat(out); info == nil || !info.Mode().IsRegular() {
		return fmt.Errorf(`the --base-build command did not write the file named by $%s: want one such as go build -o "$%[1]s" ./cmd/bench`, outputVariable)
	}
	return nil
}

// counterpart returns where a path of the user's checkout is in the worktree.
func (j *job) counterpart(path string) (_ string, inside bool) {
	name, inside := within(j.root, path)
	return filepath.Join(j.tree, name), inside
}

func (j *job) notice(format string, args ...any) {
	fmt.Fprintf(j.Log, "notice: "+format+"\n", args...)
}

func within(root, path string) (name string, ok bool) {
	name, err := filepath.Rel(root, path)
	return name, err == nil && filepath.IsLocal(name)
}

// under returns path as it counts from dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

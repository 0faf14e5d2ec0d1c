// Package baseref makes a game as it was at a git revision, and reads the history
// around it. It leaves the user's checkout as it was.
package baseref

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/wording"
)

// outputVariable names the file that a custom command must write.
const outputVariable = "RBBENCH_BASE"

// treeName is the folder of a worktree.
const treeName = "rbbench-base"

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
	// Folder is where the command of a game that is its own program runs, and Program
	// the name of its executable or script. The worktree is then the base, and a Command
	// may build in it, or write that file anew, or be left out.
	Folder, Program string
	Log             io.Writer // for progress and notices; may be nil
}

// Made is a game as it was at a commit.
type Made struct {
	Path   string // of the executable, library or model
	Commit Commit
	// For a program, Tree is the worktree that stands for Checkout, and Folder is the
	// place of Options.Folder in it. Path is empty unless the Command wrote it.
	Checkout, Tree, Folder string
}

// Build returns the base, which lasts until cleanup is called. By default the
// base is the running program's main package, built at o.Ref with the same
// settings. On an error nothing is left behind, and cleanup does nothing. If ctx
// ends, the error wraps ctx.Err().
func Build(ctx context.Context, o Options) (base Made, cleanup func(), err error) {
	return NewBuilder(o).buildBase(ctx)
}

func (b *Builder) buildBase(ctx context.Context) (Made, func(), error) {
	base, err := (&job{Builder: b, Options: b.options, forGate: true}).carryOut(ctx)
	if err != nil {
		b.Close()
		return Made{}, func() {}, fmt.Errorf("--base-ref %q: %w", b.options.Ref, err)
	}
	return base, b.Close, nil
}

// job is the making of the game at one commit.
type job struct {
	*Builder
	Options
	forGate bool   // whose user can give a base with --base instead
	root    string // of the user's checkout, without links
	cwd     string // likewise
	commit  string
	temp    string   // the builder's folder, without links
	tree    string   // the counterpart of root
	records []string // the folders in which git lists our worktrees
	missing []string // submodules that could not be checked out
	// pointers are the Git LFS files that have no content.
	pointers []pointers
}

func (j *job) make(ctx context.Context) (string, error) {
	if j.Library != "" && j.Command == "" {
		return "", errors.New(wording.Example(`say how to build the library with --base-build, as in 'make libgame.so && cp libgame.so "$RBBENCH_BASE"'`))
	}
	if err := j.resolve(ctx); err != nil {
		return "", err
	}
	if j.byGo() && j.Model == "" {
		if err := rebuildable(j.program); err != nil {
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
	if j.forGate && j.Command == "" && j.Folder != "" {
		fmt.Fprintf(j.Log, "checking out the base from %s (%.12s)\n", j.Ref, j.commit)
	} else if j.forGate {
		fmt.Fprintf(j.Log, "building the base from %s (%.12s)\n", j.Ref, j.commit)
	}
	if err := j.checkOutTree(ctx); err != nil {
		return "", err
	}
	if j.Command != "" {
		err = j.runCommand(ctx, out)
	} else if j.byGo() {
		err = j.goBuild(ctx, j.program, out)
	}
	if err != nil {
		return "", &Unbuildable{j.withWhatIsLacking(err)}
	}
	// A build may embed a pointer and not know. Once is enough to say so.
	if i := slices.IndexFunc(j.pointers, func(p pointers) bool { return !p.skipped }); i >= 0 && !j.toldOfPointers {
		j.notice("%s", j.pointers[i].advice())
		j.toldOfPointers = true
	}
	if j.Folder != "" && !exists(out) {
		return "", nil
	}
	return out, nil
}

// byGo reports whether it is for rbbench to build the game, if that is no model.
func (o Options) byGo() bool { return o.Command == "" && o.Folder == "" }

// programFolder returns the worktree's place for the folder that a program runs in.
func (j *job) programFolder() (string, error) {
	name, inside := Within(j.root, j.Folder)
	if !inside {
		return "", fmt.Errorf("the command runs in %s, outside the repository %s%s", j.Folder, j.root, j.withBase(": give another copy of that folder"))
	}
	// One that git does not track, such as a build folder, may only be the place to run in.
	dir := filepath.Join(j.tree, name)
	return dir, os.MkdirAll(dir, 0o777)
}

// withWhatIsLacking adds to a build's error what the worktree was made without.
func (j *job) withWhatIsLacking(err error) error {
	if len(j.missing) > 0 {
		err = fmt.Errorf("%w\nthe base lacks the submodules %s: run git submodule update --init --recursive, and fetch their history",
			err, strings.Join(j.missing, ", "))
	}
	for _, p := range j.pointers {
		err = fmt.Errorf("%w\n%s", err, p.advice())
	}
	return err
}

// makeFolders returns the path that the game will have.
func (j *job) makeFolders() (out string, err error) {
	if j.folder == nil {
		if j.folder, err = tempdir.Make(); err != nil {
			return "", err
		}
	}
	if j.temp, err = realPath(j.folder.Path); err != nil {
		return "", err
	}
	own := filepath.Join(j.temp, fmt.Sprintf("%.12s", j.commit))
	j.tree = j.treeIn(own)
	name := "base"
	if file := j.Model + j.Library + j.Program; file != "" {
		name = filepath.Base(file)
	} else if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(own, "out", name), os.MkdirAll(filepath.Join(own, "out"), 0o777)
}

// withBase is the way round an error that only a gate has.
func (j *job) withBase(cure string) string {
	if j.forGate {
		return cure + " with --base"
	}
	return ""
}

func (j *job) extractModel(ctx context.Context, out string) error {
	model, err := realPath(j.Model)
	if err != nil {
		return err
	}
	name, ok := within(j.root, model)
	if !ok {
		return fmt.Errorf("the model %s is outside the repository %s%s", j.Model, j.root, j.withBase(": give its other version"))
	}
	text, err := git(ctx, j.root, "cat-file", "--filters", j.commit+":"+filepath.ToSlash(name))
	if err != nil {
		return &Unbuildable{fmt.Errorf("the model %s is not in that commit%s\n%w", j.Model, j.withBase(": give its other version"), err)}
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
		return &Unbuildable{errors.New(pointers{repo: j.root, commit: j.commit, names: []string{filepath.ToSlash(name)}}.advice())}
	}
	return err
}

func (j *job) runCommand(ctx context.Context, out string) error {
	dir, _ := j.counterpart(j.cwd)
	if !exists(dir) {
		return fmt.Errorf("the folder %s is not in that commit: run rbbench in one that is", j.cwd)
	}
	if _, err := run(shell(ctx, j.Command, out), dir, outputVariable+"="+out); err != nil {
		return fmt.Errorf("the --base-build command failed: %w", err)
	}
	if info, _ := os.Stat(out); j.Folder == "" && (info == nil || !info.Mode().IsRegular()) {
		return errors.New(wording.Example(`the --base-build command did not write the file named by $RBBENCH_BASE: want one such as go build -o "$RBBENCH_BASE" ./cmd/bench`))
	}
	return nil
}

// counterpart returns where a path of the user's checkout is in the worktree.
func (j *job) counterpart(path string) (_ string, inside bool) {
	name, inside := within(j.root, path)
	return filepath.Join(j.tree, name), inside
}

func (j *job) notice(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !j.told[text] {
		j.told[text] = true
		fmt.Fprintln(j.Log, "notice:", text)
	}
}

// Within returns the way from a folder to a path inside it, even if a link leads to
// either. A path that is itself a link counts where it lies.
func Within(root, path string) (name string, ok bool) {
	if name, ok := within(root, path); ok {
		return name, true
	}
	root, _ = realPath(root) // if either is missing, they do not meet
	if SameFolder(root, path) {
		return ".", true
	}
	dir, err := realPath(filepath.Dir(path))
	name, ok = within(root, filepath.Join(dir, filepath.Base(path)))
	return name, ok && err == nil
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

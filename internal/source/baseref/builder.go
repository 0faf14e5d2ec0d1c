package baseref

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// Builder makes one game at many commits. What it makes lasts until Close.
type Builder struct {
	options Options
	program *debug.BuildInfo
	folder  *tempdir.Dir
	told    map[string]bool // the notices so far
	shared  string          // the commit in the worktree that Go's builds share

	toldOfPointers bool
}

// Unbuildable is the error of a commit at which the game cannot be made, though
// it may be at others.
type Unbuildable struct{ Cause error }

func (e *Unbuildable) Error() string { return e.Cause.Error() }
func (e *Unbuildable) Unwrap() error { return e.Cause }

// NewBuilder does not read o.Ref.
func NewBuilder(o Options) *Builder {
	program, _ := debug.ReadBuildInfo()
	o.Log = cmp.Or(o.Log, io.Discard)
	return &Builder{options: o, program: program, told: map[string]bool{}}
}

// Build makes the game at a commit, as the function [Build] does.
func (b *Builder) Build(ctx context.Context, commit string) (Made, error) {
	j := &job{Builder: b, Options: b.options}
	j.Ref = commit
	return j.carryOut(ctx)
}

// RestoreSource puts the source of a commit that was built earlier back where
// its executable says it is, so that a profile quotes the right lines.
func (b *Builder) RestoreSource(ctx context.Context, commit string) error {
	if b.shared == "" || b.shared == commit {
		return nil
	}
	j := &job{Builder: b, Options: b.options}
	j.Ref = commit
	defer j.forgetWorktrees()
	if err := j.resolve(ctx); err != nil {
		return err
	}
	if _, err := j.makeFolders(); err != nil {
		return err
	}
	return j.checkOutTree(ctx)
}

// InRepository returns the path of a worktree's file from the top of its
// repository. Any other path stays as it is.
func InRepository(path string) string {
	if _, name, found := strings.Cut(filepath.ToSlash(path), "/"+treeName+"/"); found {
		return name
	}
	return path
}

// Close removes all that b has made.
func (b *Builder) Close() { b.folder.Remove() }

func (j *job) carryOut(ctx context.Context) (Made, error) {
	path, err := j.make(ctx)
	// The files may outlive the records, so a gate that is killed later leaves
	// nothing in the repository.
	j.forgetWorktrees()
	if ctx.Err() != nil {
		return Made{}, ctx.Err()
	}
	if explained := j.folder.Explain(err, buildRoom); !errors.Is(err, explained) {
		return Made{}, errors.New(explained.Error()) // not wrapped: a full disk is not the commit's fault
	} else if err != nil {
		return Made{}, err
	}
	made := Made{Path: path}
	if made.Commit, err = commitNamed(ctx, j.root, j.commit); err == nil && j.Folder != "" {
		made.Checkout, made.Tree = j.root, j.tree
		made.Folder, err = j.programFolder()
	}
	return made, cmp.Or(ctx.Err(), err)
}

// checkOutTree makes the worktree afresh.
func (j *job) checkOutTree(ctx context.Context) error {
	if err := os.RemoveAll(j.tree); err != nil {
		return fmt.Errorf("clearing the last build's worktree: %w", err)
	}
	if j.byGo() {
		j.shared = j.commit
	}
	return j.checkOut(ctx, j.root, j.commit, j.tree)
}

// treeIn returns the path of the worktree. Go's build cache knows a package by
// its folder, so Go's builds share one. A program, or what a command builds,
// may load other files from its worktree, so each of those keeps its own.
func (j *job) treeIn(own string) string {
	if j.byGo() {
		return filepath.Join(j.temp, treeName)
	}
	return filepath.Join(own, treeName)
}

//go:build unix

package baseref

import (
	"context"
	"debug/buildinfo"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

func sh(t *testing.T, script string) string {
	t.Helper()
	out, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// emptyFolder enters a folder in which git has no settings but those of ./config.
func emptyFolder(t *testing.T) (top string) {
	top = t.TempDir()
	t.Chdir(top)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(top, "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(top))
	t.Setenv("LC_ALL", "C")
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "")
	for _, name := range checkoutVariables {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	sh(t, `mkdir tmp; printf '[user]\nname=T\nemail=t@example.com\n[protocol "file"]\nallow=always\n' >config`)
	t.Setenv("TMPDIR", filepath.Join(top, "tmp"))
	return top
}

// repository enters the module of a repository with two commits and work in
// progress. The module needs lib, in a submodule, and ext, outside.
func repository(t *testing.T) (top string) {
	top = emptyFolder(t)
	sh(t, `
		module() { mkdir -p $1; printf 'module %s\ngo 1.21\n' $1 >$1/go.mod; echo "package $1; const V = \"$1-old\"" >$1/v.go; }
		module ext; module lib
		(cd lib; git init -q; git add .; git commit -qm old)
		git init -q repo; cd repo; git submodule -q add ../lib lib
		module game; cd game; mkdir cmd
		printf 'require (\next v0.0.0\nlib v0.0.0\n)\nreplace ext => ../../ext\nreplace lib => ../lib\n' >>go.mod
		echo 'package main; import ("ext"; "game"; "lib"); var x string; func main() { println(game.V, lib.V, ext.V, x) }' >cmd/main.go
		echo old >model.toml
		git add .; git commit -qm old
		echo 'package game; const V = "game-new"' >v.go; echo 'package lib; const V = "lib-new"' >../lib/v.go; echo new >model.toml
		git -C ../lib commit -qam new; git commit -qam new
		echo stashed >model.toml; git stash -q; echo staged >model.toml; git add .
		mkdir -p ../.git/hooks
		for hook in post-checkout reference-transaction post-index-change; do
			printf '#!/bin/sh\ntouch "%s/hooked"\n' "$PWD" >../.git/hooks/$hook; chmod +x ../.git/hooks/$hook
		done`)
	t.Chdir("repo/game")
	return top
}

// unchanged returns a check that all under top, .git too, is as it is now.
func unchanged(t *testing.T, top string) func() {
	read := func() map[string]string {
		files := map[string]string{}
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(path)
			files[path] = "=" + string(text)
			return nil
		})
		return files
	}
	before := read()
	return func() {
		t.Helper()
		after := read()
		for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			if before[path] != after[path] {
				t.Fatalf("%s changed", path)
			}
		}
	}
}

var game = &debug.BuildInfo{Path: "game/cmd", Main: debug.Module{Path: "game"}}

// build is Build in another program.
func build(ctx context.Context, o Options, program *debug.BuildInfo) (Made, func(), error) {
	b := NewBuilder(o)
	b.program = program
	return b.buildBase(ctx)
}

func TestBuildsTheSameProgramAtTheRef(t *testing.T) {
	for name, prepare := range map[string]string{
		"replace":             "",
		"workspace outside":   `cd ../..; mkdir ext2; cp ext/* ext2; rm ext/v.go; printf 'go 1.21\nuse ./repo/game\nuse ./ext2\n' >go.work`,
		"workspace untracked": `cd ../..; mkdir ext2; cp ext/* ext2; rm ext/v.go; printf 'go 1.21\nuse ./game\nreplace ext => ../ext2\n' >repo/go.work`,
	} {
		t.Run(name, func(t *testing.T) {
			top := repository(t)
			sh(t, prepare+"\n"+`cd "$TMPDIR/../repo/game"; CGO_ENABLED=0 go build -buildvcs=false -tags a,b -ldflags '-X "main.x=p q"' -o ../../head ./cmd`)
			head, err := buildinfo.ReadFile("../../head")
			if err != nil {
				t.Fatal(err)
			}
			t.Setenv("GIT_INDEX_FILE", filepath.Join(top, "repo/.git/index")) // as in a hook
			defer unchanged(t, top)()
			var log strings.Builder
			base, cleanup, err := build(t.Context(), Options{Ref: "HEAD~", Log: &log}, head)
			if err != nil {
				t.Fatal(err)
			}
			defer cleanup()
			if out, _ := exec.Command(base.Path).CombinedOutput(); string(out) != "game-old lib-old ext-old p q\n" {
				t.Errorf("the base printed %q", out)
			}
			if built, err := buildinfo.ReadFile(base.Path); err != nil || !slices.Equal(built.Settings, head.Settings) {
				t.Errorf("base %v, %v; head %v", built, err, head)
			}
			if !strings.Contains(log.String(), "both builds use it") {
				t.Errorf("no notice of the shared module in %q", &log)
			}
		})
	}
}

func TestModelAndCommand(t *testing.T) {
	defer unchanged(t, repository(t))()
	for _, o := range []Options{{Ref: "HEAD~", Model: "model.toml"}, {Ref: "HEAD~", Command: `cp model.toml "$RBBENCH_BASE"`}} {
		base, cleanup, err := Build(t.Context(), o)
		if text, _ := os.ReadFile(base.Path); err != nil || string(text) != "old\n" || o.Model != "" && filepath.Base(base.Path) != o.Model {
			t.Errorf("%+v gave %s holding %q, %v", o, base.Path, text, err)
		}
		cleanup()
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	top := repository(t)
	sh(t, `touch new.toml; git -c core.hooksPath=none clone -q --depth 1 "file://$PWD/.." ../../shallow`)
	defer unchanged(t, top)()
	fails := func(o Options, program *debug.BuildInfo, want string) {
		t.Helper()
		if _, _, err := build(t.Context(), o, program); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	head := Options{Ref: "HEAD"}
	fails(Options{Ref: "--all"}, game, "dash")
	fails(Options{Ref: "nowhere"}, game, "fetch-depth")
	fails(Options{Ref: "HEAD", Command: "echo no luck; exit 4"}, game, "exit status 4\nno luck")
	fails(Options{Ref: "HEAD", Command: "true"}, game, "did not write")
	fails(Options{Ref: "HEAD", Model: "new.toml"}, game, "not in that commit")
	fails(Options{Ref: "HEAD", Model: "../../config"}, game, "outside the repository")
	fails(head, &debug.BuildInfo{Path: "command-line-arguments"}, "--base-build")
	fails(head, &debug.BuildInfo{Path: "other/cmd", Main: debug.Module{Path: "other"}}, "--base-build")
	t.Chdir(filepath.Join(top, "shallow"))
	fails(Options{Ref: "HEAD~"}, game, "this clone is shallow")
	fails(head, game, "lacks the submodules lib")
	fails(head, game, "lib/go.mod") // from go's own message
	t.Chdir(top)
	fails(head, game, "not a git repository")
	t.Setenv("PATH", "")
	fails(head, game, "git is needed")
}

func TestInterruptLeavesNothing(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	t.Setenv("STARTED", started)
	defer unchanged(t, repository(t))()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for !exists(started) && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	if _, _, err := Build(ctx, Options{Ref: "HEAD", Command: `touch "$STARTED"; sleep 600; true`}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABuildClearsUpAfterOneThatWasKilled(t *testing.T) {
	top := emptyFolder(t)
	sh(t, `git init -q repo; cd repo; git commit -q --allow-empty -m first
		for tree in killed/rbbench-base running/rbbench-base unplugged/mine; do git worktree add -q --detach ../$tree; done
		rm -r ../killed ../unplugged`)
	t.Chdir(filepath.Join(top, "repo"))
	_, cleanup, err := Build(t.Context(), Options{Ref: "HEAD", Command: `touch "$RBBENCH_BASE"`})
	defer cleanup()
	if list := sh(t, "git worktree list"); err != nil || strings.Contains(list, "/killed/") || strings.Count(list, "\n") != 3 {
		t.Errorf("got %v, and the worktrees\n%s", err, list)
	}
}

package baseref

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// git runs a git command in dir, with no hooks and no Git LFS.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	return gitWith(ctx, dir, withoutLFS, args...)
}

func gitWith(ctx context.Context, dir string, options []string, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "submodule.recurse=false"}
	out, err := run(exec.CommandContext(ctx, "git", slices.Concat(settings, options, args)...), dir)
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

func revParse(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := git(ctx, dir, append([]string{"rev-parse"}, args...)...)
	return strings.TrimRight(out, "\r\n"), err
}

// commonDir returns the folder that all the worktrees of a repository share.
func commonDir(ctx context.Context, repo string) (string, error) {
	dir, err := revParse(ctx, repo, "--git-common-dir")
	return under(repo, dir), err
}

// resolve finds the repository and the commit.
func (j *job) resolve(ctx context.Context) (err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return fmt.Errorf("git is needed: install it, or build the base yourself and give it with --base: %w", err)
	}
	if j.cwd, err = realPath("."); err != nil {
		return err
	}
	root, err := revParse(ctx, j.cwd, "--show-toplevel")
	if err != nil {
		return fmt.Errorf("%s is not in a git checkout: run the gate in one, or give a built base with --base\n%w", j.cwd, err)
	}
	if j.root, err = realPath(root); err != nil {
		return err
	}
	if j.commit, err = revParse(ctx, j.cwd, "--verify", j.Ref+"^{commit}"); err != nil || strings.HasPrefix(j.commit, "^") {
		cause := "check its spelling, or fetch it. CI clones are often shallow"
		if shallow, _ := revParse(ctx, j.cwd, "--is-shallow-repository"); shallow == "true" {
			cause = "this clone is shallow"
		}
		text := fmt.Sprintf("no such commit in %s: %s: set fetch-depth: 0 on GitHub or GIT_DEPTH: 0 on GitLab, and name a branch as origin/NAME", j.root, cause)
		if err == nil {
			return errors.New(text)
		}
		return fmt.Errorf("%s\n%w", text, err)
	}
	return nil
}

// checkOut puts a commit of the repository at repo into a new worktree at dir,
// with its submodules.
func (j *job) checkOut(ctx context.Context, repo, commit, dir string) error {
	// These two are quick, and must both finish for the record to be found.
	steady := context.WithoutCancel(ctx)
	if _, err := git(steady, repo, "worktree", "add", "--detach", "--no-checkout", dir, commit); err != nil {
		return err
	}
	record, err := revParse(steady, dir, "--absolute-git-dir")
	if err != nil || filepath.Base(filepath.Dir(record)) != "worktrees" {
		_, _ = git(steady, repo, "worktree", "remove", "--force", dir)
		return fmt.Errorf("git cannot use a worktree in %s: set TMPDIR to another folder", dir)
	}
	j.records = append(j.records, record)
	if _, err := git(ctx, dir, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	if err := j.fillPointers(ctx, repo, commit, dir); err != nil {
		return err
	}
	return j.checkOutSubmodules(ctx, repo, dir)
}

// checkOutSubmodules takes each from the user's own copy, so that it needs
// neither the network nor a change to the repository's configuration.
func (j *job) checkOutSubmodules(ctx context.Context, repo, dir string) error {
	if !exists(filepath.Join(dir, ".gitmodules")) {
		return nil
	}
	entries, err := git(ctx, dir, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		fields, name, _ := strings.Cut(entry, "\t")
		fields, isSubmodule := strings.CutPrefix(fields, "160000 ")
		if !isSubmodule {
			continue
		}
		commit, _, _ := strings.Cut(fields, " ")
		own := filepath.Join(repo, name)
		if _, err := revParse(ctx, own, "--verify", commit+"^{commit}"); err != nil || !exists(filepath.Join(own, ".git")) {
			name, _ = within(j.root, own)
			j.missing = append(j.missing, name)
			j.notice("the base lacks submodule %s, as commit %.12s of it is not in this checkout", name, commit)
		} else if err := j.checkOut(ctx, own, commit, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// forgetWorktrees removes our records alone. git worktree prune would also take
// the user's own stale ones.
func (j *job) forgetWorktrees() {
	for _, record := range j.records {
		if err := os.RemoveAll(record); err != nil {
			j.notice("%v: run git worktree prune", err)
		}
		_ = os.Remove(filepath.Dir(record)) // fails, as it should, unless empty
	}
}

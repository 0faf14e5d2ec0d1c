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

	"github.com/rbbench/rbbench/internal/store/tempdir"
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
	if j.root, j.cwd, err = findCheckout(ctx, j.withBase(", or build the base yourself and give it")); err != nil {
		return err
	}
	j.commit, err = findCommit(ctx, j.root, j.Ref)
	return err
}

// findCheckout returns the top of the checkout around the working folder, and
// that folder. An error offers otherwise as a second cure.
func findCheckout(ctx context.Context, otherwise string) (root, cwd string, err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return "", "", fmt.Errorf("git is needed: install it%s: %w", otherwise, err)
	}
	if cwd, err = realPath("."); err != nil {
		return "", "", err
	}
	if root, err = revParse(ctx, cwd, "--show-toplevel"); err != nil {
		return "", "", fmt.Errorf("%s is not in a git checkout: run rbbench in one%s\n%w", cwd, otherwise, err)
	}
	root, err = realPath(root)
	return root, cwd, err
}

// findCommit returns the hash that ref stands for.
func findCommit(ctx context.Context, root, ref string) (string, error) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", errors.New("want a branch, tag or commit, such as origin/main; it cannot be empty or start with a dash")
	}
	commit, err := revParse(ctx, root, "--verify", ref+"^{commit}")
	if err == nil && !strings.HasPrefix(commit, "^") {
		return commit, nil
	}
	cause := "check its spelling, or fetch it. CI clones are often shallow"
	if isShallow(ctx, root) {
		cause = "this clone is shallow"
	}
	text := fmt.Sprintf("no such commit in %s: %s: set fetch-depth: 0 on GitHub or GIT_DEPTH: 0 on GitLab, and name a branch as origin/NAME", root, cause)
	if err == nil {
		return "", errors.New(text)
	}
	return "", fmt.Errorf("%s\n%w", text, err)
}

func isShallow(ctx context.Context, root string) bool {
	shallow, _ := revParse(ctx, root, "--is-shallow-repository")
	return shallow == "true"
}

// checkOut puts a commit of the repository at repo into a new worktree at dir,
// with its submodules.
func (j *job) checkOut(ctx context.Context, repo, commit, dir string) error {
	forgetKilledBuilds(ctx, repo)
	// These two are quick, and must both finish for the record to be found.
	steady := context.WithoutCancel(ctx)
	if _, err := git(steady, repo, "worktree", "add", "--detach", "--no-checkout", dir, commit); err != nil {
		return err
	}
	record, err := revParse(steady, dir, "--absolute-git-dir")
	if err != nil || filepath.Base(filepath.Dir(record)) != "worktrees" {
		_, _ = git(steady, repo, "worktree", "remove", "--force", dir)
		return fmt.Errorf("git cannot use a worktree in %s: set %s to another folder", dir, tempdir.Variable())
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

// forgetKilledBuilds removes the records that rbbench left if it was killed
// while it built, once their worktrees are gone.
func forgetKilledBuilds(ctx context.Context, repo string) {
	shared, err := commonDir(ctx, repo)
	if err != nil {
		return // the next git command says why
	}
	records, _ := os.ReadDir(filepath.Join(shared, "worktrees")) // most repositories have none
	for _, e := range records {
		record := filepath.Join(shared, "worktrees", e.Name())
		link, _ := os.ReadFile(filepath.Join(record, "gitdir"))
		if path := strings.TrimSpace(string(link)); strings.Contains(path, "/"+treeName+"/") && !exists(under(record, path)) {
			_ = os.RemoveAll(record) // or git prunes it in time
		}
	}
}

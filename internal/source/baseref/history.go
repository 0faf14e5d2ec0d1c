package baseref

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// History reads the commits of the checkout around the working folder.
type History struct{ root string }

// OpenHistory fails outside a checkout.
func OpenHistory(ctx context.Context) (History, error) {
	root, _, err := findCheckout(ctx, "")
	return History{root}, err
}

// Find returns the commit that a branch, tag or hash stands for.
func (h History) Find(ctx context.Context, ref string) (Commit, error) {
	hash, err := findCommit(ctx, h.root, ref)
	if err != nil {
		return Commit{}, err
	}
	return commitNamed(ctx, h.root, hash)
}

// Shallow reports whether the clone lacks older commits.
func (h History) Shallow(ctx context.Context) bool { return isShallow(ctx, h.root) }

// Line lists the commits from one to another, both included, each a parent of the
// next. It keeps to first parents where they lead back to from. It is empty if
// from is not an ancestor of to.
func (h History) Line(ctx context.Context, from, to string) ([]Commit, error) {
	first, err := commitNamed(ctx, h.root, from)
	if err != nil {
		return nil, err
	}
	later, err := commits(ctx, h.root, "--ancestry-path", from+".."+to)
	if err != nil {
		return nil, err
	}
	between := map[string]Commit{from: first}
	for _, c := range later {
		between[c.Hash] = c
	}
	var line []Commit
	for ways := []string{to}; len(line) == 0 || line[len(line)-1].Hash != from; {
		i := slices.IndexFunc(ways, func(hash string) bool { return between[hash].Hash != "" })
		if i < 0 {
			return nil, nil
		}
		line = append(line, between[ways[i]])
		ways = between[ways[i]].Parents
	}
	slices.Reverse(line)
	return line, nil
}

// Fork returns the latest common ancestor of two commits, or "" if they have none.
func (h History) Fork(ctx context.Context, a, b string) (string, error) {
	const unrelated = 1 // git merge-base's exit code
	out, err := git(ctx, h.root, "merge-base", a, b)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == unrelated {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("finding where %.12s and %.12s part: %w", a, b, err)
	}
	return strings.TrimSpace(out), nil
}

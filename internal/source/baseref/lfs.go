package baseref

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

// withoutLFS has git write a Git LFS file as the pointer that the commit holds.
// The filter would download it, and may not even be installed.
var withoutLFS = []string{"-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false"}

const (
	// pointerBytes is the most that Git LFS allows a pointer.
	pointerBytes = 1024
	// namedPointers is how many files an error names.
	namedPointers = 3
)

// pointerText matches a pointer. One with extensions does not match, since its
// object is not the file's content.
var pointerText = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$`)

// lfsStore is the folder of the LFS objects that a clone has downloaded.
type lfsStore string

func lfsStoreOf(ctx context.Context, repo string) (lfsStore, error) {
	shared, err := commonDir(ctx, repo)
	moved, _ := git(ctx, repo, "config", "lfs.storage") // fails if it is not set
	return lfsStore(filepath.Join(under(shared, cmp.Or(strings.TrimSpace(moved), "lfs")), "objects")), err
}

// fill gives the file at path its content, if it is a pointer. It reports
// whether a pointer is left, because the store lacks its object.
func (s lfsStore) fill(path string) (left bool, err error) {
	info, _ := os.Lstat(path)
	if info == nil || !info.Mode().IsRegular() || info.Size() > pointerBytes {
		return false, nil
	}
	text, err := os.ReadFile(path)
	pointer := pointerText.FindStringSubmatch(string(text))
	if pointer == nil {
		return false, err
	}
	id, size := pointer[1], pointer[2]
	object := filepath.Join(string(s), id[:2], id[2:4], id)
	if stored, _ := os.Stat(object); stored == nil || strconv.FormatInt(stored.Size(), 10) != size {
		return true, nil
	}
	// A link would be quicker, but a build that wrote to it would spoil the store.
	return false, copyFile(object, path)
}

// fillPointers fills in the LFS files of the worktree at dir from the clone at
// repo, and notes those that it lacks.
func (j *job) fillPointers(ctx context.Context, repo, commit, dir string) error {
	names, err := git(ctx, dir, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	if err != nil || names == "" {
		return err
	}
	store, err := lfsStoreOf(ctx, repo)
	if err != nil {
		return err
	}
	skip, _ := strconv.ParseBool(os.Getenv("GIT_LFS_SKIP_SMUDGE")) // unset is false
	left := pointers{repo: repo, commit: commit, skipped: skip}
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		isPointer := skip
		if !skip {
			isPointer, err = store.fill(filepath.Join(dir, name))
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if isPointer {
			left.names = append(left.names, name)
		}
	}
	if len(left.names) > 0 {
		j.pointers = append(j.pointers, left)
	}
	return nil
}

// pointers are the LFS files of one repository that were left without content.
type pointers struct {
	repo, commit string
	names        []string
	skipped      bool // as the user asked
}

// advice says how to get them.
func (p pointers) advice() string {
	list := fmt.Sprintf("%q", p.names[:min(len(p.names), namedPointers)])
	if len(p.names) > namedPointers {
		list += " and more"
	}
	text := fmt.Sprintf("Git LFS pointers stand in for %s, %s", wording.Count(len(p.names), "file"), list)
	if p.skipped {
		return text + ": if any is needed, unset GIT_LFS_SKIP_SMUDGE"
	}
	return fmt.Sprintf("%s, which rbbench does not download: to get those that are needed, run git lfs fetch origin %s --include=PATTERN in %s", text, p.commit, p.repo)
}

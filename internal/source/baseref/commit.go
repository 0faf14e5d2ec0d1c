package baseref

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Commit is one commit of a repository.
type Commit struct {
	Hash    string    `json:"commit"`
	Time    time.Time `json:"committed"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	Parents []string  `json:"-"`
}

// commits describes what git rev-list lists, in its order.
func commits(ctx context.Context, dir string, selection ...string) (list []Commit, err error) {
	out, err := git(ctx, dir, append(append([]string{"rev-list", "--encoding=UTF-8", "--format=%H%x00%P%x00%ct%x00%an%x00%s"}, selection...), "--")...)
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\x00")
		if len(fields) != 5 { // the heading that git gives each commit
			continue
		}
		seconds, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the time of commit %s: %w", fields[0], err)
		}
		list = append(list, Commit{Hash: fields[0], Parents: strings.Fields(fields[1]), Time: time.Unix(seconds, 0).UTC(), Author: fields[3], Subject: fields[4]})
	}
	return list, err
}

func commitNamed(ctx context.Context, dir, name string) (Commit, error) {
	list, err := commits(ctx, dir, "--max-count=1", name)
	if len(list) == 0 {
		return Commit{}, cmp.Or(err, fmt.Errorf("git lists no commit for %s", name))
	}
	return list[0], nil
}

// Checkout is the state of the git checkout that holds a file.
type Checkout struct {
	Head     Commit
	Moved    time.Time // when HEAD last did, as far as is known
	Modified bool      // some file that git tracks differs from Head
	Tracked  bool      // the file itself is one of those
}

// CheckoutOf looks at the checkout that holds a file or folder, and changes nothing there.
// It returns the zero value if there is none, or no git.
func CheckoutOf(ctx context.Context, file string) (c Checkout) {
	file, err := realPath(file)
	if err != nil {
		return Checkout{}
	}
	dir := filepath.Dir(file)
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		dir = file
	}
	root, err := revParse(ctx, dir, "--show-toplevel")
	if err != nil {
		return Checkout{}
	}
	if c.Head, err = commitNamed(ctx, dir, "HEAD"); err != nil {
		return Checkout{}
	}
	c.Tracked = tracks(ctx, dir, file)
	// A home folder that is kept in git holds much that has nothing to do with it.
	if home, _ := os.UserHomeDir(); !c.Tracked && SameFolder(root, home) {
		return Checkout{}
	}
	// The LFS filter stays on, or an asset that was only touched would differ from its pointer.
	changes, err := gitWith(ctx, dir, []string{"--no-optional-locks", "-c", "filter.lfs.required=false"}, "status", "--porcelain", "--untracked-files=no")
	c.Modified, c.Moved = changes != "" || err != nil, c.Head.Time
	if log, err := revParse(ctx, dir, "--git-path", "logs/HEAD"); err == nil {
		if info, err := os.Stat(under(dir, log)); err == nil {
			c.Moved = info.ModTime()
		}
	}
	return c
}

func tracks(ctx context.Context, dir, path string) bool {
	names, _ := git(ctx, dir, "ls-files", "--", ":(literal)"+path)
	return names != ""
}

// SameFolder reports whether two paths lead to one folder.
func SameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

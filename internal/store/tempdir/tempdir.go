// Package tempdir makes temporary folders that do not pile up: those of a
// process that was killed are removed by the next one that makes any.
package tempdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/store/filelock"
)

const (
	prefix = "rbbench-"
	// lockFile is locked while the folder is in use. It stays empty until the
	// lock is taken, and on a file system without locks.
	lockFile = ".rbbench-lock"
)

// Dir is a temporary folder.
type Dir struct {
	Path string
	lock *os.File
}

var firstUse sync.Once

// Make makes a folder. The caller must call Remove.
func Make() (*Dir, error) {
	firstUse.Do(removeAbandoned)
	path, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path}
	if d.lock, err = os.Create(filepath.Join(path, lockFile)); err == nil && filelock.Lock(d.lock, false) == nil {
		_, err = fmt.Fprintln(d.lock, os.Getpid())
	}
	if err != nil {
		return nil, errors.Join(err, d.Remove())
	}
	return d, nil
}

// Remove removes the folder and all in it. It may be called again, and on nil.
func (d *Dir) Remove() error {
	if d == nil {
		return nil
	}
	d.lock.Close() // Windows cannot remove an open file
	return os.RemoveAll(d.Path)
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir()) // Make says what is wrong with it
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), prefix) {
			continue
		}
		if path := filepath.Join(os.TempDir(), e.Name()); abandoned(path) {
			_ = os.RemoveAll(path) // another user's may not be ours to remove
		}
	}
}

func abandoned(dir string) bool {
	f, err := os.OpenFile(filepath.Join(dir, lockFile), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	return err == nil && info.Size() > 0 && filelock.Lock(f, false) == nil
}

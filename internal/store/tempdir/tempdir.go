// Package tempdir makes temporary folders that do not pile up: those of a
// process that was killed are removed by the next one that makes any.
package tempdir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/store/filelock"
)

const (
	prefix   = "rbbench-"
	lockFile = ".rbbench-lock" // held while the folder is in use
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
		return nil, Unusable(err)
	}
	lock, err := filelock.Hold(filepath.Join(path, lockFile))
	if err != nil {
		return nil, errors.Join(Unusable(err), os.RemoveAll(path))
	}
	return &Dir{Path: path, lock: lock}, nil
}

// Remove removes the folder and all in it. It may be called again, and on nil.
func (d *Dir) Remove() {
	if d != nil {
		d.lock.Close()           // Windows cannot remove an open file
		_ = os.RemoveAll(d.Path) // the next process clears what is left
	}
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir()) // Make says what is wrong with it
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), prefix) {
			continue
		}
		path := filepath.Join(os.TempDir(), e.Name())
		if abandoned, _ := filelock.Abandoned(filepath.Join(path, lockFile)); abandoned {
			_ = os.RemoveAll(path) // another user's may not be ours to remove
		}
	}
}

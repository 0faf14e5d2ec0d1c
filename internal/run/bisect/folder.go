package bisect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/store/filelock"
	"github.com/rbbench/rbbench/internal/store/swap"
)

const (
	// File is the stored Bisection, in the output folder.
	File = "bisect.json"
	// format is the newest version of File that this release reads, and the one it writes.
	format   = 1
	lockFile = ".rbbench-bisecting"
)

// folder is an output folder that no other search is using.
type folder struct {
	dir  string
	lock *os.File
}

// openFolder also returns the search that is stored there, or nil.
func openFolder(dir string) (*folder, *Bisection, error) {
	lockPath := filepath.Join(dir, lockFile)
	if abandoned, known := filelock.Abandoned(lockPath); known && !abandoned {
		return nil, nil, fmt.Errorf("another bisect is using %s: wait for it, or name another folder with -o", dir)
	}
	f := &folder{dir: dir}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		f.lock, err = filelock.Hold(lockPath)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("output folder %s cannot be written (%w): name another with -o", dir, swap.Cause(err))
	}
	stored, err := load(dir)
	if err != nil {
		f.close()
		return nil, nil, err
	}
	return f, stored, nil
}

func load(dir string) (*Bisection, error) {
	swap.Recover(dir)
	path := filepath.Join(dir, File)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	b := new(Bisection)
	err = json.Unmarshal(text, b) // a field of another type leaves the format readable
	if b.Format > format {
		return nil, fmt.Errorf("%s has format %d, and this release reads up to %d: use a newer rbbench, or name another folder with -o", path, b.Format, format)
	}
	whole := b.Format > 0 && b.SettingsHash != ""
	for _, p := range b.Probes {
		whole = whole && p.whole()
	}
	if err != nil || !whole {
		return nil, fmt.Errorf("%s is damaged, or is not from rbbench: remove it, or name another folder with -o", path)
	}
	return b, nil
}

func (f *folder) save(b Bisection) error {
	text, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	return swap.Write(f.dir, swap.Bytes(File, append(text, '\n')))
}

func (f *folder) close() {
	f.lock.Close()
	_ = os.Remove(f.lock.Name()) // one that is left is known to be abandoned
	_ = os.Remove(f.dir)         // fails, as it should, unless empty
}

// Package swap replaces some files of a folder, all of them or none.
//
// The new files are written into a hidden [Stage], and then moved into place
// under a journal. If a move fails, the earlier ones are undone. If the process
// is killed, whoever next opens the folder undoes them.
package swap

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/store/filelock"
)

const (
	stagePrefix = ".rbbench-stage-"
	// A stage holds these.
	lockFile = "lock"
	newDir   = "files"
	oldDir   = "old"

	// staleAge judges a stage on a file system without locks. No run lasts so long.
	staleAge = 7 * 24 * time.Hour
)

// Stage is a hidden folder in which new files are put together. It lies inside
// the folder that they are for, so that no move crosses file systems.
type Stage struct {
	dir     string   // that folder, in full
	root    string   // the stage itself
	lock    *os.File // held while the process lives; nil once the stage is closed
	created []string // the folders that Open made, deepest first
	hashes  map[string]string
}

// Open makes a stage in dir, creating that and its parents. It first clears away
// what killed processes left there. The caller must call Discard.
func Open(dir string) (*Stage, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Stage{dir: abs, hashes: map[string]string{}}
	if err := s.open(); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *Stage) open() error {
	for p := s.dir; p != filepath.Dir(p); p = filepath.Dir(p) {
		if _, err := os.Lstat(p); err == nil {
			break
		}
		s.created = append(s.created, p)
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	f, err := lockFolder(s.dir)
	if err != nil {
		return err
	}
	defer f.unlock()
	removeStale(s.dir)
	if s.root, err = os.MkdirTemp(s.dir, stagePrefix); err != nil {
		return err
	}
	if s.lock, err = filelock.Hold(filepath.Join(s.root, lockFile)); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(s.Dir(), 0o777), os.Mkdir(filepath.Join(s.root, oldDir), 0o777))
}

// Dir returns the absolute path of the folder to write the new files in.
func (s *Stage) Dir() string { return filepath.Join(s.root, newDir) }

// Files lists what is staged, without whatever a failed [Write] into the stage left.
func (s *Stage) Files() (names []string, err error) {
	err = fs.WalkDir(os.DirFS(s.Dir()), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && strings.HasPrefix(e.Name(), stagePrefix):
			return fs.SkipDir
		case !e.IsDir() && e.Name() != journalFile:
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Take moves what from has staged into s, in place of what s has.
func (s *Stage) Take(from *Stage) error {
	if from.lock == nil {
		return errClosed
	}
	if err := os.RemoveAll(s.Dir()); err != nil {
		return err
	}
	return os.Rename(from.Dir(), s.Dir())
}

var errClosed = errors.New("the files were already committed or discarded")

// Discard removes the stage, and the folders that Open made if they are empty.
// It may be called again.
func (s *Stage) Discard() {
	if s.lock != nil {
		s.lock.Close()
	}
	if s.root != "" {
		_ = os.RemoveAll(s.root) // the next process clears what is left
	}
	for _, dir := range s.created {
		removeIfEmpty(dir)
	}
	s.lock, s.created = nil, nil
}

func removeIfEmpty(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir) // fails, as it should, unless empty
	}
}

// removeStale removes the stages of processes that died. The system drops a
// lock with its process, which a process id could not tell across containers.
func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if path := filepath.Join(dir, e.Name()); e.IsDir() && strings.HasPrefix(e.Name(), stagePrefix) && stale(path) {
			_ = os.RemoveAll(path) // another user's may not be ours to remove
		}
	}
}

func stale(stage string) bool {
	entries, err := os.ReadDir(stage)
	foreign := func(e fs.DirEntry) bool { return !slices.Contains([]string{lockFile, newDir, oldDir}, e.Name()) }
	if err != nil || slices.ContainsFunc(entries, foreign) {
		return false
	}
	if abandoned, known := filelock.Abandoned(filepath.Join(stage, lockFile)); known {
		return abandoned
	}
	info, err := os.Stat(stage)
	return err == nil && time.Since(info.ModTime()) > staleAge
}

// Package store keeps results in folders. It replaces the result in an output
// folder with a finished one, and leaves every other file there alone.
package store

import (
	"errors"
	"fmt"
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
	lockFile    = "lock"
	filesDir    = "files"

	// staleAge judges a stage on a file system without locks. No run lasts so long.
	staleAge = 7 * 24 * time.Hour
)

// Stage is a hidden folder in which a result is put together. It lies inside
// the output folder, so that a commit never crosses file systems.
type Stage struct {
	name    string   // the output folder as the user wrote it
	dir     string   // and in full
	root    string   // holds lockFile and filesDir
	lock    *os.File // held while the run lives; nil once the stage is closed
	created []string // the folders that Prepare made, deepest first
}

// Prepare checks that a result can be written to dir, creating it and its
// parents, and makes a staging folder. The caller must call Commit or Discard.
func Prepare(dir string) (*Stage, error) { return prepare(dir, runKind.names()) }

// PrepareSweep is Prepare for a sweep, which writes other files.
func PrepareSweep(dir string) (*Stage, error) { return prepare(dir, sweepKind.names()) }

// PrepareSoak is Prepare for a soak.
func PrepareSoak(dir string) (*Stage, error) { return prepare(dir, soakKind.names()) }

func prepare(dir string, names []string) (*Stage, error) {
	if dir == "" {
		return nil, errors.New("the output folder has no name: give one with -o")
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, unwritable(dir, err)
	}
	s := &Stage{name: dir, dir: abs}
	if err := s.open(names); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *Stage) open(names []string) error {
	for p := s.dir; p != filepath.Dir(p); p = filepath.Dir(p) {
		if info, err := os.Stat(p); err == nil && !info.IsDir() {
			return fmt.Errorf("output folder %s: %s is a file: name a folder with -o", s.name, p)
		}
		if _, err := os.Lstat(p); err == nil {
			break
		}
		s.created = append(s.created, p)
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return unwritable(s.name, err)
	}
	manifest, _ := os.ReadFile(filepath.Join(s.dir, manifestFile)) // most folders have none
	if err := s.checkClashes(findEarlier(s.dir, manifest), names); err != nil {
		return err
	}
	removeStale(s.dir)

	var err error
	if s.root, err = os.MkdirTemp(s.dir, stagePrefix); err != nil {
		return unwritable(s.name, err)
	}
	if s.lock, err = filelock.Hold(filepath.Join(s.root, lockFile)); err != nil {
		return unwritable(s.name, err)
	}
	if err := os.Mkdir(s.Dir(), 0o777); err != nil {
		return unwritable(s.name, err)
	}
	return nil
}

// Dir returns the absolute path of the folder to write the result in.
func (s *Stage) Dir() string { return filepath.Join(s.root, filesDir) }

// Discard removes the staging folder, and the output folder if Prepare made it
// and it is empty. It does nothing after a Commit, so it can be deferred.
func (s *Stage) Discard() {
	if s.lock != nil {
		s.lock.Close()
	}
	if s.root != "" {
		_ = os.RemoveAll(s.root) // the next run clears what is left
	}
	for _, dir := range s.created {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // fails, as it should, unless empty
		}
	}
	s.lock, s.created = nil, nil
}

// removeStale removes the staging folders of runs that died. The system drops
// a lock with its process, which a process id could not tell across containers.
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
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile && e.Name() != filesDir }) {
		return false
	}
	if abandoned, known := filelock.Abandoned(filepath.Join(stage, lockFile)); known {
		return abandoned
	}
	info, err := os.Stat(stage)
	return err == nil && time.Since(info.ModTime()) > staleAge
}

func unwritable(dir string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("output folder %s cannot be written (%w): name another with -o", dir, err)
}

// Package store keeps results in folders. It replaces the result in an output
// folder whole or not at all, and leaves every other file there alone.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// Stage is a hidden folder in which a result is put together.
type Stage struct {
	files     *swap.Stage
	name      string // the output folder as the user wrote it
	kind      *Kind
	scenarios []string
}

// Prepare checks that a result of some kind can be written to dir, creating it
// and its parents, and makes a stage. With scenarios, there is a result for each,
// in a folder of its name. The caller must call Discard.
func Prepare(dir string, k *Kind, scenarios ...string) (*Stage, error) {
	if dir == "" {
		return nil, errors.New("the output folder has no name: give one with -o")
	}
	for p := filepath.Clean(dir); p != filepath.Dir(p); p = filepath.Dir(p) {
		if info, err := os.Stat(p); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("output folder %s: %s is a file: name a folder with -o", dir, p)
		}
	}
	swap.Recover(dir)
	files, err := swap.Open(dir)
	if err != nil {
		return nil, unwritable(dir, err)
	}
	s := &Stage{files, dir, k, scenarios}
	if err := s.open(); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func (s *Stage) open() error {
	var names []string
	folders := []string{"."}
	if len(s.scenarios) > 0 {
		names, folders = scenarioSet.files(), s.scenarios
	}
	for _, scenario := range s.scenarios {
		if err := checkScenarioFolder(filepath.Join(s.name, scenario)); err != nil {
			return err
		}
	}
	for _, folder := range folders {
		for _, name := range s.kind.files() {
			names = append(names, path.Join(folder, name))
		}
		for _, name := range s.kind.folders {
			names = append(names, path.Join(folder, name)+"/")
		}
		if err := os.MkdirAll(filepath.Join(s.Dir(), folder), 0o777); err != nil {
			return unwritable(s.name, err)
		}
	}
	// Under the folder's lock, or another run's files could be caught half replaced.
	return s.files.Locked(func() error { return findOwned(s.name, s.scenarios...).check(names...) })
}

// checkScenarioFolder fails if files could not be moved into dir from above it.
func checkScenarioFolder(dir string) error {
	switch info, err := os.Lstat(dir); {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a link, and a folder of scenarios is replaced in one piece: remove it, and link the folder above it instead", dir)
	case err == nil && info.IsDir():
		trial, err := swap.Open(dir)
		if err != nil {
			return unwritable(dir, err)
		}
		trial.Discard()
	}
	return nil
}

// Dir returns the absolute path of the folder to write the result in.
func (s *Stage) Dir() string { return s.files.Dir() }

// Discard removes the stage, and the output folder if Prepare made it and it is
// empty. It can be deferred.
func (s *Stage) Discard() { s.files.Discard() }

// Explain names the output folder where err names the stage, which will be gone
// when the user reads it.
func (s *Stage) Explain(err error) error {
	if err == nil || !strings.Contains(err.Error(), s.Dir()) {
		return err
	}
	return reworded{strings.ReplaceAll(err.Error(), s.Dir(), s.name), err}
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

func unwritable(dir string, err error) error {
	return fmt.Errorf("output folder %s cannot be written (%w): name another with -o", dir, swap.Cause(err))
}

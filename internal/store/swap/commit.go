package swap

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// Change is one replacement. Names are relative to the folder, with forward slashes.
type Change struct {
	// Remove are taken away first, in this order.
	Remove []string
	// Add are staged files, which arrive in this order. Each takes the place of
	// any file of its name.
	Add []string
}

// BeforeWrite is called before each write to a disk. Tests set it, to fail the
// write or to kill the process.
var BeforeWrite = func() error { return nil }

// Commit makes the change that plan returns. No other commit in the folder runs
// meanwhile, so what plan sees there still holds; plan must not call [Recover].
// After an error the folder is as it was.
func (s *Stage) Commit(plan func() (Change, error)) error {
	if s.lock == nil {
		return errClosed
	}
	f, err := lockFolder(s.dir)
	if err != nil {
		return err
	}
	defer f.unlock()
	change, err := plan()
	if err != nil {
		return err
	}
	j, err := s.journalOf(change)
	if err != nil {
		return err
	}
	if err := f.record(j); err != nil {
		return err
	}
	err = j.apply(f.root, change.Remove)
	if f.finish(j) == nil {
		return err
	}
	s.root = "" // it must stay, for the next process to try again
	s.Discard()
	if err != nil {
		return fmt.Errorf("%w, so the next rbbench command on this folder will put its files back", Cause(err))
	}
	return nil
}

// journal holds what it takes to undo a change.
type journal struct {
	Stage string `json:"stage"`
	// Old are the files that are set aside, each under its index here.
	Old []string `json:"old"`
	New []hashed `json:"new"`
}

type hashed struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

func (j journal) aside(i int) string        { return path.Join(j.Stage, oldDir, strconv.Itoa(i)) }
func (j journal) staged(name string) string { return path.Join(j.Stage, newDir, name) }

func (s *Stage) journalOf(c Change) (journal, error) {
	j, seen := journal{Stage: filepath.Base(s.root)}, map[string]bool{}
	for _, name := range slices.Concat(c.Remove, c.Add) {
		info, err := os.Lstat(filepath.Join(s.dir, name))
		if err != nil || seen[name] {
			continue
		}
		if info.IsDir() {
			return j, fmt.Errorf("%s is a folder, and a file needs its name", name)
		}
		j.Old, seen[name] = append(j.Old, name), true
	}
	for _, name := range c.Add {
		hash, err := s.hash(name)
		if err != nil {
			return j, err
		}
		j.New = append(j.New, hashed{name, hash})
	}
	return j, nil
}

func (j journal) apply(root *os.Root, remove []string) error {
	for i, name := range j.Old {
		// A second link leaves a file in view until its successor takes its place.
		if !slices.Contains(remove, name) && root.Link(name, j.aside(i)) == nil {
			continue
		}
		if err := move(root, name, j.aside(i)); err != nil {
			return err
		}
	}
	for _, f := range j.New {
		if err := move(root, j.staged(f.Name), f.Name); err != nil {
			return err
		}
	}
	return nil
}

// finish undoes the change unless its last file has arrived, and removes the
// folders that are left empty. It may itself be cut short and called again.
func (j journal) finish(root *os.Root) error {
	emptied := j.Old
	if len(j.New) > 0 && exists(root, j.staged(j.New[len(j.New)-1].Name)) {
		if err := j.undo(root); err != nil {
			return err
		}
		emptied = nil
		for _, f := range j.New {
			emptied = append(emptied, f.Name)
		}
	}
	for _, name := range emptied {
		for dir := path.Dir(name); dir != "." && fs.ValidPath(dir); dir = path.Dir(dir) {
			if info, err := root.Lstat(dir); err == nil && info.IsDir() {
				_ = root.Remove(dir) // fails, as it should, unless empty
			}
		}
	}
	return nil
}

// undo leaves alone any file that the user has written since the change began.
func (j journal) undo(root *os.Root) error {
	for _, f := range slices.Backward(j.New) {
		if exists(root, j.staged(f.Name)) || Hash(root.FS(), f.Name) != f.Hash {
			continue
		}
		if err := move(root, f.Name, j.staged(f.Name)); err != nil {
			return err
		}
	}
	for i, name := range slices.Backward(j.Old) {
		if exists(root, name) || !exists(root, j.aside(i)) {
			continue
		}
		if err := move(root, j.aside(i), name); err != nil {
			return err
		}
	}
	return nil
}

func move(root *os.Root, from, to string) error {
	if err := BeforeWrite(); err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	return root.Rename(from, to)
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}

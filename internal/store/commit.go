package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/store/filelock"
	"github.com/rbbench/rbbench/result"
)

// Commit moves the staged files into the output folder, in place of the earlier
// result's, and removes the stage. The old summary, such as result.json, goes first
// and the new one comes last, so a folder that has one holds a whole result.
func (s *Stage) Commit() error {
	if s.lock == nil {
		return fmt.Errorf("output folder %s: the result was already committed or discarded", s.name)
	}
	defer s.Discard()
	if err := s.commit(); err != nil {
		return fmt.Errorf("storing the result in %s: %w", s.name, err)
	}
	return nil
}

func (s *Stage) commit() error {
	staged, err := listFiles(s.Dir())
	if err != nil {
		return err
	}
	summary := kindOf(staged).summary
	if !slices.Contains(staged, summary) {
		return fmt.Errorf("it is unfinished, with no %s", resultFile)
	}
	// A root keeps a link or an edited manifest from reaching other folders.
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()

	manifest, err := root.OpenFile(manifestFile, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer manifest.Close()
	_ = filelock.Lock(manifest, true) // runs that finish together take turns, where the file system allows
	text, err := io.ReadAll(manifest)
	if err != nil {
		return err
	}
	old := findEarlier(s.dir, text)
	if err := s.checkClashes(old, staged); err != nil {
		return err
	}

	// Should the run die half way, the next one finds both sets listed.
	if err := writeManifest(manifest, slices.Concat(old.files, staged)); err != nil {
		return err
	}
	if old.kind != nil {
		for _, name := range slices.Concat([]string{old.kind.summary}, old.files) {
			if err := removeFile(root, name); err != nil {
				return err
			}
		}
	}
	from := path.Join(filepath.Base(s.root), filesDir)
	for _, name := range staged {
		if name == summary {
			continue
		}
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.Rename(path.Join(from, name), name); err != nil {
			return err
		}
	}
	if err := writeManifest(manifest, staged); err != nil {
		return err
	}
	return root.Rename(path.Join(from, summary), summary)
}

func listFiles(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// removeFile removes a file, and the folders that this leaves empty.
func removeFile(root *os.Root, name string) error {
	if info, _ := root.Lstat(name); info == nil || info.IsDir() {
		return nil
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, _ := root.Lstat(dir); info != nil && info.IsDir() {
			_ = root.Remove(dir) // fails, as it should, unless empty
		}
	}
	return nil
}

// writeManifest writes in place, since the lock belongs to the open file.
func writeManifest(f *os.File, names []string) error {
	text, err := json.MarshalIndent(names, "", "  ")
	if err != nil {
		return err
	}
	text = append(text, '\n')
	if _, err := f.WriteAt(text, 0); err != nil {
		return err
	}
	return f.Truncate(int64(len(text)))
}

// Publish moves what is staged into its folder, and returns where it went: what
// was interrupted goes beside a finished result, not over it.
func (s *Stage) Publish(interrupted bool) (dir string, err error) {
	if interrupted && holdsFinished(s.dir) {
		beside, err := Prepare(filepath.Join(s.name, "interrupted"))
		if err != nil {
			return "", err
		}
		defer beside.Discard()
		if err := os.CopyFS(beside.Dir(), os.DirFS(s.Dir())); err != nil {
			return "", err
		}
		return beside.Publish(false)
	}
	if err := s.Commit(); err != nil {
		return "", err
	}
	forgetPauses(s.dir)
	return s.name, nil
}

// holdsFinished reports whether dir has a run, a sweep or a soak that was not interrupted.
func holdsFinished(dir string) bool {
	if res, err := result.Load(dir); err == nil {
		return !res.Interrupted
	}
	if soak, err := result.LoadSoak(dir); err == nil {
		return !soak.Interrupted
	}
	sweep, err := result.LoadSweep(dir)
	return err == nil && !sweep.Interrupted
}

package swap

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a file to write. Its name has forward slashes.
type File struct {
	Name string
	Fill func(*bufio.Writer) error
}

// Bytes is the file that holds data.
func Bytes(name string, data []byte) File {
	return File{name, func(w *bufio.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// Write puts files into dir, all or none, and creates it if need be. Each name
// that was there holds a whole file throughout.
func Write(dir string, files ...File) error { return write(dir, files, false) }

// WriteListed is Write for files that belong to the result in dir. They join its
// manifest, if it has one.
func WriteListed(dir string, files ...File) error { return write(dir, files, true) }

func write(dir string, files []File, listed bool) error {
	s, err := Open(dir)
	if err != nil {
		return fmt.Errorf("writing in %s: %w", dir, Cause(err))
	}
	defer s.Discard()
	var names []string
	for _, f := range files {
		if err := s.write(f); err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(dir, f.Name), Cause(err))
		}
		names = append(names, f.Name)
	}
	err = s.Commit(func() (Change, error) {
		m := ReadManifest(os.DirFS(dir))
		if !listed || m == nil {
			return Change{Add: names}, nil
		}
		return Change{Add: append([]string{HashesFile, ListFile}, names...)}, s.List(".", names, m)
	})
	if err != nil {
		return fmt.Errorf("writing in %s: %w", dir, Cause(err))
	}
	return nil
}

func (s *Stage) write(f File) error {
	path := filepath.Join(s.Dir(), f.Name)
	delete(s.hashes, f.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(f.Fill(w), BeforeWrite(), w.Flush(), file.Close())
}

// Cause leaves out the path of a failed call, which may be a stage's and then
// means nothing to the user.
func Cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

package swap

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/zeebo/xxh3"
)

// The two files of a manifest: a JSON list of names, and an object with the hash
// of each. The list includes the second, so that a release which knows only the
// list removes both.
const (
	ListFile   = ".rbbench-files"
	HashesFile = ".rbbench-hashes"
)

// maxListBytes is far above the manifest or the summary of any result.
const maxListBytes = 64 << 20

// Manifest maps the files of a result to their hashes. A hash is empty if the
// release that wrote the file kept none.
type Manifest map[string]string

// ReadManifest returns the manifest of a folder, or nil.
func ReadManifest(dir fs.FS) Manifest {
	var names []string
	if json.Unmarshal(ReadSmall(dir, ListFile), &names) != nil || len(names) == 0 {
		return nil
	}
	m, hashes := Manifest{}, Manifest{}
	if slices.Contains(names, HashesFile) {
		_ = json.Unmarshal(ReadSmall(dir, HashesFile), &hashes) // the names alone will do
	}
	for _, name := range names {
		if name != HashesFile {
			m[name] = hashes[name]
		}
	}
	return m
}

// List stages a manifest in the stage's folder dir. It has the staged files of
// those names, which are relative to dir, and the rest of kept.
func (s *Stage) List(dir string, names []string, kept Manifest) error {
	m := Manifest{}
	maps.Copy(m, kept)
	for _, name := range names {
		var err error
		if m[name], err = s.hash(path.Join(dir, name)); err != nil {
			return err
		}
	}
	list := append(slices.Sorted(maps.Keys(m)), HashesFile)
	return errors.Join(s.write(jsonFile(path.Join(dir, ListFile), list)), s.write(jsonFile(path.Join(dir, HashesFile), m)))
}

func jsonFile[T []string | Manifest](name string, value T) File {
	return File{name, func(w *bufio.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}}
}

// openPlain refuses anything but a plain file, since a pipe could block for ever.
func openPlain(dir fs.FS, name string) (fs.File, bool) {
	if info, err := fs.Stat(dir, name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	f, err := dir.Open(name)
	return f, err == nil
}

// ReadSmall returns a manifest or a summary, or nil if it cannot be read.
func ReadSmall(dir fs.FS, name string) []byte {
	f, ok := openPlain(dir, name)
	if !ok {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, maxListBytes)) // a part does not parse
	return text
}

// Hash identifies a file's content. It is empty if that cannot be read.
func Hash(dir fs.FS, name string) string {
	f, ok := openPlain(dir, name)
	if !ok {
		return ""
	}
	defer f.Close()
	hash, _ := hashOf(f)
	return hash
}

// HashBytes is the [Hash] of a file that holds data.
func HashBytes(data []byte) string {
	hash, _ := hashOf(bytes.NewReader(data))
	return hash
}

func hashOf(r io.Reader) (string, error) {
	h := xxh3.New()
	if _, err := io.Copy(h, r); err != nil {
		return "", err
	}
	return fmt.Sprintf("%016x", h.Sum64()), nil
}

// hash is the Hash of a staged file, which must not change afterwards. It also
// flushes the file, as some disks say only then that they are full.
func (s *Stage) hash(name string) (string, error) {
	if hash, known := s.hashes[name]; known {
		return hash, nil
	}
	f, err := os.OpenFile(filepath.Join(s.Dir(), name), os.O_RDWR, 0) // Windows flushes no other
	if err != nil {
		return "", err
	}
	hash, err := hashOf(f)
	if err = errors.Join(err, flush(f), f.Close()); err != nil {
		return "", err
	}
	s.hashes[name] = hash
	return hash, nil
}

// flush forgives a file system that has no such call.
func flush(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

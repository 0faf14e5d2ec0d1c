package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// debugRoot is where distributions install debug files. Tests move it.
var debugRoot = "/usr/lib/debug"

// BuildID returns the linker's id of the library in hex, or "".
func (f *File) BuildID() string { return buildID(f.elf) }

func buildID(e *elf.File) string {
	const header = 16 // three words, and the owner "GNU\0"
	if note := contents(e, ".note.gnu.build-id"); len(note) > header {
		return hex.EncodeToString(note[header:])
	}
	return ""
}

func contents(e *elf.File, section string) []byte {
	if s := e.Section(section); s != nil {
		if data, err := s.Data(); err == nil {
			return data
		}
	}
	return nil
}

// openDebugFile looks where GDB does. It passes over a file of another build,
// whose names would be wrong.
func (f *File) openDebugFile() *elf.File {
	if f.elf.Section(".debug_info") != nil {
		return nil
	}
	var paths []string
	id := f.BuildID()
	if id != "" {
		paths = append(paths, filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))
	}
	link := contents(f.elf, ".gnu_debuglink")
	if end := bytes.IndexByte(link, 0); end > 0 && end+4 < len(link) {
		dir, _ := filepath.Abs(filepath.Dir(f.path))
		for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugRoot, dir)} {
			if path := filepath.Join(folder, string(link[:end])); path != filepath.Join(dir, filepath.Base(f.path)) {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		e, err := elf.Open(path)
		if err != nil {
			continue
		}
		if id != "" && buildID(e) == id || id == "" && hasChecksum(path, f.elf.ByteOrder.Uint32(link[len(link)-4:])) {
			return e
		}
		e.Close()
	}
	return nil
}

func hasChecksum(path string, want uint32) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return err == nil && sum.Sum32() == want
}

package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// debugRoot is where distributions install debug files. Tests move it.
var debugRoot = "/usr/lib/debug"

func (f *elfImage) buildID() string { return buildID(f.elf) }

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
func (f *elfImage) openDebugFile() *elf.File {
	if f.elf.Section(".debug_info") != nil {
		return nil
	}
	var paths []string
	id := f.buildID()
	if id != "" {
		paths = append(paths, filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug"))
	}
	linked, sum := debugLink(f.path, contents(f.elf, ".gnu_debuglink"))
	for _, path := range append(paths, linked...) {
		e, err := elf.Open(path)
		if err != nil {
			continue
		}
		if id != "" && buildID(e) == id || id == "" && hasChecksum(path, sum) {
			return e
		}
		e.Close()
	}
	return nil
}

// debugLink reads a library's .gnu_debuglink: where its debug file may be, and that
// file's checksum.
func debugLink(library string, link []byte) (paths []string, sum uint32) {
	end := bytes.IndexByte(link, 0)
	at := (end + 4) / 4 * 4 // the name is padded
	if end <= 0 || at+4 > len(link) {
		return nil, 0
	}
	dir, _ := filepath.Abs(filepath.Dir(library))
	for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugRoot, dir)} {
		if path := filepath.Join(folder, string(link[:end])); path != filepath.Join(dir, filepath.Base(library)) {
			paths = append(paths, path)
		}
	}
	return paths, binary.LittleEndian.Uint32(link[at:])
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

// Package debugfile finds the separate debug file of a stripped library. It looks where
// GDB does, and passes over a file of another build, whose names would be wrong.
package debugfile

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// root is where distributions install debug files. Tests move it.
var root = "/usr/lib/debug"

// BuildID returns a file's in hex, or "" if it has none.
func BuildID(e *elf.File) string {
	const header = 16 // three words, and the owner "GNU\0"
	if note := Contents(e.Section(".note.gnu.build-id")); len(note) > header {
		return hex.EncodeToString(note[header:])
	}
	return ""
}

// Contents is a section's bytes. One that is missing or damaged has none.
func Contents[S interface {
	comparable
	Data() ([]byte, error)
}](section S) []byte {
	var missing S
	if section == missing {
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return nil
	}
	return data
}

// OpenELF opens the debug file of e, which is at library. It returns nil if there is none,
// or if e has its own debug information.
func OpenELF(library string, e *elf.File) *elf.File {
	if e.Section(".debug_info") != nil {
		return nil
	}
	var paths []string
	id := BuildID(e)
	if id != "" {
		paths = append(paths, filepath.Join(root, ".build-id", id[:2], id[2:]+".debug"))
	}
	linked, sum := readLink(library, Contents(e.Section(".gnu_debuglink")))
	for _, path := range append(paths, linked...) {
		debug, err := elf.Open(path)
		if err != nil {
			continue
		}
		if id != "" && BuildID(debug) == id || id == "" && hasChecksum(path, sum) {
			return debug
		}
		debug.Close()
	}
	return nil
}

// OpenPE is OpenELF for a DLL with DWARF.
func OpenPE(library string, p *pe.File) *pe.File {
	if p.Section(".debug_info") != nil {
		return nil
	}
	paths, sum := readLink(library, Contents(p.Section(".gnu_debuglink")))
	for _, path := range paths {
		if hasChecksum(path, sum) {
			debug, _ := pe.Open(path) // without it, the DLL counts as stripped
			return debug
		}
	}
	return nil
}

// readLink reads a library's .gnu_debuglink: where its debug file may be, and that
// file's checksum.
func readLink(library string, link []byte) (paths []string, sum uint32) {
	end := bytes.IndexByte(link, 0)
	at := (end + 4) / 4 * 4 // the name is padded
	if end <= 0 || at+4 > len(link) {
		return nil, 0
	}
	dir, _ := filepath.Abs(filepath.Dir(library))
	for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(root, dir)} {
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

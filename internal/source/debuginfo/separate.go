package debuginfo

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
)

// installed is where distributions put debug files.
const installed = "/usr/lib/debug"

// separateELF finds the debug file of just this build, by its id or its link, or nil.
func (m *image) separateELF(path string, e *elf.File) *elf.File {
	const section, header = ".note.gnu.build-id", 16
	if note := data(e.Section(section)); len(note) > header+1 {
		if debug, err := elf.Open(fmt.Sprintf("%s/.build-id/%x/%x.debug", installed, note[header:header+1], note[header+1:])); err == nil {
			m.files = append(m.files, debug)
			return debug
		}
	}
	debug, _ := elf.NewFile(linkedFile(path, data(e.Section(".gnu_debuglink"))))
	return debug
}

func (m *image) separatePE(path string, p *pe.File) *pe.File {
	debug, _ := pe.NewFile(linkedFile(path, data(p.Section(".gnu_debuglink"))))
	return debug
}

// linkedFile reads the file that a .gnu_debuglink names: a name, padded to four bytes, and
// a checksum. It is empty if there is no such file.
func linkedFile(path string, link []byte) *bytes.Reader {
	name, _, _ := bytes.Cut(link, []byte{0})
	if at := len(name)&^3 + 4; len(link) >= at+4 {
		dir, _ := filepath.Abs(filepath.Dir(path))
		for _, folder := range []string{dir, dir + "/.debug", installed + dir} {
			contents, err := os.ReadFile(filepath.Join(folder, filepath.Base(string(name))))
			if err == nil && crc32.ChecksumIEEE(contents) == binary.LittleEndian.Uint32(link[at:]) {
				return bytes.NewReader(contents)
			}
		}
	}
	return bytes.NewReader(nil)
}

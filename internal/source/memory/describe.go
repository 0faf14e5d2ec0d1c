package memory

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/source/debuginfo"
)

// describe names the word of the state at an address. parts are those that have it.
func (m *Memory) describe(address uintptr, parts [][]byte) string {
	offset := uintptr(0)
	for _, g := range m.globals {
		if g.holds(address) {
			return m.variable(g, address, offset+address-g.start)
		}
		offset += g.size()
	}
	offset = 0
	for saved := parts[len(parts)-1]; ; {
		heap, ok := m.firstHeap(saved)
		if !ok || heap.holds(address) {
			return fmt.Sprintf("the pointer at %s[%d]", ArenaPart, offset+address-heap.start)
		}
		offset, saved = offset+heap.size(), saved[heap.size():]
	}
}

// variable names the field at an address in g, or else gives its offset in the part.
func (m *Memory) variable(g globals, address, offset uintptr) string {
	library := filepath.Base(g.path)
	unnamed := fmt.Sprintf("the pointer at %s[%d], in %s,", GlobalsPart, offset, library)
	file, err := debuginfo.Open(g.path)
	if err != nil {
		return unnamed
	}
	defer file.Close()
	at := uint64(address - g.base)
	if g.threadLocal {
		at = uint64(address - g.start)
	}
	for _, v := range file.Variables() {
		if v.ThreadLocal != g.threadLocal || at-v.Address >= uint64(v.Size) {
			continue
		}
		name, place := v.Name, library
		if field := v.Layout().At(int(at - v.Address)).Path; field == "" || strings.HasPrefix(field, "[") {
			name += field
		} else {
			name += "." + field
		}
		if v.File != "" {
			place = fmt.Sprintf("%s:%d", filepath.Base(v.File), v.Line)
		}
		return fmt.Sprintf("the variable %s (%s)", name, place)
	}
	return unnamed
}

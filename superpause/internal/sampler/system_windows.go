package sampler

import (
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func threadID() int { return int(windows.GetCurrentThreadId()) }

// ownMemory gives nothing for a read that is partly out of bounds.
type ownMemory struct{}

func openMemory() (memory, error) { return ownMemory{}, nil }

func (ownMemory) Close() error { return nil }

func (ownMemory) ReadAt(buffer []byte, address int64) (n int, err error) {
	var read uintptr
	if len(buffer) > 0 {
		err = windows.ReadProcessMemory(windows.CurrentProcess(), uintptr(address), &buffer[0], uintptr(len(buffer)), &read)
	}
	return int(read), err
}

// executableRegions gives each part of a DLL its distance from the DLL's base as its offset.
func executableRegions() (regions []*region) {
	const executable = windows.PAGE_EXECUTE | windows.PAGE_EXECUTE_READ | windows.PAGE_EXECUTE_READWRITE | windows.PAGE_EXECUTE_WRITECOPY
	var m windows.MemoryBasicInformation
	var last *region
	var lastBase uintptr
	for at := uintptr(0); windows.VirtualQuery(at, &m, unsafe.Sizeof(m)) == nil; at = m.BaseAddress + m.RegionSize {
		start, end := uint64(m.BaseAddress), uint64(m.BaseAddress+m.RegionSize)
		switch {
		case m.State != windows.MEM_COMMIT || m.Protect&executable == 0:
		case last != nil && last.end == start && lastBase == m.AllocationBase:
			last.end = end
		default:
			last, lastBase = &region{start: start, end: end, offset: start - uint64(m.AllocationBase), path: moduleAt(m.AllocationBase)}, m.AllocationBase
			regions = append(regions, last)
		}
	}
	return regions
}

// moduleAt returns the path of the DLL that is loaded at base, with forward slashes.
func moduleAt(base uintptr) string {
	name := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetModuleFileName(windows.Handle(base), &name[0], uint32(len(name))); err != nil {
		return generated
	}
	return filepath.ToSlash(strings.TrimPrefix(windows.UTF16ToString(name), `\\?\`))
}

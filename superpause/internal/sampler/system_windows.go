package sampler

import (
	"cmp"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func threadID() int { return int(windows.GetCurrentThreadId()) }

// processMemory gives nothing for a read that is partly out of bounds.
type processMemory struct{ handle windows.Handle }

func (p process) open() (windows.Handle, error) {
	return windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, cmp.Or(uint32(p), windows.GetCurrentProcessId()))
}

func executableOf(p process) string {
	handle, err := p.open()
	if err != nil {
		return ""
	}
	defer processMemory{handle}.Close()
	return moduleAt(handle, 0)
}

func openMemory(of process) (memory, error) {
	handle, err := of.open()
	return processMemory{handle}, err
}

func (m processMemory) Close() error { return windows.CloseHandle(m.handle) }

func (m processMemory) ReadAt(buffer []byte, address int64) (n int, err error) {
	var read uintptr
	if len(buffer) > 0 {
		err = windows.ReadProcessMemory(m.handle, uintptr(address), &buffer[0], uintptr(len(buffer)), &read)
	}
	return int(read), err
}

// executableRegions gives each part of a DLL its distance from the DLL's base as its offset.
func executableRegions(of process) (regions []*region) {
	handle, err := of.open()
	if err != nil {
		return nil
	}
	defer processMemory{handle}.Close()
	const executable = windows.PAGE_EXECUTE | windows.PAGE_EXECUTE_READ | windows.PAGE_EXECUTE_READWRITE | windows.PAGE_EXECUTE_WRITECOPY
	var m windows.MemoryBasicInformation
	var last *region
	var lastBase uintptr
	for at := uintptr(0); windows.VirtualQueryEx(handle, at, &m, unsafe.Sizeof(m)) == nil; at = m.BaseAddress + m.RegionSize {
		start, end := uint64(m.BaseAddress), uint64(m.BaseAddress+m.RegionSize)
		switch {
		case m.State != windows.MEM_COMMIT || m.Protect&executable == 0:
		case last != nil && last.end == start && lastBase == m.AllocationBase:
			last.end = end
		default:
			last, lastBase = &region{start: start, end: end, offset: start - uint64(m.AllocationBase), path: moduleAt(handle, m.AllocationBase)}, m.AllocationBase
			regions = append(regions, last)
		}
	}
	return regions
}

// moduleAt returns the path of the DLL that is loaded at base, or for 0 of the executable, with forward slashes.
func moduleAt(process windows.Handle, base uintptr) string {
	name := make([]uint16, windows.MAX_LONG_PATH)
	if err := windows.GetModuleFileNameEx(process, windows.Handle(base), &name[0], uint32(len(name))); err != nil {
		return generated
	}
	return filepath.ToSlash(strings.TrimPrefix(windows.UTF16ToString(name), `\\?\`))
}

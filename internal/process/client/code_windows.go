package client

import (
	"unsafe"

	"github.com/google/pprof/profile"
	"golang.org/x/sys/windows"
)

// codeOf returns where a process has its DLLs. An offset in one counts from its base.
func codeOf(pid int) (code []*profile.Mapping) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPMODULE, uint32(pid))
	if err != nil {
		return nil // a crash is reported all the same
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	var m windows.ModuleEntry32
	m.Size = uint32(unsafe.Sizeof(m))
	if windows.Module32First(snapshot, &m) != nil { // the first is the executable
		return nil
	}
	for windows.Module32Next(snapshot, &m) == nil {
		base := uint64(m.ModBaseAddr)
		code = append(code, &profile.Mapping{Start: base, Limit: base + uint64(m.ModBaseSize), File: windows.UTF16ToString(m.ExePath[:])})
	}
	return code
}

package server

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

func threadVariables(string) uintptr { return 0 }

func movingMemory() (list []protocol.Mapping) {
	var m windows.MemoryBasicInformation
	for at := uintptr(0); windows.VirtualQuery(at, &m, unsafe.Sizeof(m)) == nil && m.RegionSize > 0; at = m.BaseAddress + m.RegionSize {
		if m.State == windows.MEM_COMMIT {
			list = append(list, protocol.Mapping{Start: uint64(m.BaseAddress), End: uint64(m.BaseAddress + m.RegionSize)})
		}
	}
	return list
}

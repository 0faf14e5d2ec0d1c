//go:build amd64 || arm64

package server

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// threadVariables is where this thread has a loaded library's thread-local variables, or 0.
func threadVariables(library string) uintptr {
	const moduleID = 9 // RTLD_DI_TLS_MODID
	handle, _ := purego.Dlopen(library, purego.RTLD_NOW)
	info, _ := purego.Dlsym(purego.RTLD_DEFAULT, "dlinfo")
	locate, _ := purego.Dlsym(purego.RTLD_DEFAULT, "__tls_get_addr")
	if handle == 0 || info == 0 || locate == 0 {
		return 0
	}
	index := new(struct{ module, offset uintptr })
	var lent runtime.Pinner
	lent.Pin(index)
	defer lent.Unpin()
	if int32(dl.Call(info, handle, moduleID, uintptr(unsafe.Pointer(index)))) != 0 || index.module == 0 {
		return 0
	}
	return dl.Call(locate, uintptr(unsafe.Pointer(index)))
}

// movingMemory leaves out this program's own, which is at addresses that ordinary numbers reach.
func movingMemory() (list []protocol.Mapping) {
	maps, _ := os.ReadFile("/proc/self/maps") // without it, only a type can tell an address
	for line := range strings.Lines(string(maps)) {
		var m protocol.Mapping
		var access string
		_, err := fmt.Sscanf(line, "%x-%x %s", &m.Start, &m.End, &access)
		if err == nil && access[0] == 'r' && (m.Start > math.MaxUint32 || strings.HasSuffix(line, "[heap]\n")) {
			list = append(list, m)
		}
	}
	return list
}

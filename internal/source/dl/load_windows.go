//go:build amd64 || arm64

package dl

import (
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/windows"
)

func load(path string) (uintptr, error) {
	// The altered path finds the library's dependencies beside it.
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_WITH_ALTERED_SEARCH_PATH)
	switch {
	case errors.Is(err, windows.ERROR_MOD_NOT_FOUND):
		return 0, errors.New("it needs a DLL that is missing: put that beside it or on PATH (dumpbin /dependents lists them)")
	case errors.Is(err, windows.ERROR_PROC_NOT_FOUND):
		return 0, errors.New("it needs a function that one of its DLLs lacks: use the DLLs that it was linked with")
	case err != nil:
		return 0, fmt.Errorf("cannot load it: %w", err)
	}
	return uintptr(handle), nil
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name) // 0 if missing
	return address
}

func systemFunctions() Functions {
	id := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetCurrentThreadId").Addr()
	return Functions{Calloc: windows.NewLazySystemDLL("msvcrt.dll").NewProc("calloc").Addr(), ThreadID: id, QuickThreadID: id}
}

func call(fn uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(fn, args...)
	return result
}

// Callback returns a C function void(void *) that calls fn. A process can make
// about 2,000.
func Callback(fn func(arg uintptr)) uintptr {
	return syscall.NewCallback(func(arg uintptr) uintptr { fn(arg); return 0 })
}

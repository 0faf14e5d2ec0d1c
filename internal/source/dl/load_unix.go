//go:build (linux || darwin) && (amd64 || arm64)

package dl

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

func load(path string) (uintptr, error) {
	// The loader keeps its last error by thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Binding now finds a missing symbol here, and keeps the loader out of the first tick.
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err == nil {
		return handle, nil
	}
	cause := strings.TrimPrefix(err.Error(), path+": ")
	switch lower := strings.ToLower(cause); {
	case strings.Contains(lower, "undefined symbol"), strings.Contains(lower, "symbol not found"):
		return 0, fmt.Errorf("%s: link the library with the code that defines it", cause)
	case strings.Contains(lower, "cannot open shared object file"):
		return 0, fmt.Errorf("it needs %s: install that library, or add its folder to LD_LIBRARY_PATH", cause)
	case strings.Contains(lower, "library not loaded"):
		return 0, fmt.Errorf("%s: install that library, or add its folder to DYLD_LIBRARY_PATH", cause)
	case strings.Contains(lower, "position-independent executable"):
		return 0, fmt.Errorf("%s: link it with -shared", cause)
	}
	return 0, fmt.Errorf("cannot load it: %s", cause)
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // 0 if missing
	return address
}

func systemFunctions() Functions {
	quick := lookup(purego.RTLD_DEFAULT, "pthread_self")
	// macOS lacks gettid, as does glibc before 2.30.
	return Functions{Calloc: lookup(purego.RTLD_DEFAULT, "calloc"), ThreadID: cmp.Or(lookup(purego.RTLD_DEFAULT, "gettid"), quick), QuickThreadID: quick}
}

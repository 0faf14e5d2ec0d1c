// Package dl loads shared libraries and calls into them, without cgo.
package dl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"
)

// Library is a loaded shared library. It stays loaded until the process ends.
type Library struct{ handle uintptr }

// Open loads the library in the file at path, which runs its initialisers.
func Open(path string) (*Library, error) {
	absolute, err := checked(path)
	if err != nil {
		return nil, err
	}
	handle, err := load(absolute)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Library{handle}, nil
}

// Preloader returns a function that loads a library on Linux and allocates nothing. Open
// then finds it loaded, or says why it is not. Inlined, the name could be on a stack.
//
//go:noinline
func Preloader(path string) (func(), error) {
	const bindNow = 2 // RTLD_NOW, as in Open
	absolute, err := checked(path)
	name, dlopen := append([]byte(absolute), 0), Global("dlopen")
	return func() {
		Call(dlopen, uintptr(unsafe.Pointer(&name[0])), bindNow)
		runtime.KeepAlive(name)
	}, err
}

// checked returns the full path of a file that is a library for this system. A bare name
// would be looked up on the system's search path.
func checked(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	file, err := os.Open(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: no such file: build the library first, or check the path", path)
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	if err := checkFormat(file); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return absolute, nil
}

// Symbol returns the address of an exported symbol, or 0 if there is none.
func (l *Library) Symbol(name string) uintptr { return lookup(l.handle, name) }

// Handle is the system's own.
func (l *Library) Handle() uintptr { return l.handle }

// Global returns the address of a symbol that all libraries see on Linux, such as one of
// the C library's, or 0 if there is none.
func Global(name string) uintptr { return lookup(0, name) }

// Functions are the addresses of some of the system's C functions.
type Functions struct {
	Calloc uintptr
	// The low 32 bits of these two's results tell threads apart. ThreadID gives the
	// number that profilers see, which may take a system call.
	ThreadID, QuickThreadID uintptr
}

// System returns the functions, which it looks up once.
var System = sync.OnceValue(systemFunctions)

// maxArgs is how many arguments every supported system can pass.
const maxArgs = 6

// Call calls the C function at fn with up to six integer or pointer arguments,
// and allocates nothing. Of a result narrower than a word, the upper bits are
// undefined: convert it to its own width first.
//
// Go memory passed by address must be on the heap or global, never on a stack,
// and the caller must keep it reachable until Call returns.
func Call(fn uintptr, args ...uintptr) uintptr {
	if fn == 0 || len(args) > maxArgs {
		panic("dl: a call needs a function and at most six arguments")
	}
	return call(fn, args)
}

// Pointer turns an address that C gave into a pointer.
func Pointer(p uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&p)) }

// View returns the C string at p without copying it. NULL is "".
func View(p uintptr) string {
	if p == 0 {
		return ""
	}
	start, n := Pointer(p), 0
	for *(*byte)(unsafe.Add(start, n)) != 0 {
		n++
	}
	return unsafe.String((*byte)(start), n)
}

// String copies the C string at p. NULL is "".
func String(p uintptr) string { return string([]byte(View(p))) }

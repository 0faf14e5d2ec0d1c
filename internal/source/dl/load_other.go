//go:build !((linux || darwin || windows) && (amd64 || arm64))

package dl

import (
	"fmt"
	"runtime"
)

func load(string) (uintptr, error) {
	return 0, fmt.Errorf("cannot load libraries on %s/%s: use Linux, macOS or Windows on amd64 or arm64", runtime.GOOS, runtime.GOARCH)
}

func lookup(uintptr, string) uintptr { return 0 }

func systemFunctions() Functions { return Functions{} }

func call(uintptr, []uintptr) uintptr { panic("dl: no library can be loaded here") }

// Callback returns NULL, since no library can be loaded here.
func Callback(func(arg uintptr)) uintptr { return 0 }

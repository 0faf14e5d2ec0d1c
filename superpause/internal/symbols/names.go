package symbols

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// These stand in for the library of code that a JIT made.
const (
	Compiled        = "[compiled code]"
	WebAssembly     = "[WebAssembly]"
	CompiledRuntime = "[runtime]" // its stubs, and its standard library
)

var (
	managedRuntime = regexp.MustCompile(`/(node(js|\d*)|libnode\.so[.\d]*|dotnet|lib(coreclr|clrjit|clrgc\w*|hostfxr|hostpolicy|System\..*)\.so|` +
		`mono(-sgen|-boehm)?|libmono(sgen|bdwgc|boehm|-native)[-.\w]*|(mscorlib|System(\.[.\w]+)?)\.dll(\.so)?)$`)

	// clone matches what compilers add to the pieces and copies of a function.
	clone    = regexp.MustCompile(`(\.(cold|constprop|isra|part|llvm|lto_priv|localalias|__uniq)(\.\d+)*)+$`)
	absolute = regexp.MustCompile(`^/|^[A-Za-z]:[/\\]|^\\\\`)
	rust     = regexp.MustCompile(`^_R|17h[0-9a-f]{16}E`)

	systemLibrary  = regexp.MustCompile(`^(\[vdso]|ld-|libstd-|lib(c|m|mvec|dl|rt|pthread|gcc_s|atomic|unwind|stdc\+\+|c\+\+|c\+\+abi)(\.so|\.musl|-[\d.]+so))`)
	standardSource = regexp.MustCompile(`^node:|^/(usr/include|usr/lib/(gcc|llvm|clang)|rustc/|rust/deps/)|/include/c\+\+/|/rustlib/src/`)
	// The DLLs of Windows itself, and the runtimes that a game may bring along.
	systemDLL = regexp.MustCompile(`(?i)^[a-z]:/windows/(system32|winsxs)/|/(vcruntime|msvc[pr]|ucrtbase|concrt|libgcc_s_|libstdc\+\+|libc\+\+|libunwind|libwinpthread|std-)[^/]*\.dll$`)
	// The headers and runtime sources of MSVC and MinGW.
	windowsSource = regexp.MustCompile(`(?i)/(vc/tools/msvc|windows kits|vctools/crt|minkernel/crts|mingw-w64[^/]*|lib/gcc|lib/clang)/|/(mingw64|ucrt64|clang64|[^/]*-mingw32)/include/`)
	standardC     = regexp.MustCompile(`^(std::|__gnu_cxx::|__cxa_|__rust|__rdl_|operator (new|delete))`)
	// The last choice is a primitive type with a trait of the standard library.
	standardRust = regexp.MustCompile(`^<*(&|mut |dyn )*(std|core|alloc|hashbrown|compiler_builtins)::|^<[^:]*( as (std|core|alloc)::|>::)`)
)

// Readable demangles a symbol, without the parameters that would make it fill
// a screen.
func Readable(symbol string) string {
	if strings.HasPrefix(symbol, "?") { // as MSVC exports it
		return readablePDB(undecorate(symbol))
	}
	return demangle.Filter(clone.ReplaceAllString(symbol, ""),
		demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams, demangle.NoClones)
}

// IsAbs reports whether a path is absolute on any system.
func IsAbs(file string) bool { return absolute.MatchString(file) }

// IsSystem reports whether a library is the runtime of a language.
func IsSystem(path string) bool {
	return systemLibrary.MatchString(filepath.Base(path)) || systemDLL.MatchString(path) || path == CompiledRuntime || IsRuntime(path)
}

// IsRuntime reports whether a file is part of Node, .NET or Mono.
func IsRuntime(path string) bool { return managedRuntime.MatchString(path) }

// Standard reports whether a frame is of a standard library, though compiled
// into the game's.
func (f Frame) Standard() bool {
	// A C++ game may well have a namespace called core.
	return f.Function == Stub || standardSource.MatchString(f.File) || windowsSource.MatchString(f.File) || standardC.MatchString(f.Function) ||
		rust.MatchString(f.Symbol) && standardRust.MatchString(f.Function)
}

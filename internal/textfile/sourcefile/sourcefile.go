// Package sourcefile finds and reads the source files that a profile names.
package sourcefile

import (
	"bytes"
	"cmp"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"unicode"
)

// maxBytes admits the largest single-file libraries.
const maxBytes = 16 << 20

// extension keeps a library's debug information from having any other kind of
// file copied into a report. C++'s standard headers have none.
var extension = regexp.MustCompile(`(?i)\.(go|s|c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|inl|inc|ipp|tcc|m|mm|rs|zig|odin|d|nim|swift|cs|[cm]?[jt]s)$|/include/c\+\+/`)

// Lines returns the lines of a file, or nil if there is no such source file here.
func Lines(file string) []string {
	if !extension.MatchString(file) {
		return nil
	}
	for _, path := range places(file) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
			continue
		}
		if text, err := os.ReadFile(path); err == nil && !bytes.ContainsRune(text, 0) {
			return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), "\n")
		}
	}
	return nil
}

// places lists where a file may be. Under -trimpath, Go names a file by its
// module, or by its package in the standard library.
func places(file string) []string {
	if filepath.IsAbs(file) {
		return []string{file}
	}
	paths := []string{file}
	if info, ok := debug.ReadBuildInfo(); ok {
		if rest, inMain := strings.CutPrefix(file, info.Main.Path+"/"); inMain {
			return append(paths, filepath.Join(moduleRoot(), rest))
		}
		for _, dep := range info.Deps {
			rest, inDep := strings.CutPrefix(file, dep.Path+"@"+dep.Version+"/")
			if !inDep {
				continue
			}
			if dep.Replace != nil {
				paths = append(paths, filepath.Join(dep.Replace.Path, rest), filepath.Join(moduleRoot(), dep.Replace.Path, rest))
			}
			paths = append(paths, filepath.Join(moduleRoot(), "vendor", dep.Path, rest))
		}
	}
	if folder, rest, versioned := strings.Cut(file, "@"); versioned {
		cache := cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(build.Default.GOPATH, "pkg", "mod"))
		return append(paths, filepath.Join(cache, escaped(folder)+"@"+rest))
	}
	return append(paths, filepath.Join(build.Default.GOROOT, "src", file))
}

// moduleRoot is the nearest folder with a go.mod, from the working one up.
func moduleRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return "."
}

// escaped spells a module's path as the module cache does.
func escaped(module string) string {
	var out strings.Builder
	for _, r := range module {
		if unicode.IsUpper(r) {
			out.WriteByte('!')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

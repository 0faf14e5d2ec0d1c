package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/machine"
)

// Invocation returns the words that start this program again from the working
// folder. It must be called on the main goroutine.
func Invocation() []string {
	typed := os.Args[0]
	if info, ok := debug.ReadBuildInfo(); ok && machine.ByGoRun(typed) {
		return goRun(info, mainFile())
	}
	// Some shells pass the full path of what they found in PATH.
	if name := filepath.Base(typed); filepath.IsAbs(typed) {
		if found, err := exec.LookPath(name); err == nil && found == typed {
			return []string{strings.TrimSuffix(name, ".exe")}
		}
	}
	return []string{typed}
}

// mainFile is the source file of main.main, as the compiler knew it.
func mainFile() string {
	var calls [64]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(0, calls[:])])
	for {
		frame, more := frames.Next()
		if frame.Function == "main.main" {
			return filepath.FromSlash(frame.File)
		}
		if !more {
			return ""
		}
	}
}

// goRun is the go command that builds and runs a program whose main function is
// in file.
func goRun(info *debug.BuildInfo, file string) []string {
	words := []string{"go", "run"}
	for _, s := range info.Settings {
		if s.Key == "-tags" {
			words = append(words, s.Key, s.Value)
		}
	}
	givenFiles := info.Path == "command-line-arguments" // and not a package
	switch {
	case info.Main.Sum != "": // from the module cache
		return append(words, info.Path+"@"+info.Main.Version)
	case !filepath.IsAbs(file) && givenFiles: // under -trimpath
		return append(words, filepath.Base(file))
	case !filepath.IsAbs(file):
		return append(words, info.Path)
	case givenFiles && isOnlySource(file):
		return append(words, relativePath(file))
	}
	return append(words, relativePath(filepath.Dir(file)))
}

// isOnlySource reports whether file's folder has no other Go source.
func isOnlySource(file string) bool {
	entries, _ := os.ReadDir(filepath.Dir(file)) // none is as good a guess as any
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != filepath.Base(file) && isSource(e.Name()) })
}

func isSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}

// relativePath writes a path so that the go command does not take it for an import path.
func relativePath(path string) string {
	cwd, _ := os.Getwd() // without it, Rel fails
	rel, err := filepath.Rel(cwd, path)
	switch {
	case err != nil:
		return path
	case rel == "." || !filepath.IsLocal(rel) || isSource(rel):
		return filepath.ToSlash(rel)
	}
	return "./" + filepath.ToSlash(rel)
}

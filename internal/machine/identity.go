// Package machine describes this computer and this build, and reads what the
// system and the garbage collector did while a tick ran.
package machine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/result"
)

// Build describes the running executable, and the variables that steer its
// runtime.
func Build() result.Build {
	b := result.Build{Program: filepath.Base(os.Args[0]), Version: "(devel)", Go: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Module = info.Main.Path
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == Module && m.Version != "" {
				b.Version = m.Version
			}
		}
		for _, s := range info.Settings {
			switch {
			case s.Key == "vcs.revision":
				b.Commit = s.Value
			case s.Key == "vcs.time":
				b.Committed, _ = time.Parse(time.RFC3339, s.Value) // or it stays unknown
			case s.Key == "vcs.modified":
				b.Modified = s.Value == "true"
			case s.Value != "" && !strings.HasPrefix(s.Key, "vcs"):
				b.Settings = append(b.Settings, result.Setting{Name: s.Key, Value: s.Value})
			}
		}
	}
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG"} {
		if value := os.Getenv(name); value != "" {
			b.Settings = append(b.Settings, result.Setting{Name: name, Value: value})
		}
	}
	return b
}

// goRunExecutable matches where go run and go tool put an executable: in a folder
// that is gone afterwards, or in the build cache.
var goRunExecutable = regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{2}/[0-9a-f]{64}-d)/[^/]+$`)

// ByGoRun reports whether go run or go tool started the executable at path.
func ByGoRun(path string) bool { return goRunExecutable.MatchString(filepath.ToSlash(path)) }

// Describe describes the computer. It holds nothing that names it.
func Describe() result.Machine {
	return result.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: CPUName(), Cores: runtime.NumCPU(), CPUQuota: cgroup.CPUQuota().CPUs()}
}

// Hash identifies the running executable by its contents, or is empty.
func Hash() string {
	path, _ := os.Executable()
	return HashOf(path)
}

// HashOf identifies a file by its contents, or is empty.
func HashOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := xxh3.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

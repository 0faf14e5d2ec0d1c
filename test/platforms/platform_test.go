//go:build platforms

package platforms

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// platform is a system that can be built for, and imitated, on this one.
type platform struct {
	goos, goarch string
	compiler     string // of C
	library      string // the extension of one
	// prepare readies the imitation. It may be called again.
	prepare func() error
	// link builds a Go package into path, with flags for the linker.
	link func(path, pkg string, ldflags []string) error
	// command runs a program that link has built, with temp for its temporary folder.
	command func(ctx context.Context, temp, program string, args ...string) *exec.Cmd
}

func goEnv(goos, goarch string) []string {
	return []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0"}
}

// onEach runs a test on every platform.
func onEach(t *testing.T, test func(*testing.T, *sandbox)) {
	for _, p := range []*platform{windows, arm64} {
		t.Run(p.goos+"-"+p.goarch, func(t *testing.T) { test(t, newSandbox(t, p)) })
	}
}

var (
	// programs holds the paths of those that are built, by platform, package and flags.
	programs     = map[string]string{}
	programsLock sync.Mutex
)

// program builds a Go package, unless an earlier test has, and returns its path.
func (s *sandbox) program(name, pkg string, ldflags ...string) string {
	s.t.Helper()
	key := strings.Join(append([]string{s.goos, pkg}, ldflags...), " ")
	programsLock.Lock()
	defer programsLock.Unlock()
	if programs[key] == "" {
		path := filepath.Join(scratch, strconv.Itoa(len(programs)), name)
		if s.goos == "windows" {
			path += ".exe"
		}
		must(s.t, s.link(path, pkg, ldflags))
		programs[key] = path
	}
	return programs[key]
}

// rbbench returns the path of the program that users download.
func (s *sandbox) rbbench() string {
	s.t.Helper()
	return s.program("rbbench", module+"/cmd/rbbench")
}

// goGame returns the path of a build of testdata/game.
func (s *sandbox) goGame(ldflags ...string) string {
	s.t.Helper()
	return s.program("march", "./game", ldflags...)
}

// compile builds a C file of testdata into a library in the sandbox, with debug
// information, and returns its file name: name and the platform's extension.
func (s *sandbox) compile(name, source string, flags ...string) string {
	s.t.Helper()
	name += s.library
	args := []string{"-O2", "-g", "-Wall", "-Werror", "-shared", "-fPIC", "-I", filepath.Join(repository, "include"), testdata(source), "-o", s.path(name)}
	must(s.t, runTool(nil, s.compiler, slices.Concat(args, flags)...))
	return name
}

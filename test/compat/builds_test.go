//go:build compat

package compat

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// lastRelease is the commit that today's tree must stay compatible with.
const lastRelease = "8ad3b5f"

const module = "github.com/rbbench/rbbench"

// version is one tree of rbbench, and what is built from it.
type version struct {
	name string
	tree string
	// The programs: rbbench itself, and testdata/game without and with its slowdown.
	rbbench, game, slowGame string
}

var (
	// buildDir holds the release's tree and the programs until all tests have run.
	buildDir string
	release  = &version{name: "release"}
	today    = &version{name: "today"}
)

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "rbbench-compat-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var errNoHistory = errors.New("git has no commit " + lastRelease +
	", the last release: in a shallow clone, fetch it with git fetch --unshallow")

// needBuilds fills in release and today, or skips the test if git lacks the release.
func needBuilds(t *testing.T) {
	t.Helper()
	err := buildOnce()
	if errors.Is(err, errNoHistory) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

var buildOnce = sync.OnceValue(func() (err error) {
	if today.tree, err = filepath.Abs(filepath.Join("..", "..")); err != nil {
		return err
	}
	release.tree = filepath.Join(buildDir, "release-tree")
	if err := exportRelease(); err != nil {
		return err
	}
	return errors.Join(release.build(), today.build())
})

func exportRelease() error {
	err := runTool(today.tree, "git", "cat-file", "-e", lastRelease+"^{commit}")
	if errors.Is(err, exec.ErrNotFound) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w\n%w", errNoHistory, err)
	}
	archive := filepath.Join(buildDir, "release.tar")
	if err := runTool(today.tree, "git", "archive", "--prefix", filepath.Base(release.tree)+"/", "-o", archive, lastRelease); err != nil {
		return err
	}
	return runTool(buildDir, "tar", "-xf", archive)
}

// quickLink leaves out DWARF, which Go's profiles do not need.
const quickLink = "-ldflags=-w"

// build compiles rbbench, and the game as a user would, in a module of its own.
func (v *version) build() error {
	dir := filepath.Join(buildDir, v.name)
	v.rbbench, v.game, v.slowGame = filepath.Join(dir, "rbbench.exe"), filepath.Join(dir, "game.exe"), filepath.Join(dir, "slow-game.exe")
	sums, err := os.ReadFile(filepath.Join(v.tree, "go.sum"))
	if err != nil {
		return err
	}
	goMod := fmt.Sprintf("module mygame\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, v.tree)
	return errors.Join(
		os.CopyFS(dir, os.DirFS("testdata/game")),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o666),
		os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666),
		runTool(v.tree, "go", "build", quickLink, "-o", v.rbbench, "./cmd/rbbench"),
		runTool(dir, "go", "build", "-mod=mod", quickLink, "-o", v.game),
		runTool(dir, "go", "build", quickLink+" -X main.slow=yes", "-o", v.slowGame),
	)
}

// runTool runs a command that must succeed.
func runTool(dir, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

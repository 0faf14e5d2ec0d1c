//go:build platforms

package platforms

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/rbbench/rbbench"

var (
	// repository is the root of the checkout.
	repository string
	// scratch holds what the tests share: Wine's prefix and the Go programs.
	scratch string
)

func TestMain(m *testing.M) {
	var err error
	if repository, err = filepath.Abs("../.."); err == nil {
		scratch, err = os.MkdirTemp("", "platforms-")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	defer stopWine()
	m.Run()
}

// testdata returns the full path of a file in that folder.
func testdata(name string) string {
	return filepath.Join(repository, "test", "platforms", "testdata", name)
}

// runTool runs a compiler or the like, with more variables in its environment.
func runTool(env []string, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = testdata(""), append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w (.ci/run lists the packages that these tests need)\n%s", name, strings.Join(args, " "), err, output)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

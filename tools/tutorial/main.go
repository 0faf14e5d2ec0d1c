// Command tutorial measures the figures in docs/guides/tutorial.md and
// docs/reference/fighter.md again. Run make tutorial on an otherwise idle machine.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	only := flag.String("only", "", "measure just the tutorial or the techniques")
	flag.Parse()
	if err := run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "tutorial:", err)
		os.Exit(1)
	}
}

func run(only string) error {
	if only != "" && only != "tutorial" && only != "techniques" {
		return fmt.Errorf("-only is %q: want tutorial or techniques", only)
	}
	dir, err := os.MkdirTemp("", "rbbench-tutorial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.Command("go", "build", "-o", filepath.Join(dir, "bin")+"/", "./cmd/rbbench").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	s := shell{dir}
	if only != "techniques" {
		if err := rewrite("docs/guides/tutorial.md", s.transcripts); err != nil {
			return err
		}
		if err := s.copyPictures("docs/guides/tutorial.md"); err != nil {
			return err
		}
	}
	if only == "tutorial" {
		return nil
	}
	return rewrite("docs/reference/fighter.md", s.techniqueTable)
}

// rewrite leaves the page as it was unless all of it could be measured.
func rewrite(path string, change func(page string) (string, error)) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page, err := change(string(old))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, []byte(page), 0o666)
}

// shell runs commands in one folder, with rbbench on the path.
type shell struct{ dir string }

func (s shell) run(command string) (string, error) {
	fmt.Fprintln(os.Stderr, "$", command)
	cmd := exec.Command("bash", "-o", "pipefail", "-c", command)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "PATH="+filepath.Join(s.dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return string(out), nil
}

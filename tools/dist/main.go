// Command dist builds the release archives. Run it at the top of a git checkout.
// One commit and one version of Go always give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/store/tempdir"
)

const (
	mainPackage  = "./cmd/rbbench"
	everyTarget  = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"
	checksumFile = "SHA256SUMS"
)

// shipped are the parts of the repository that every archive holds.
var shipped = []string{"LICENSE", "README.md", "docs", "examples", "include", "sdk"}

// completionFiles names the completion files as each shell looks for them.
var completionFiles = map[string]string{"bash": "rbbench.bash", "zsh": "_rbbench", "fish": "rbbench.fish", "powershell": "rbbench.ps1"}

func main() {
	out := flag.String("o", "dist", "the `folder` for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = strings.Fields(everyTarget)
	}
	if err := release(*out, targets); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

type target struct{ os, arch string }

func (t target) executable() string {
	if t.os == "windows" {
		return "rbbench.exe"
	}
	return "rbbench"
}

// goTool runs go for the target, free of the settings of whoever builds.
func (t target) goTool(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0",
		"GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off")
	return output(cmd)
}

// build returns the executable's path. It keeps its symbols, for perf and debuggers.
func (t target) build(dir string) (string, error) {
	path := filepath.Join(dir, t.os+"_"+t.arch, t.executable())
	_, err := t.goTool("build", "-trimpath", "-buildvcs=true", "-o", path, mainPackage)
	return path, err
}

func output(cmd *exec.Cmd) ([]byte, error) {
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(cmd.Args, " "), err)
	}
	return text, nil
}

func release(out string, names []string) error {
	var targets []target
	for _, name := range names {
		if !slices.Contains(strings.Fields(everyTarget), name) {
			return fmt.Errorf("no target %q: want one of %s", name, everyTarget)
		}
		goos, arch, _ := strings.Cut(name, "/")
		targets = append(targets, target{goos, arch})
	}
	temp, err := tempdir.Make()
	if err != nil {
		return err
	}
	defer temp.Remove()
	host, err := target{runtime.GOOS, runtime.GOARCH}.build(temp.Path)
	if err != nil {
		return err
	}
	version, committed, err := versionOf(host)
	if err != nil {
		return err
	}
	common, err := commonFiles(host)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, t := range targets {
		files, err := t.files(temp.Path)
		if err != nil {
			return err
		}
		a := archive{top: fmt.Sprintf("rbbench_%s_%s_%s", version, t.os, t.arch), modified: committed, files: append(files, common...)}
		name, data, err := a.pack(t.os == "windows")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, checksumFile), sums.Bytes(), 0o666)
}

// versionOf returns the version that Go took from git, which is the one that the
// executable prints, and the time of its commit.
func versionOf(executable string) (version string, committed time.Time, err error) {
	info, err := buildinfo.ReadFile(executable)
	if err != nil {
		return "", committed, err
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, s.Value)
			return info.Main.Version, committed, err
		}
	}
	return "", committed, errors.New("the version comes from git, and Go found no commit here: run make dist in a clone")
}

// commonFiles are those that do not depend on the target.
func commonFiles(host string) (files []file, err error) {
	names, err := output(exec.Command("git", append([]string{"ls-files", "-z", "--"}, shipped...)...))
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	for shell, name := range completionFiles {
		data, err := output(exec.Command(host, "completion", shell))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: "completions/" + name, data: data})
	}
	return files, nil
}

// files are the executable, and the licences of what is linked into it.
func (t target) files(temp string) ([]file, error) {
	path, err := t.build(temp)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files, err := t.licences()
	return append(files, file{name: t.executable(), data: data, executable: true}), err
}

package source

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Build is one version of a game: a source, and the program that plays it.
type Build struct {
	Source     Source
	Executable string // empty for this one
	// Revision is set if rbbench made the build from a commit.
	Revision Revision
}

// Identify corrects the commit that b's process gave, which is its program's.
// Where another version of a file lies says nothing of its commit.
func (b Build) Identify(given *result.Build) {
	if b.Revision.Commit != "" || b.Source.File() {
		b.Revision.Record(given)
	}
}

// CheckBase checks what --base names, and returns its full path, so that a bare
// name is not looked up in PATH.
func CheckBase(path string) (string, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(full)
	if err != nil && runtime.GOOS == "windows" {
		full += ".exe"
		info, err = os.Stat(full)
	}
	switch {
	case os.IsNotExist(err):
		err = fmt.Errorf("there is no file %s: name the other build's executable, or a git commit with --base-ref", path)
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a file: name the other build's executable, since both builds run side by side", path)
	case Named(path).File():
		_, _, err = Named(path).Find()
	case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		err = fmt.Errorf("%s is not executable: if it is the other build, chmod +x it", path)
	}
	if err != nil {
		return "", fmt.Errorf("--base: %s", err.Error()) // not wrapped: the base's crash is not this game's failure
	}
	return full, nil
}

// OtherBuild is head's game as the file at path has it: another version of a
// model or a library, or another program. name is what the user called it.
func OtherBuild(head Source, name, path string) (Build, error) {
	other := Named(path)
	_, otherIsModel := other.(modelFile)
	_, headIsModel := head.(modelFile)
	switch {
	case otherIsModel && !headIsModel:
		return Build{}, fmt.Errorf("--base: %s is a model and the workload is not: name the model to compare with it", name)
	case other.Native() != head.Native():
		return Build{}, fmt.Errorf("--base: of %s and the workload only one is a library: name both builds, as in %s", name, wording.Example("gate new/libgame.so --base old/libgame.so"))
	case other.File():
		return Build{Source: other}, nil
	}
	return Build{Source: head, Executable: path}, nil
}

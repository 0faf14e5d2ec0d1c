package tempdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/rbbench/rbbench/internal/wording"
)

// Unusable words a failure to make or write something in the system's folder for
// temporary files. It returns nil for nil.
func Unusable(err error) error {
	if err == nil {
		return nil
	}
	info, missing := os.Stat(os.TempDir())
	switch {
	case errors.Is(err, syscall.EFBIG):
		return errors.New("a temporary file is larger than this process may write: raise ulimit -f")
	case errors.Is(missing, fs.ErrNotExist):
		return bad("does not exist: create it, or set %s to one that does")
	case missing == nil && !info.IsDir():
		return bad("is a file: set %s to a folder")
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err // its path is a made-up one
	}
	return fmt.Errorf("%s cannot be written (%w): set %s to a folder that you may write to, and that has room", name(), err, Variable())
}

// Explain adds to err, which came of work that wrote in d, that d cannot take so
// many more bytes, if that is so. Another process's error has no other way to tell.
func (d *Dir) Explain(err error, room int) error {
	if err == nil || d == nil {
		return err
	}
	probe := filepath.Join(d.Path, ".rbbench-probe")
	defer os.Remove(probe)
	if failed := os.WriteFile(probe, make([]byte, room), 0o600); failed == nil || errors.Is(failed, syscall.EFBIG) {
		return err
	}
	return fmt.Errorf("%s has less than %s free: make room there, or set %s to another folder\n%w", name(), wording.Bytes(int64(room)), Variable(), err)
}

// CheckRunnable refuses a folder whose programs cannot be run, as on a file
// system that is mounted noexec.
func (d *Dir) CheckRunnable() error {
	probe := filepath.Join(d.Path, "probe.exe")
	defer os.Remove(probe)
	if err := os.WriteFile(probe, nil, 0o700); err != nil {
		return Unusable(err)
	}
	if _, err := exec.LookPath(probe); errors.Is(err, fs.ErrPermission) {
		return bad("does not let programs run (noexec): set %s to one that does")
	}
	return nil
}

// bad says what is wrong with the folder. The text has a %s for the variable.
func bad(text string) error { return errors.New(name() + " " + fmt.Sprintf(text, Variable())) }

func name() string { return fmt.Sprintf("the temporary folder %s (%s)", os.TempDir(), Variable()) }

// Variable is the environment variable that chooses the temporary folder.
func Variable() string {
	if runtime.GOOS == "windows" {
		return "TMP"
	}
	return "TMPDIR"
}

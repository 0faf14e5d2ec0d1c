// Package filelock locks files. The system drops a lock with its process, so a
// lock also tells whether that process lives.
//
// gofrs/flock would not do. On Windows it locks a file's first byte, so it would
// miss the locks of earlier releases and take their folders for abandoned, and
// its holder could not write the locked file.
package filelock

import (
	"errors"
	"fmt"
	"os"
)

// Hold creates a file that shows this process to be alive until it is closed.
func Hold(path string) (*os.File, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	// The text says that the lock was taken. A file system without locks
	// leaves the file empty.
	if Lock(f, true) == nil {
		if _, err := fmt.Fprintln(f, os.Getpid()); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// Abandoned reports whether the process that called [Hold] on path has let go
// or died. That is not known of a file that is missing or was never locked.
func Abandoned(path string) (abandoned, known bool) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false, false
	}
	defer f.Close()
	info, err := f.Stat()
	known = err == nil && info.Size() > 0
	return known && Lock(f, false) == nil, known
}

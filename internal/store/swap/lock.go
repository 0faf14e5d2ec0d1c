package swap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/store/filelock"
)

// journalFile exists while a folder is being changed. It is the folder's lock too.
const journalFile = ".rbbench-journal"

// nesting is how deep a result can lie in the folder that was changed, as a
// soak's failures/desync-1 does.
const nesting = 2

// Recover undoes a change to dir that a killed process left half made, and waits
// for one that is under way. Call it before reading the folder.
func Recover(dir string) {
	dir, _ = filepath.Abs(dir) // reading it says what is wrong
	for range nesting + 1 {
		if _, err := os.Lstat(filepath.Join(dir, journalFile)); err == nil {
			if f, err := lockFolder(dir); err == nil {
				f.unlock()
			}
		}
		dir = filepath.Dir(dir)
		// Anyone could have put a journal in a shared folder such as /tmp.
		if info, err := os.Stat(dir); err != nil || info.Mode()&fs.ModeSticky != 0 {
			return
		}
	}
}

// lockedFolder is a folder that no other process is changing.
type lockedFolder struct {
	root       *os.Root // keeps a link or an edited journal from reaching other folders
	journal    *os.File
	unfinished bool // the journal is still needed
}

// lockFolder waits for its turn, and finishes any change that the journal holds.
func lockFolder(dir string) (*lockedFolder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &lockedFolder{root: root}
	if f.journal, err = lockJournal(root); err != nil {
		root.Close()
		return nil, err
	}
	// Nothing is moved until the journal is whole, so any other can be dropped.
	var j journal
	if whole := json.NewDecoder(f.journal).Decode(&j) == nil; !whole || !strings.HasPrefix(j.Stage, stagePrefix) {
		return f, nil
	}
	if err := f.finish(j); err != nil {
		f.unlock()
		return nil, fmt.Errorf("putting back the files that an unfinished run moved: %w", err)
	}
	return f, nil
}

func lockJournal(root *os.Root) (*os.File, error) {
	for {
		if info, err := root.Lstat(journalFile); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file: remove it", filepath.Join(root.Name(), journalFile))
		}
		file, err := root.OpenFile(journalFile, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		_ = filelock.Lock(file, true) // some file systems have no locks
		if isCurrent(root, file) {
			return file, nil
		}
		file.Close() // the holder before us has removed it
	}
}

func isCurrent(root *os.Root, journal *os.File) bool {
	held, err := journal.Stat()
	if err != nil {
		return true // there is no telling, and to try again would never end
	}
	current, err := root.Lstat(journalFile)
	return err == nil && os.SameFile(held, current)
}

func (f *lockedFolder) record(j journal) error {
	text, err := json.Marshal(j)
	if err = cmp.Or(err, BeforeWrite(), f.journal.Truncate(0)); err != nil {
		return err
	}
	if _, err := f.journal.WriteAt(text, 0); err != nil {
		return err
	}
	return flush(f.journal)
}

// finish leaves the folder whole, and then empties the journal.
func (f *lockedFolder) finish(j journal) error {
	err := j.finish(f.root)
	if err == nil {
		err = BeforeWrite()
	}
	if err == nil {
		err = f.journal.Truncate(0)
	}
	f.unfinished = err != nil
	return err
}

func (f *lockedFolder) unlock() {
	if !f.unfinished {
		_ = f.root.Remove(journalFile) // one that stays is taken over by the next process
	}
	f.journal.Close()
	f.root.Close()
}

// Locked calls look while no commit changes the folder. look must not call [Recover].
func (s *Stage) Locked(look func() error) error {
	f, err := lockFolder(s.dir)
	if err != nil {
		return err
	}
	defer f.unlock()
	return look()
}

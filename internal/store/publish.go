package store

import (
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/result"
)

// Publish moves what is staged into its folder, and returns where it went: what
// was interrupted goes beside a finished result, not over it.
func (s *Stage) Publish(interrupted bool) (dir string, err error) {
	if interrupted && holdsFinished(s.dir) {
		beside, err := Prepare(filepath.Join(s.name, "interrupted"))
		if err != nil {
			return "", err
		}
		defer beside.Discard()
		if err := os.CopyFS(beside.Dir(), os.DirFS(s.Dir())); err != nil {
			return "", err
		}
		return beside.Publish(false)
	}
	if err := s.Commit(); err != nil {
		return "", err
	}
	forgetPauses(s.dir)
	return s.name, nil
}

// holdsFinished reports whether dir has a run, a sweep or a soak that was not interrupted.
func holdsFinished(dir string) bool {
	if res, err := result.Load(dir); err == nil {
		return !res.Interrupted
	}
	if soak, err := result.LoadSoak(dir); err == nil {
		return !soak.Interrupted
	}
	sweep, err := result.LoadSweep(dir)
	return err == nil && !sweep.Interrupted
}

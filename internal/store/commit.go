package store

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/result"
)

// besideDir takes a result that must not, or cannot, replace the one in its folder.
const besideDir = "interrupted"

// Publish moves what is staged into its folder, and returns where it went. What
// is incomplete, as after an interrupt, goes beside a finished result, not over
// it. So does what the folder cannot take, and then there is an error too.
func (s *Stage) Publish(complete bool) (dir string, err error) {
	if complete || !s.replacesFinished() {
		if err = s.commit(); err == nil {
			return s.name, nil
		}
	}
	dir = filepath.Join(s.name, besideDir)
	if failed := s.commitInto(dir); failed != nil {
		return "", cmp.Or(err, failed)
	}
	if err != nil {
		err = fmt.Errorf("%w; the new result is kept in %s", err, dir)
	}
	return dir, err
}

func (s *Stage) commitInto(dir string) error {
	beside, err := Prepare(dir, s.kind, s.scenarios...)
	if err != nil {
		return err
	}
	defer beside.Discard()
	if err := beside.files.Take(s.files); err != nil {
		return unwritable(dir, err)
	}
	return beside.commit()
}

// Overtaken reports whether a run that started no earlier than res, which is in
// the folder of scenarios dir, did not finish and was put beside it.
func Overtaken(dir string, res *result.Result) bool {
	x, found := ReadIndex(filepath.Join(dir, besideDir))
	if !found || !slices.Contains(x.Scenarios, res.Scenario) {
		return false
	}
	later, err := result.LoadSummary(filepath.Join(dir, besideDir, filepath.Base(x.Scenarios[0])))
	return err == nil && !later.Started.Before(res.Started)
}

// replacesFinished reports whether a commit would remove a result that was not interrupted.
func (s *Stage) replacesFinished() bool {
	if x, found := ReadIndex(s.name); found && len(x.Unfinished) == 0 {
		return true
	}
	return slices.ContainsFunc(append([]string{"."}, s.scenarios...), func(folder string) bool {
		dir := filepath.Join(s.name, folder)
		if res, err := result.Load(dir); err == nil {
			return !res.Interrupted
		}
		if soak, err := result.LoadSoak(dir); err == nil {
			return !soak.Interrupted
		}
		sweep, err := result.LoadSweep(dir)
		return err == nil && !sweep.Interrupted
	})
}

// commit moves the staged files into the output folder, in place of the earlier
// result's.
func (s *Stage) commit() error {
	staged, err := s.listStaged()
	if err == nil {
		err = s.files.Commit(func() (swap.Change, error) {
			old := findOwned(s.name, s.scenarios...)
			remove := arrivalOrder(old.names())
			slices.Reverse(remove)
			return swap.Change{Remove: remove, Add: arrivalOrder(staged)}, old.check(staged...)
		})
	}
	if err != nil {
		return fmt.Errorf("storing the result in %s: %w", s.name, swap.Cause(err))
	}
	return nil
}

// listStaged gives each staged result a manifest, and returns all the files.
func (s *Stage) listStaged() ([]string, error) {
	names, err := s.files.Files()
	if err != nil {
		return nil, err
	}
	summary := s.kind.summary
	if len(s.scenarios) > 0 {
		summary = IndexFile
	}
	if !slices.Contains(names, summary) {
		return nil, fmt.Errorf("it is unfinished, with no %s", summary)
	}
	names = slices.DeleteFunc(names, isManifest) // a merged soak copies its shards'
	for _, name := range names {
		if !isSummary(name) {
			continue
		}
		folder, _ := path.Split(name)
		var inside []string
		for _, other := range names {
			if rest, within := strings.CutPrefix(other, folder); within {
				inside = append(inside, rest)
			}
		}
		if err := s.files.List(folder, inside, nil); err != nil {
			return nil, err
		}
	}
	return s.files.Files()
}

func isManifest(name string) bool {
	return path.Base(name) == swap.ListFile || path.Base(name) == swap.HashesFile
}

// arrivalOrder puts last the files that state a verdict, and last of all the
// summary at the top. They leave in the opposite order. So even a program that
// reads the folder after a kill finds none of them over files of another run.
func arrivalOrder(names []string) []string {
	rank := func(name string) int {
		verdict := 0
		switch {
		case isSummary(name) || path.Base(name) == IndexFile:
			verdict = 2
		case slices.Contains(ciFiles, path.Base(name)):
			verdict = 1
		}
		if verdict > 0 && path.Dir(name) == "." {
			return verdict + 2
		}
		return verdict
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	return names
}

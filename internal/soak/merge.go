package soak

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/soak/search"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// stored is a soak and its folder.
type stored struct {
	*result.Soak
	dir string
}

// Merge joins the soaks in some folders, and copies into dir the smallest match
// of each distinct failure.
func Merge(dirs []string, dir string) (*result.Soak, error) {
	var parts []stored
	for _, from := range dirs {
		part, err := result.LoadSoak(from)
		if err != nil {
			return nil, err
		}
		parts = append(parts, stored{part, from})
		if part.Workload != parts[0].Workload {
			return nil, fmt.Errorf("%s is a soak of %.80q and %s of %.80q: merge one workload at a time", dirs[0], parts[0].Workload, from, part.Workload)
		}
		if (part.Shards[0].Hunt == nil) != (parts[0].Shards[0].Hunt == nil) {
			return nil, fmt.Errorf("one of %s and %s is a hunt, and the other a soak: merge each kind by itself", dirs[0], from)
		}
	}
	// An earlier merge comes before the shards that it holds.
	slices.SortStableFunc(parts, func(a, b stored) int {
		return cmp.Or(len(b.Shards)-len(a.Shards), a.Shards[0].Index-b.Shards[0].Index)
	})
	res := &result.Soak{Format: result.SoakFormat, Workload: parts[0].Workload, Scenario: parts[0].Scenario, Failures: []result.Failure{}}
	notes := &job.Notes{Observer: job.Quiet}
	var sources []string // of each failure's folder
	for _, part := range parts {
		if slices.ContainsFunc(part.Shards, func(shard result.Shard) bool { return holds(res, shard) }) {
			notes.Notice(part.dir + " is left out: it repeats a shard that is already counted")
			continue
		}
		res.Shards = append(res.Shards, part.Shards...)
		notices := part.Notices
		if len(part.MissingShards) > 0 && len(notices) > 0 {
			notices = notices[:len(notices)-1] // the last names the missing shards, which are counted afresh
		}
		for _, text := range notices {
			notes.Notice(text)
		}
		for _, f := range part.Failures {
			source := filepath.Join(part.dir, f.Dir)
			i := slices.IndexFunc(res.Failures, func(known result.Failure) bool { return same(known, f) })
			if i < 0 {
				f.Dir = nextDir(res, f.Kind)
				res.Failures, sources = append(res.Failures, f), append(sources, source)
				continue
			}
			known := &res.Failures[i]
			count, fails := known.Count+f.Count, known.Fails || f.Fails
			if cmp.Or(f.Kept.Frames-known.Kept.Frames, f.Kept.Inputs-known.Kept.Inputs) < 0 {
				f.Dir = known.Dir
				*known, sources[i] = f, source
			}
			known.Count, known.Fails = count, fails
		}
	}
	for i, f := range res.Failures {
		if err := os.CopyFS(filepath.Join(dir, f.Dir), os.DirFS(sources[i])); err != nil {
			return nil, fmt.Errorf("copying %s: %w; copy the shard's whole folder again", sources[i], err)
		}
	}
	if err := mergeHunts(res, parts, dir, notes); err != nil {
		return nil, err
	}
	slices.SortStableFunc(res.Shards, func(a, b result.Shard) int { return a.Index - b.Index })
	checkShards(res, notes)
	res.Notices = notes.Notices
	conclude(res, "")
	return res, nil
}

// mergeHunts keeps the worst of the parts' worst ticks, and joins their archives.
func mergeHunts(res *result.Soak, parts []stored, dir string, notes *job.Notes) error {
	var (
		worst    string
		archives []*search.Archive
	)
	for _, part := range parts {
		if part.Shards[0].Hunt == nil {
			continue
		}
		if part.Worst != nil && (res.Worst == nil || part.Worst.Time > res.Worst.Time) {
			res.Worst, worst = part.Worst, filepath.Join(part.dir, part.Worst.Dir)
		}
		if archive, err := search.ReadArchive(filepath.Join(part.dir, store.ArchiveFile)); err != nil {
			notes.Noticef("the merged archive lacks that of %s: %v", part.dir, err)
		} else {
			archives = append(archives, archive)
		}
	}
	if worst != "" {
		if err := os.CopyFS(filepath.Join(dir, res.Worst.Dir), os.DirFS(worst)); err != nil {
			return fmt.Errorf("copying %s: %w; copy the shard's whole folder again", worst, err)
		}
	}
	if len(archives) == 0 {
		return nil
	}
	return search.Join(archives).Write(filepath.Join(dir, store.ArchiveFile))
}

func holds(res *result.Soak, shard result.Shard) bool {
	return slices.ContainsFunc(res.Shards, func(s result.Shard) bool {
		return s.Index == shard.Index && s.Started.Equal(shard.Started) && s.Elapsed == shard.Elapsed
	})
}

// checkShards says where the shards are not the parts of one whole. Its notice
// of missing shards must stay the last.
func checkShards(res *result.Soak, notes *job.Notes) {
	first := res.Shards[0]
	for i, s := range res.Shards[1:] {
		odd := func(how string) {
			notes.Noticef("shard %d/%d %s shard %d/%d", s.Index, s.Count, how, first.Index, first.Count)
		}
		if s.Build.Hash != first.Build.Hash || s.Build.LibraryHash != first.Build.LibraryHash || s.Build.CommandHash != first.Build.CommandHash {
			odd("is from another build than")
		}
		a, b := s.Settings, first.Settings
		if s.Count != first.Count || a.Seed != b.Seed || a.Rollback != b.Rollback || a.Budget != b.Budget || a.LeadIn != b.LeadIn || a.StateHash != b.StateHash ||
			!slices.Equal(a.Params, b.Params) || !slices.Equal(a.Ignore, b.Ignore) || !slices.Equal(a.Command, b.Command) || !slices.Equal(a.Controls, b.Controls) {
			odd("has other settings than")
		}
		if before := res.Shards[i]; s.Index == before.Index && s.Count == before.Count && a.Seed == before.Settings.Seed {
			notes.Noticef("shard %d/%d ran more than once, on the same seeds", s.Index, s.Count)
		}
	}
	for index := 1; index <= first.Count; index++ {
		if !slices.ContainsFunc(res.Shards, func(s result.Shard) bool { return s.Index == index && s.Count == first.Count }) {
			res.MissingShards = append(res.MissingShards, index)
		}
	}
	if len(res.MissingShards) > 0 {
		notes.Notice(missing(res))
	}
}

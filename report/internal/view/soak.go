package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Soak is a soak as the terminal, the page and the summary word it.
type Soak struct {
	*result.Soak
	Subject, Run, Coverage string
	Found                  []Failure
	Remarks                []string
	Notes                  []command.Note // on the commands of Found
	// Kind is "soak" or "hunt", and Hunt is nil for the one.
	Kind string
	Hunt *Hunt
	// Gate is the command that plays a hunt's finds as scenarios, or empty.
	Gate string
}

// Failure is one failure of a soak.
type Failure struct {
	result.Failure
	Extent, Command string
}

// NewSoak writes commands for a shell in which the soak's folder is dir.
// Without a shell, they are for a reader on another machine.
func NewSoak(s *result.Soak, sh *command.Shell, dir string) (Soak, error) {
	if len(s.Shards) == 0 {
		return Soak{}, fmt.Errorf("the soak of %q has no shards", s.Workload)
	}
	v := Soak{Soak: s, Kind: "soak", Subject: cmp.Or(s.Scenario, s.Workload), Remarks: slices.Clone(s.Notices)}
	var (
		elapsed          int64
		slowest          int64
		timed, undecided int
		styles, depths   = map[string]int{}, map[int]int{}
	)
	for _, shard := range s.Shards {
		elapsed, timed, undecided = elapsed+shard.Elapsed, timed+shard.Timed, undecided+shard.Undecided
		slowest = max(slowest, shard.Slowest)
		for style, n := range shard.Styles {
			styles[style] += n
		}
		maps.Copy(depths, shard.Depths)
	}
	v.Run = fmt.Sprintf("soak of %s, %s, %s", v.Time(elapsed), wording.Count(s.Matches, "match"), wording.Count(s.Ticks, "tick"))
	first := s.Shards[0]
	if first.Hunt != nil {
		v.Kind, v.Hunt = "hunt", newHunt(s)
		v.Run = fmt.Sprintf("hunt of %s, %s, %s", v.Time(elapsed), wording.Count(s.Matches, "trial"), wording.Count(s.Ticks, "frame"))
	}
	if len(s.Shards) > 1 {
		v.Run += ", " + wording.Count(len(s.Shards), "shard")
	} else if first.Count > 1 {
		v.Run += fmt.Sprintf(", shard %d/%d", first.Index, first.Count)
	}
	if v.Hunt != nil {
		v.Coverage = huntCoverage(s)
	} else if s.Matches > 0 {
		var counts []string
		for _, style := range slices.Sorted(maps.Keys(styles)) {
			counts = append(counts, fmt.Sprint(styles[style], " ", style))
		}
		v.Coverage = fmt.Sprintf("inputs: %s; rollback %s; %d timed", strings.Join(counts, ", "), format.TickRanges(slices.Sorted(maps.Keys(depths))), timed)
		if slowest > 0 {
			v.Coverage += ", with ticks of up to " + wording.Duration(slowest)
		}
	}
	if undecided > 0 {
		v.Remarks = append(v.Remarks, fmt.Sprintf("the times of %s got no verdict: the machine was too busy, or a budget had no figure", wording.Count(undecided, "match")))
	}
	origin := command.Origin{Workload: s.Workload, Settings: first.Settings, Build: first.Build}
	sh = cmp.Or(sh, new(command.Elsewhere(first.Machine.OS)))
	for _, f := range s.Failures {
		extent := fmt.Sprintf("in %d of %s", f.Count, wording.Count(s.Matches, "match"))
		if v.Hunt != nil {
			extent = "found after " + time.Duration(f.After).Round(100*time.Millisecond).String()
			if command.IsScenario(f) {
				v.Gate = sh.Finds(origin, dir).Text
			}
		}
		extent += fmt.Sprintf("; kept: seed %d, rollback %d, %s with %s",
			f.Seed, f.Rollback, wording.Count(f.Kept.Frames, "frame"), wording.Count(f.Kept.Inputs, "input"))
		if f.Kept != f.Found {
			extent += fmt.Sprintf(", shrunk from %d with %d", f.Found.Frames, f.Found.Inputs)
		}
		line := sh.Failure(origin, dir, f)
		v.Found = append(v.Found, Failure{f, extent, line.Text})
		for _, note := range line.Notes {
			if !slices.Contains(v.Notes, note) {
				v.Notes = append(v.Notes, note)
			}
		}
	}
	if w := s.Worst; w != nil && v.Hunt != nil {
		v.Hunt.Command = sh.Failure(origin, dir, result.Failure{Dir: w.Dir, Reproduce: w.Reproduce, Recording: w.Recording}).Text
	}
	return v, nil
}

// Time writes a length of time to the second.
func (Soak) Time(ns int64) string { return time.Duration(ns).Round(time.Second).String() }

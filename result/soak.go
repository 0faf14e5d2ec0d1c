package result

import (
	"fmt"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// SoakFormat is the version of soak.json that this release writes.
const SoakFormat = 1

const (
	soakFile  = "soak.json"
	worstDir  = "worst"
	maxShards = 1024
)

// Soak is a search through many matches by soak or hunt, or several such shards merged.
type Soak struct {
	Format   int     `json:"format"`
	Workload string  `json:"workload"`
	Scenario string  `json:"scenario,omitempty"`
	Verdict  Verdict `json:"verdict"`
	Reason   string  `json:"reason"`
	// Matches and Ticks are the sums over the shards.
	Matches     int  `json:"matches"`
	Ticks       int  `json:"ticks"`
	Interrupted bool `json:"interrupted"`
	// Failures has each distinct one once, the gravest first.
	Failures []Failure `json:"failures"`
	// Worst is set for a hunt that got as far as timing a match.
	Worst  *WorstTick `json:"worst,omitempty"`
	Shards []Shard    `json:"shards"`
	// MissingShards are the numbers of those that a merge was not given.
	MissingShards []int    `json:"missing_shards,omitempty"`
	Notices       []string `json:"notices,omitempty"`
}

// Shard is one process's share of a soak: number Index, from 1, of Count.
type Shard struct {
	Index   int `json:"index"`
	Count   int `json:"count"`
	Matches int `json:"matches"`
	Ticks   int `json:"ticks"`
	// Styles counts the matches by their kind of inputs, and Depths by rollback.
	Styles map[string]int `json:"styles"`
	Depths map[int]int    `json:"depths"`
	// Timed counts the matches whose budgets got a verdict, and Undecided those
	// whose budgets got none: the machine was too busy, or one had no figure.
	Timed     int `json:"timed"`
	Undecided int `json:"undecided"`
	// Slowest is the longest time that three ticks in a row all took in a soak's timed matches.
	Slowest int64 `json:"slowest_ns,omitempty"`
	// Disconnected counts the matches that a network ended early.
	Disconnected int `json:"disconnected,omitempty"`
	// Budgeted says that a pass depends on the timings.
	Budgeted    bool  `json:"budgeted"`
	Elapsed     int64 `json:"elapsed_ns"`
	Interrupted bool  `json:"interrupted"`
	// Settings are the soak's own: the first seed, the deepest rollback, and
	// Ticks of 0 if the lengths varied.
	Settings Settings  `json:"settings"`
	Started  time.Time `json:"started"`
	Build    Build     `json:"build"`
	Machine  Machine   `json:"machine"`
	// Hunt is nil for a soak that chose its matches at random.
	Hunt *Hunt `json:"hunt,omitempty"`
}

// FailureKind is what a soak found.
type FailureKind string

// The kinds of failure.
const (
	FailureCrash  FailureKind = "crash"
	FailureDesync FailureKind = "desync"
	FailureSpike  FailureKind = "spike"
	FailureBudget FailureKind = "budget" // a broken budget that no spike explains
)

// Failure is one distinct fault, and the match that best shows it.
type Failure struct {
	Kind FailureKind `json:"kind"`
	// Cause is a desync's diagnosis, a crash's kind, a spike's cause or a
	// budget's name.
	Cause string `json:"cause"`
	Task  string `json:"task,omitempty"`
	// Places are a desync's fields or parts, a crash's line or a spike's
	// function. Two failures are one if they agree in the above and share a place.
	Places  []string `json:"places,omitempty"`
	Summary string   `json:"summary"`
	// Fails is false for a spike over a budget that the user did not set.
	Fails bool `json:"fails"`
	Count int  `json:"count"` // of the matches that had it
	// After is how long its shard had run when the first of those was confirmed.
	After int64 `json:"after_ns,omitempty"`

	Frame    int    `json:"frame"` // -1 where there is none
	Seed     uint64 `json:"seed"`
	Rollback int    `json:"rollback"`
	Style    string `json:"style"`
	// Found is the size of the match in which it was found, and Kept that of
	// the one in Dir.
	Found MatchSize `json:"found"`
	Kept  MatchSize `json:"kept"`
	// Inputs are the kept match's, if shrinking left few enough to list.
	Inputs []Input `json:"inputs,omitempty"`

	// Dir is an ordinary result folder, such as "failures/desync-1".
	Dir string `json:"dir"`
	// Reproduce is the arguments of a command that shows it again, once
	// "--inputs" and the path of Recording, a file in Dir, are added.
	Reproduce []string `json:"reproduce"`
	Recording string   `json:"recording,omitempty"`
}

// MatchSize is a match's length, and how many of its inputs are not neutral.
type MatchSize struct {
	Frames int `json:"frames"`
	Inputs int `json:"inputs"`
}

// Write stores s as soak.json in the folder dir, which it creates if need be.
func (s *Soak) Write(dir string) error { return swap.WriteListed(dir, jsonFile(soakFile, s)) }

var failureDir = regexp.MustCompile(`^failures/[a-z]+-[0-9]+$`)

// LoadSoak reads the soak in the folder dir, and checks that no path leaves the
// folder. If there is none, the error matches [io/fs.ErrNotExist].
func LoadSoak(dir string) (*Soak, error) {
	path, s := filepath.Join(dir, soakFile), new(Soak)
	err := loadVersioned(path, "soak", s, &s.Format, SoakFormat)
	switch {
	case err != nil:
		return nil, err
	case s.Format < 1 || len(s.Shards) == 0:
		return nil, fmt.Errorf("%s: not an rbbench soak: name the folder that soak wrote with -o", path)
	}
	for _, shard := range s.Shards {
		if shard.Index < 1 || shard.Index > shard.Count || shard.Count > maxShards {
			return nil, damaged(path, "there can be no shard %d/%d", shard.Index, shard.Count)
		}
	}
	s.Failures = list(s.Failures)
	for _, f := range s.Failures {
		if !failureDir.MatchString(f.Dir) || !failureDir.MatchString("failures/"+string(f.Kind)+"-1") {
			return nil, damaged(path, "a failure of kind %.40q cannot be in %.80q", f.Kind, f.Dir)
		}
		if err := validatePaths(f.Recording); err != nil {
			return nil, damaged(path, "%v", err)
		}
	}
	if w := s.Worst; w != nil && (w.Dir != worstDir || validatePaths(w.Recording) != nil) {
		return nil, damaged(path, "the worst tick cannot be in %.80q, with its recording in %.80q", w.Dir, w.Recording)
	}
	return s, nil
}

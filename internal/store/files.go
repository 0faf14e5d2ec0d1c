package store

import (
	"path"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// The summaries. Each marks the rest of its folder as whole.
const (
	resultFile = "result.json"
	sweepFile  = "sweep.json"
	soakFile   = "soak.json"
	IndexFile  = "scenarios.json"
)

// The files and folders of a result that stages write as they go.
const (
	PlansFile      = "plans.bin"
	StateFile      = "state.bin"   // only if the game started from one
	LeadInFile     = "lead-in.bin" // the plans of the lead-in, if there is one
	TimingsFile    = "timings.bin"
	ModelFile      = "stored-model.toml"
	StraightFile   = "straight.csv"
	GameOutputFile = "game-output.txt" // only if the game printed something
	DesyncDir      = "desync"
	ArchiveFile    = "archive.json.gz" // of a hunt
	FindsFile      = "finds.toml"      // a hunt's or a soak's failures, as scenarios for gate
	WorstDir       = "worst"           // the result of a hunt's worst tick
	GroupsDir      = "groups"          // of a triage, each with a result
	ProfilesDir    = "profiles"        // of the run itself
	PausedDir      = "paused"          // the profiles that pause took later
)

// Profiles is a folder for profiles, in the result folder Dir.
type Profiles struct{ Dir, Folder string }

// Write stores a profile, unless it is nil, and returns its path in the result.
func (p Profiles) Write(name string, profile []byte) (string, error) {
	if profile == nil {
		return "", nil
	}
	name += ".pb.gz"
	return path.Join(p.Folder, name), swap.Write(filepath.Join(p.Dir, p.Folder), swap.Bytes(name, profile))
}

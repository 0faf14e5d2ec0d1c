// Package settings holds what a run is asked to do. The command line resolves
// it once, and every stage reads it.
package settings

import (
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// Run is the settings of one run. Their ranges have been checked.
type Run struct {
	Scenario string
	Source   source.Source
	// Executable is the program that plays Source, or empty for this one.
	Executable string
	// Workload describes the game, with as many players as Params ask for.
	Workload game.Workload
	// ControlsGiven says that Workload.Controls are the user's, in place of the game's own.
	ControlsGiven bool
	// Params are those that the user set, and AllParams include the defaults.
	Params, AllParams []game.Setting
	Content           string // a full path, or empty
	Seed              uint64
	Inputs            string // a recording, or empty for seeded inputs
	State             string // a file of saved bytes, or a clip, to start from; or empty
	LeadIn            int    // frames that are played before the first tick, untimed
	Ticks             int    // 0 for the default

	FromClip FromClip

	Rollback int
	Recorded bool          // the recording's own rollbacks, in place of Rollback
	Net      *network.Spec // a network whose window is Rollback, or nil
	// TimeStraight says that the game never rolls back in play, so Rollback is
	// only for checking it.
	TimeStraight bool
	Saving       plan.Saving
	Effects      result.EffectPolicy
	// Snapshot says who saves the game: SnapshotGame or SnapshotMemory.
	Snapshot string
	// SnapshotTypes name the types that the parts' bytes are of, as TYPE or PART=TYPE.
	SnapshotTypes []string

	Rate    float64
	Workers int
	Paced   bool
	// Warm has a program with a JIT compile its code before it is timed.
	Warm bool
	// WarmOnce lets the processes after the first make do with a brief warm-up, where
	// ticks are light. A gate does without that saving.
	WarmOnce bool
	Timeout  time.Duration // for one step of the game
	// GameOutput says how much of what the game prints is shown.
	GameOutput string
	Budgets    []budget.Budget
	// Compete lists threads whose cost to the tick is to be measured.
	Compete []result.Competitor

	Ignore   []string // fields and byte ranges
	Skip     []string // some of Checks
	NoVerify bool

	Pause     string
	Incidents int // how many to profile
	// Brief is for one clip among many: only its own spike is profiled, and briefly.
	Brief bool

	Threshold float64       // the slowdown against a base that fails, as a fraction
	MaxTime   time.Duration // for comparing, after which it is inconclusive
	// FailInconclusive turns an inconclusive verdict into a failure.
	FailInconclusive bool
}

// FromClip says what a clip in Run.Inputs decides, as the user has not.
type FromClip struct {
	Budget  bool // on the longest tick: the clip's threshold
	Players bool // of a game that has a parameter for them
}

// The values of Run.Pause.
const (
	PauseReplay = "replay"
	PauseLive   = "live"
	PauseOff    = "off"
)

// The values of Run.Snapshot.
const (
	SnapshotGame   = "game"
	SnapshotMemory = "memory"
)

// The values of Run.GameOutput. A result keeps the output under all of them.
const (
	OutputBrief    = "brief"
	OutputTerminal = "terminal"
	OutputFile     = "file"
)

// DefaultTimeout is the default of Run.Timeout.
const DefaultTimeout = 10 * time.Second

// RollbackRecorded is what --rollback takes in place of a depth.
const RollbackRecorded = "recorded"

// The checks of a verification.
const (
	CheckRepeat     = "repeat"
	CheckUnobserved = "unobserved"
	CheckOrder      = "order"
	CheckRollback   = "rollback"
	CheckMispredict = "mispredict"
	CheckFresh      = "fresh"
	CheckWorkers    = "workers"
	CheckEffects    = "effects"
	CheckRecording  = "recording"
)

// Checks lists them so that a fault which fails one may fail those after it too.
var Checks = []string{CheckRepeat, CheckUnobserved, CheckOrder, CheckRollback, CheckMispredict, CheckFresh, CheckWorkers, CheckEffects, CheckRecording}

// LongestTick names the budget that incidents explain.
const LongestTick = budget.Tick + ".max"

// TickBudget returns the limit on the longest tick, or 0.
func TickBudget(budgets []budget.Budget) int64 {
	for _, b := range budgets {
		if b.Name() == LongestTick {
			return b.Limit
		}
	}
	return 0
}

// BudgetError is a budget that does not fit the game, such as one on a task that
// the game lacks.
type BudgetError struct {
	Name string
	Err  error
}

func (e *BudgetError) Error() string { return e.Err.Error() }

package result

// Tick is the summary of one tick: a row of ticks.csv.
type Tick struct {
	Depth int // frames resimulated
	// Total is the sum of the five phases that follow it.
	Total        int64
	Restore      int64
	Resimulation int64
	Save         int64
	Render       int64
	Confirm      int64
	// CriticalPath is what the tick would take with unlimited workers.
	CriticalPath int64
	Breakdown    Breakdown
	// Work is the time in tasks and parts, summed over workers.
	Work int64
	// Late is how long after its deadline a paced tick began.
	Late int64
	// RunQueue is how long the game's threads waited for a core.
	RunQueue int64
	// Throttled is how long a CPU quota stopped them. It counts in RunQueue too.
	Throttled     int64
	SnapshotBytes int64
	GC            bool   // the garbage collector was at work
	Checksum      uint64 // of the gameplay state after the tick
}

// Column is one quantity, tick by tick. Its name is one of:
//
//	task.NAME, zone.NAME                   time
//	part.NAME.save, part.NAME.restore      time
//	part.NAME.bytes                        size in the latest snapshot
//	allocs, alloc_bytes                    counted only if a budget names them
//	net.NAME                               what a modelled network did; see the Column constants
//	floor                                  the sum of each step's best time over the run and its replays
//	estimate.QUANTITY                      in a replay on a busy machine, a time as it would be with free cores
type Column struct {
	Name   string
	Values []int64
}

// Phase is one kind of step in a tick.
type Phase string

// The phases.
const (
	PhaseRestore    Phase = "restore"
	PhaseResimulate Phase = "resimulate"
	PhaseSave       Phase = "save"
	PhaseRender     Phase = "render" // the pass of the new frame
	PhaseConfirm    Phase = "confirm"
)

// Detail is one tick in full. Its times count from the start of the tick.
type Detail struct {
	Tick  int    `json:"tick"`
	Steps []Step `json:"steps"`
	Zones []Span `json:"zones,omitempty"`
}

// Step is one restore, pass, save or confirmation.
type Step struct {
	Phase Phase  `json:"phase"`
	Frame int    `json:"frame"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
	Spans []Span `json:"spans"`
}

// Span is one worker's time on a task, a chunk of one, a part or a zone.
type Span struct {
	// Index is a place in Result.Parts for a save or restore, where
	// len(Parts) stands for the fix-up; in Result.Zones for a zone; and
	// otherwise in Result.Tasks.
	Index    int   `json:"i"`
	Worker   int   `json:"w"`
	Start    int64 `json:"s"`
	End      int64 `json:"e"`
	Critical bool  `json:"c,omitempty"`
}

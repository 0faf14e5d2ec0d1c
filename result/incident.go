package result

// Cause is why an incident's ticks were slow.
type Cause string

// The causes.
const (
	CauseCode      Cause = "code"       // work that repeats when the tick is looped
	CauseBlocked   Cause = "blocked"    // a sleep, lock or I/O in the game
	CauseFirstTime Cause = "first-time" // returns in a fresh process, but not in a loop
	CauseGC        Cause = "gc"         // garbage collection or assists
	CauseMachine   Cause = "machine"    // did not come back on replay
	CauseSustained Cause = "sustained"  // ordinary ticks are over budget
	CauseUnknown   Cause = "unknown"    // it comes back, and nothing shows why
)

// Incident is one reason for ticks over budget.
type Incident struct {
	// Frame is the first heavy frame, or nil where no frame is to blame. For a
	// save or restore it is the frame that the snapshot precedes.
	Frame *int `json:"frame,omitempty"`
	// LastFrame ends a run of heavy frames: the first run, if they recur.
	LastFrame *int `json:"last_frame,omitempty"`
	// Period says that the spike returns every so many frames.
	Period int `json:"period,omitempty"`
	// Frames lists where a spike recurs with no period, from Frame on.
	Frames []int `json:"frames,omitempty"`
	// AfterRestore says that the cost falls in whichever pass follows a restore.
	AfterRestore bool `json:"after_restore,omitempty"`
	// Clip marks the spike that the run's clip was written for, even within the budget.
	Clip  bool  `json:"clip,omitempty"`
	Ticks []int `json:"ticks"`
	// Tick is the one that best shows the incident, and the one profiled.
	Tick  int   `json:"tick"`
	Worst int64 `json:"worst_ns"` // the longest of Ticks
	// Excess is the time that the incident adds to Tick, and Rest what Tick takes
	// besides. Both count each step at its best in the run and its replays.
	Excess int64 `json:"excess_ns"`
	Rest   int64 `json:"rest_ns,omitempty"`

	// Inputs are the true ones of Frame, for the first players who touch anything.
	Inputs []Input `json:"inputs,omitempty"`

	Cause    Cause  `json:"cause"`
	Evidence string `json:"evidence"` // why it is that cause
	Phase    Phase  `json:"phase,omitempty"`
	Task     string `json:"task,omitempty"` // or the part, in a save or restore

	// Function accounts for most of the excess. It is empty for the machine's
	// incidents and for those that were not profiled.
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	// Stack is the game's call chain down to Function, outermost first.
	Stack []string `json:"stack,omitempty"`
	// Event is the outermost caller in Stack that runs only when Function does, if any.
	Event string `json:"event,omitempty"`
	// Chain leads from Function, which is its first link, to where the time goes.
	Chain []Link `json:"chain,omitempty"`
	// Holder is the function that another thread of the game was in while a
	// blocked tick waited.
	Holder     string `json:"holder,omitempty"`
	HolderFile string `json:"holder_file,omitempty"`
	HolderLine int    `json:"holder_line,omitempty"`
	// Costs are the largest shares of the excess; for a sustained incident or
	// the slowest tick, of the whole tick; for gc, the allocation sites.
	Costs []Cost `json:"costs,omitempty"`

	Loop *Loop `json:"loop,omitempty"`
	// The profiles, in pprof's format. Diff is the slow tick minus an
	// ordinary one, each scaled to one iteration.
	CPUProfile  string `json:"cpu_profile,omitempty"`
	WallProfile string `json:"wall_profile,omitempty"`
	DiffProfile string `json:"diff_profile,omitempty"`
	HeapProfile string `json:"heap_profile,omitempty"`
}

// Cost is what one function spends in a tick.
type Cost struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Time     int64  `json:"time_ns,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"` // allocated
	Allocs   int64  `json:"allocs,omitempty"`
}

// Link is one function in a chain of calls. Calls that add nothing to the story
// are left out, so it may be some way below the link before it.
type Link struct {
	Function string `json:"function"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"` // its costliest
	// Share is the part of the cost that is in this function and what it calls,
	// from 0 to 1. The cost is what the incident's Costs are shares of.
	Share float64 `json:"share"`
	// Source has its costly lines and those around them, in order, if File could
	// be read where the profile was taken.
	Source []SourceLine `json:"source,omitempty"`
}

// SourceLine is one line of a function, and its part of the same cost as a Link's.
type SourceLine struct {
	Line  int     `json:"line"`
	Text  string  `json:"text"`
	Share float64 `json:"share,omitempty"`
}

// Loop describes a super-pause.
type Loop struct {
	Iterations int   `json:"iterations"`
	Median     int64 `json:"median_ns"` // of one iteration
	// OrdinaryTick is the tick it was compared with, if there was one.
	OrdinaryTick   *int  `json:"ordinary_tick,omitempty"`
	OrdinaryMedian int64 `json:"ordinary_median_ns,omitempty"`
	// PageFaults and Kernel are how many more page faults, and how much more time
	// in the kernel, the tick had. They are set only if they explain much of it.
	PageFaults int64 `json:"page_faults,omitempty"`
	Kernel     int64 `json:"kernel_ns,omitempty"`
	// Sampler is how a library was sampled: "perf_event_open", "ptrace" or "SuspendThread".
	Sampler string `json:"sampler,omitempty"`
	// Elapsed is the time spent looping before the function was named.
	Elapsed int64 `json:"elapsed_ns"`
	// Firm is false if time ran out before chance could be ruled out.
	Firm bool `json:"firm"`
}

// Trend says that a quantity grows through the match.
type Trend struct {
	Metric string `json:"metric"` // "tick_ns" or "snapshot_bytes"
	From   int64  `json:"from"`   // the median early in the run
	To     int64  `json:"to"`     // and late
	// Task is the task or part that grew most.
	Task string `json:"task,omitempty"`
	// Grew says which of the two Task is. Older results lack it.
	Grew Growth `json:"grew,omitempty"`
}

// Growth is the figure of a task or part that grew in a [Trend].
type Growth string

// The figures that can grow.
const (
	GrowthTask    Growth = "task"         // a task's time
	GrowthSave    Growth = "part-save"    // a part's time, mostly to save it
	GrowthRestore Growth = "part-restore" // a part's time, mostly to restore it
	GrowthSize    Growth = "part-size"    // a part's bytes
)

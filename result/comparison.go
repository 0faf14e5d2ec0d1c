package result

// Comparison sets this build, the head, against another, the base. Changes are
// fractions: 0.05 is 5% slower.
type Comparison struct {
	Verdict   Verdict `json:"verdict"`
	Reason    string  `json:"reason"`
	Threshold float64 `json:"threshold"`

	// Change is that of the tick, between Low and High at 95% confidence.
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Estimated says that the machine was busy, so the times of a game with several
	// tasks or parts are their own, put through a model of the scheduler.
	Estimated bool `json:"estimated,omitempty"`
	// Changes has the tick, the restore, the save and then each task.
	Changes []Change `json:"changes"`
	// Spikes are the ticks that are much slower in the head alone, worst first.
	Spikes []Spike `json:"spikes,omitempty"`

	// On failure, the task and function that the excess lies in, and the head's
	// profile minus the base's, for one tick.
	Task        string `json:"task,omitempty"`
	Function    string `json:"function,omitempty"`
	File        string `json:"file,omitempty"`
	Line        int    `json:"line,omitempty"`
	Costs       []Cost `json:"costs,omitempty"`
	DiffProfile string `json:"diff_profile,omitempty"`
	// Sampler is how a library was sampled for that, as in [Loop].
	Sampler string `json:"sampler,omitempty"`

	// Pairs has one entry for each pair of fresh processes.
	Pairs   []Pair `json:"pairs"`
	Elapsed int64  `json:"elapsed_ns"`
	// These are the steps of the head's clock and the base's, if they were too coarse
	// for a verdict. There are then no pairs.
	ClockStep     int64 `json:"clock_step_ns,omitempty"`
	BaseClockStep int64 `json:"base_clock_step_ns,omitempty"`

	Base         string `json:"base"` // as the user named it
	BaseBuild    Build  `json:"base_build"`
	BaseChecksum string `json:"base_checksum"`
	// SameWork is false if the two builds' checksums differ.
	SameWork bool `json:"same_work"`
}

// Change is how one quantity differs between the builds.
type Change struct {
	Name string `json:"name"` // "tick", "restore", "save" or "task.NAME"
	// Base and Head are its typical time in a tick. One is 0 for a task that
	// only the other build has, and then so are the fractions.
	Base   int64   `json:"base_ns"`
	Head   int64   `json:"head_ns"`
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Spike is consecutive ticks that the head made much slower.
type Spike struct {
	Ticks []int `json:"ticks"`
	// Tick is the worst of them, and Base and Head its median times.
	Tick int   `json:"tick"`
	Base int64 `json:"base_ns"`
	Head int64 `json:"head_ns"`
	// Frame is the first whose passes or saves got much slower, if any did.
	Frame *int `json:"frame,omitempty"`
	// Task holds most of the excess.
	Task string `json:"task,omitempty"`
}

// Pair is the tick's typical time in one process of each build.
type Pair struct {
	Base   int64   `json:"base_ns"`
	Head   int64   `json:"head_ns"`
	Change float64 `json:"change"`
}

package result

// Breakdown splits a tick's time along the chain of tasks that really ended
// each step. Its four parts add up to the tick.
type Breakdown struct {
	Work int64 `json:"work_ns"`
	// WorkerWait is when the next task was ready and its worker was busy.
	WorkerWait int64 `json:"worker_wait_ns"`
	// ExclusiveWait is when only an exclusive resource held it back.
	ExclusiveWait int64 `json:"exclusive_wait_ns"`
	// Overhead is the rest: the scheduler's time, and workers that were asleep.
	Overhead int64 `json:"overhead_ns"`
}

// Advice predicts what one change to the task graph would save.
type Advice struct {
	// Change is "twice-as-fast", "render-only", "remove-edge" or
	// "remove-exclusive".
	Change string `json:"change"`
	Task   string `json:"task,omitempty"`
	// With lists the tasks that need Task, and become render-only with it.
	With []string `json:"with,omitempty"`
	// After is the dependency to remove from Task, and Resource the exclusive
	// to remove from all tasks.
	After    string `json:"after,omitempty"`
	Resource string `json:"resource,omitempty"`
	// Saved is taken off a median tick, and leaves Tick.
	Saved int64 `json:"predicted_saving_ns"`
	Tick  int64 `json:"predicted_tick_ns"`
}

// Scaling predicts the median tick on some number of workers, each with a core.
type Scaling struct {
	Workers int   `json:"workers"`
	Tick    int64 `json:"predicted_tick_ns"`
}

// Competitor is a thread beside the game that works so long in every period.
type Competitor struct {
	Name string `json:"name"`
	Work int64  `json:"work_ns"`
}

// Competition is the same ticks run alone and beside competing threads, in turn.
type Competition struct {
	Threads []Competitor `json:"threads"`
	Alone   Stats        `json:"alone_ns"`
	Beside  Stats        `json:"beside_ns"`
	// OverAlone and OverBeside count the ticks over budget.
	OverAlone  int `json:"over_budget_alone"`
	OverBeside int `json:"over_budget_beside"`
}

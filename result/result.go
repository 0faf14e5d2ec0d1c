// Package result is the stored form of a measurement.
//
// A result folder holds result.json, ticks.csv and details.json, which [Load]
// reads, beside the profiles, timings and reports. Times are nanoseconds,
// and paths are relative to the folder, with forward slashes.
package result

import "time"

// Format is the newest version of the stored form that this release reads,
// and the one it writes.
const Format = 1

// Verdict is the outcome of a run.
type Verdict string

// The verdicts. A gate exits 0, 1 and 3 for them.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// Result is one measured run. Its JSON form is result.json.
type Result struct {
	Format   int     `json:"format"`
	Workload string  `json:"workload"`
	Scenario string  `json:"scenario,omitempty"` // its name in the config file
	Verdict  Verdict `json:"verdict"`
	Reason   string  `json:"reason"` // one sentence that explains the verdict

	Ticks             int `json:"ticks"` // measured; fewer than planned after a crash or an interrupt
	Rollbacks         int `json:"rollbacks"`
	ResimulatedFrames int `json:"resimulated_frames"`
	NetPauses         int `json:"net_pauses"` // periods in which the game stood still
	TicksOverBudget   int `json:"ticks_over_budget"`
	// FinalChecksum is 16 hex digits, or empty if the run did not finish.
	FinalChecksum string `json:"final_checksum"`
	Interrupted   bool   `json:"interrupted,omitempty"`

	Tick          Stats `json:"tick_ns"`
	Restore       Stats `json:"restore_ns"` // over the ticks that restore
	Resimulation  Stats `json:"resimulation_ns"`
	Save          Stats `json:"save_ns"` // all of a tick's saves together
	Render        Stats `json:"render_ns"`
	CriticalPath  Stats `json:"critical_path_ns"`
	SnapshotBytes Stats `json:"snapshot_bytes"` // zero for a game of slots

	Tasks []Task `json:"tasks"`
	Parts []Part `json:"parts"`
	Zones []Zone `json:"zones"`
	// Observations is sorted by name. A run that did not finish has none.
	Observations []Observation `json:"observations,omitempty"`

	// Threads is the most threads on which a program ran the tasks of one typical step,
	// if it has a job system of its own. Settings.Workers is only what it was asked for.
	Threads int `json:"threads,omitempty"`

	// Breakdown is the mean tick's. Advice and Scaling are predictions, for a
	// game with tasks.
	Breakdown   Breakdown    `json:"breakdown"`
	Advice      []Advice     `json:"advice,omitempty"`
	Scaling     []Scaling    `json:"scaling,omitempty"`
	Competition *Competition `json:"competition,omitempty"`

	SnapshotAdvice *SnapshotAdvice `json:"snapshot_advice,omitempty"`

	// Incidents explain the ticks over budget, worst first.
	Incidents []Incident `json:"incidents"`
	// Slowest profiles the slowest tick of a run that has no incident, or only
	// the machine's.
	Slowest *Incident `json:"slowest,omitempty"`
	// AllocationSites are the costs in the evidence of a failed budget on allocated
	// bytes: of several, the one whose tick allocates most.
	AllocationSites []Cost  `json:"allocation_sites,omitempty"`
	Trends          []Trend `json:"trends,omitempty"`
	Desync          *Desync `json:"desync,omitempty"`
	Crash           *Crash  `json:"crash,omitempty"`

	Clip   *Clip   `json:"clip,omitempty"`   // if the inputs were one
	Triage *Triage `json:"triage,omitempty"` // if they were a folder of them

	Network      *Network      `json:"network,omitempty"`
	Effects      *Effects      `json:"effects,omitempty"` // nil for a game that asked for none
	Comparison   *Comparison   `json:"comparison,omitempty"`
	Verification *Verification `json:"verification,omitempty"`

	// Checks has one entry for each budget.
	Checks []Check `json:"checks"`
	// Replays are the runs in fresh processes that tested a breach.
	Replays []Replay `json:"replays,omitempty"`
	// Noise is what else the machine did during the measured run.
	Noise Noise `json:"noise"`
	// ClockStep is the step of the game process's clock, if that is over a microsecond.
	ClockStep int64    `json:"clock_step_ns,omitempty"`
	Notices   []string `json:"notices,omitempty"`
	// GameOutput is the path of what the game printed, if it printed anything.
	GameOutput string `json:"game_output,omitempty"`

	Abilities []string  `json:"abilities"` // the optional parts of the contract that the game offers
	Settings  Settings  `json:"settings"`
	Build     Build     `json:"build"`
	Machine   Machine   `json:"machine"`
	Started   time.Time `json:"started"`

	// Series has every tick, and Details the spans of the incidents' ticks
	// and of a sample of the others. Both are stored in files of their own.
	Series  []Tick   `json:"-"`
	Details []Detail `json:"-"`
	// Columns has every tick's figures by task, part and zone.
	Columns []Column `json:"-"`
}

// Task is one node of the game's graph. A game without tasks has one, "step".
type Task struct {
	Name      string   `json:"name"`
	When      string   `json:"when"` // "every", "render" or "confirm"
	After     []string `json:"after,omitempty"`
	Exclusive []string `json:"exclusive,omitempty"`
	Priority  int      `json:"priority,omitempty"`
	Chunks    int      `json:"chunks"`
	// Time is the task's work in a tick, summed over passes and chunks.
	Time Stats `json:"time_ns"`
	// Critical is the share of its passes, from 0 to 1, in which the task lay
	// on the critical path.
	Critical float64 `json:"critical"`
	// CriticalTime is its mean time on the critical path in a tick.
	CriticalTime int64 `json:"critical_ns"`
	// Slack is how much longer it could take, in a typical pass, before it
	// lengthened the critical path.
	Slack int64 `json:"slack_ns"`
}

// Part is one piece of the state. A game without parts has one, "state".
type Part struct {
	Name     string `json:"name"`
	Cosmetic bool   `json:"cosmetic,omitempty"`
	Bytes    Stats  `json:"bytes"`
	Restore  Stats  `json:"restore_ns"`
	Save     Stats  `json:"save_ns"` // all of a tick's saves together
}

// Zone is a timing that the game named.
type Zone struct {
	Name string `json:"name"`
	Time Stats  `json:"time_ns"` // summed over a tick
}

// Crash says where the game panicked, died or hung.
type Crash struct {
	Kind    string `json:"kind"` // "panic", "error", "exit" or "hang"
	Tick    int    `json:"tick"` // -1 before the first tick
	Frame   int    `json:"frame"`
	LeadIn  bool   `json:"lead_in,omitempty"` // Frame is one of the lead-in
	Phase   Phase  `json:"phase,omitempty"`
	Task    string `json:"task,omitempty"` // or the part
	Message string `json:"message"`
	Stack   string `json:"stack,omitempty"`
}

package result

// Network describes a run whose rollbacks were those of a modelled network or
// of a recording, and not forced.
type Network struct {
	Mode NetMode `json:"mode"`
	// Depths counts the ticks by the frames that they resimulated, from 0.
	Depths []int `json:"depths"`
	// Forced is the worst case beside it. It is nil if nothing can roll back.
	Forced *Forced `json:"forced,omitempty"`

	// The rest is zero for a recording.
	Causes RollbackCauses `json:"rollback_causes"`
	Delay  int            `json:"delay_frames"` // of input
	// Duration is how long the match lasted in the model's time.
	Duration int64 `json:"duration_ns"`
	// LongestPause counts periods, as Result.NetPauses does.
	LongestPause int `json:"longest_pause"`
	// Advantage is how far the measured peer was ahead of the other.
	Advantage Stats `json:"advantage_ns"`
	// Stretched counts the frames that time sync lengthened, by Stretch in all.
	Stretched int     `json:"stretched_frames"`
	Stretch   int64   `json:"stretch_ns"`
	Packets   Packets `json:"packets"` // to the measured side
	// Disconnected says that the match ended early, as its quality stayed too low.
	Disconnected bool `json:"disconnected,omitempty"`
	// Client is set for NetClient, which has no delay, advantage or stretch.
	Client *Client `json:"client,omitempty"`
}

// NetMode is how the machines of a match keep in step.
type NetMode string

// The modes.
const (
	NetRollback NetMode = "rollback"
	NetLockstep NetMode = "lockstep"
	NetClient   NetMode = "client"
	NetRecorded NetMode = "recorded"
)

// RollbackCauses counts rollbacks by why they were made.
type RollbackCauses struct {
	Misprediction int `json:"misprediction"`
	// Exhaustion is for a last safe snapshot that was about to leave the window.
	Exhaustion int `json:"exhaustion"`
	// RemoteInput is for an input that was predicted rightly, under a policy
	// of rolling back on any.
	RemoteInput int `json:"remote_input"`
}

// Packets counts what became of one side's packets.
type Packets struct {
	Sent      int `json:"sent"`
	Lost      int `json:"lost"`
	Reordered int `json:"reordered"`
}

// Forced is one run of the same game and inputs at the full depth in every tick.
// No replay confirms it, and it has no part in the verdict.
type Forced struct {
	Depth           int   `json:"depth"`
	Ticks           int   `json:"ticks"`
	TicksOverBudget int   `json:"ticks_over_budget"`
	Tick            Stats `json:"tick_ns"`
}

// The columns of a run between two peers.
const (
	ColumnPauses    = "net.pauses"       // periods that the game stood still before the tick
	ColumnAdvantage = "net.advantage_ns" // negative when the measured peer was behind
	ColumnStretch   = "net.stretch_ns"
)

package result

// Client describes a match in which the measured machine was the client of a
// server. Its own inputs reach the server through a jitter buffer, and the
// server's states come back to be compared with its predictions.
type Client struct {
	// Lead is how many inputs the server gathers before it starts, and Buffer
	// how many it has room for.
	Lead   int `json:"lead"`
	Buffer int `json:"buffer"`
	// Fill is how many inputs the buffer held as the server began each frame.
	Fill Stats `json:"buffer_fill"`
	// Underruns counts the frames that the server ran without the client's
	// input, which it took for empty. LateInputs counts those of the inputs that
	// came after all, and Overruns the inputs that came too early to be kept.
	Underruns  int `json:"underruns"`
	LateInputs int `json:"late_inputs"`
	Overruns   int `json:"overruns"`
	// Resyncs counts the times that the client fell behind the server and caught
	// up by running frames with no wait, CatchUpTicks of them in all.
	Resyncs      int `json:"resyncs"`
	CatchUpTicks int `json:"catch_up_ticks"`

	// Adaptive says that the client steered its rate by the buffer's fill.
	// SendPeriod is the time that it allowed each tick, and ServerPeriod the server's.
	Adaptive     bool  `json:"adaptive"`
	SendPeriod   Stats `json:"send_period_ns"`
	ServerPeriod int64 `json:"server_period_ns"`

	// Corrections counts the ticks that found a state other than the server's,
	// and Harmless those that found other inputs but the same state.
	Corrections int `json:"corrections"`
	Harmless    int `json:"harmless_mispredictions"`
	// CorrectionFrames is how many frames each correction replayed, and
	// CorrectionBytes how many bytes of the present state it changed. That is
	// nil for a game of slots.
	CorrectionFrames Stats  `json:"correction_frames"`
	CorrectionBytes  *Stats `json:"correction_bytes,omitempty"`

	// Smoothing is the number of frames over which a correction is shown: 1 for
	// a snap. SmoothedTicks counts the ticks that showed the rest of one, and so
	// not the simulated state.
	Smoothing     int `json:"smoothing_frames"`
	SmoothedTicks int `json:"smoothed_ticks"`
	// Tracked is nil unless a field was tracked.
	Tracked *Tracked `json:"tracked,omitempty"`
}

// Tracked is what corrections did to one number of the game's dump, in that
// number's own unit.
type Tracked struct {
	Field string `json:"field"`
	// Corrections counts those that moved it, by MeanError and at most MaxError.
	Corrections int     `json:"corrections"`
	MeanError   float64 `json:"mean_error"`
	MaxError    float64 `json:"max_error"`
	// MaxJump is the most that corrections moved what was shown in one frame,
	// and MaxOffset the furthest that was from the simulated value.
	MaxJump   float64 `json:"max_jump"`
	MaxOffset float64 `json:"max_offset"`
}

// The columns of a client's run, which has ColumnPauses too.
const (
	ColumnBufferFill       = "net.buffer_fill" // as the server began the tick's frame
	ColumnUnderrun         = "net.underrun"    // 1 if it ran that frame without the input
	ColumnSendPeriod       = "net.send_period_ns"
	ColumnCorrectionFrames = "net.correction_frames"
	ColumnCorrectionBytes  = "net.correction_bytes" // absent for a game of slots
	// With a tracked field, and in thousandths of its unit: how far the tick's
	// correction moved it, and how far corrections moved what was shown.
	ColumnCorrectionError = "net.correction_error_milli"
	ColumnCorrectionJump  = "net.correction_jump_milli"
)

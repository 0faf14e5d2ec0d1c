package diagnose

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// throttling ends the evidence of an incident whose ticks met a CPU quota. It is
// empty for any other.
func throttling(res *result.Result, in result.Incident) string {
	var ticks int
	var longest int64
	for _, tick := range in.Ticks {
		if throttled := res.Series[tick].Throttled; throttled > 0 {
			ticks, longest = ticks+1, max(longest, throttled)
		}
	}
	if ticks == 0 {
		return ""
	}
	text := fmt.Sprintf("; %s in %s, for up to %s", wording.Throttled(res.Machine.CPUQuota), wording.Count(ticks, "tick"), wording.Duration(longest))
	if in.Cause == result.CauseMachine {
		return text + ": " + wording.QuotaCure
	}
	return text + ", which is not the game's doing"
}

package run

import (
	"runtime"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

const (
	// Other threads that use over ownThreadsShare of the game's time are doing its work.
	// The runtime's and rbbench's own use a few hundredths.
	ownThreadsShare = 0.1
	// Tasks that take over lockedSharing times as long side by side wait for each other.
	lockedSharing = 1.25
)

// withEstimates adds to a replay its times as they would be with free cores. Its log
// must have the calls' waits.
func withEstimates(r result.Replay, o process.Options, l *timing.Layout, reply *protocol.Reply) (result.Replay, error) {
	workers := min(o.Game.Workers, runtime.NumCPU())
	sharing, err := analysis.SharingCost(o.Log, l, workers)
	if err != nil {
		return r, err
	}
	u, err := analysis.DigestUndisturbed(o.Log, l, workers, sharing)
	if err != nil {
		return r, err
	}
	var total int64
	for _, t := range u.Series {
		total += t.Total
	}
	// While a call waits for a core, the game's own threads may do its work. So that
	// is counted as though the call had done it all.
	share, scale := float64(reply.OtherThreads)/float64(max(total, 1)), 1.0
	if share > ownThreadsShare {
		scale += share
	}
	// On a busy machine, goroutines that would run side by side take turns on one thread.
	r.Loose = u.Blocks || sharing == 0 || sharing > lockedSharing || scale > 1 || reply.Goroutines
	for _, c := range u.Times() {
		values := make([]int64, len(c.Values))
		for tick, value := range c.Values {
			values[tick] = int64(float64(value) * scale)
		}
		r.Columns = append(r.Columns, result.Column{Name: "estimate." + c.Name, Values: values})
	}
	return r, nil
}

package job

import (
	"context"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source/memory"
)

// TrySnapshots finds mistakes in --snapshot-type and --snapshot memory before the match is
// played. Any other failure is left for the match, which reports it in full.
func (j Job) TrySnapshots(ctx context.Context, timed bool) error {
	j.noteSnapshotTypes(ctx)
	if !timed || j.Settings.Snapshot != settings.SnapshotMemory {
		return nil // verify begins with a straight run of its own
	}
	// A rollback brings back pointers to blocks that were freed, so a timed run would most
	// likely die in malloc before it met the state outside its snapshots.
	frames := j.Match.Plans.Ticks
	j.Notes.Stage("looking for state outside the snapshots", frames)
	err := j.onOneThread(plan.Straight(j.Match.Inputs, frames)).With(ctx, func(p *process.Session) error {
		_, err := p.Trace(ctx, protocol.Trace{To: frames, Serial: true})
		return err
	})
	if crash := process.CrashIn(err); crash != nil && memory.IsOutside(crash.Message) {
		return err
	}
	return ctx.Err()
}

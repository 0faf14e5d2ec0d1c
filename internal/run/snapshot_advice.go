package run

import (
	"context"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
)

// adviseOnSnapshots finds what the game need not save. comparing says that this is a gate with a base.
func adviseOnSnapshots(_ context.Context, _ job.Job, _ job.Measured, comparing bool) (*result.SnapshotAdvice, error) {
	return nil, nil
}

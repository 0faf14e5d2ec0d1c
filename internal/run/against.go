package run

import (
	"context"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
)

// Compare is a gate's comparison alone, with no measured run before it and no
// profile after it. The head's crash is an error.
func Compare(ctx context.Context, j job.Job, base *Base) (*result.Comparison, error) {
	j, err := j.Rehearse(ctx, true)
	if err != nil {
		return nil, err
	}
	b := builds(j, base, "")
	b.Profile = false
	return b.Compare(ctx)
}

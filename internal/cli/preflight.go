package cli

import (
	"context"
	"io"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/harness"
)

// preflight finds the mistakes that would otherwise show only once the runs
// before them had been waited for.
func (a *App) preflight(ctx context.Context, runs []config.Run) error {
	for _, run := range runs {
		job, err := harness.Prepare(a.env(run, &progress{w: io.Discard}), run.Options)
		if err == nil {
			err = job.Preflight(ctx)
		}
		if err != nil {
			return run.Explain(err)
		}
	}
	return nil
}

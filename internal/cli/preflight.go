package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/config"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// preflight finds the mistakes that would otherwise show only once the runs
// before them had been waited for.
func (a *App) preflight(ctx context.Context, runs []config.Run) error {
	for _, run := range runs {
		_, err := harness.Prepare(a.env(run, &progress{w: io.Discard}), run.Options)
		if err == nil {
			err = a.checkBudgetNames(ctx, run)
		}
		if err != nil {
			return run.Explain(err)
		}
	}
	return nil
}

// checkBudgetNames sets the game up, if that is needed to learn whether it has
// the tasks and parts that have budgets. Zones show only once it runs.
func (a *App) checkBudgetNames(ctx context.Context, run config.Run) error {
	named := slices.DeleteFunc(slices.Clone(run.Budgets), func(b budget.Budget) bool {
		return !strings.HasPrefix(b.Quantity, "task.") && !strings.HasPrefix(b.Quantity, "part.")
	})
	if len(named) == 0 {
		return nil
	}
	w, err := a.Workloads.Find(run.Source)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rbbench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	g := child.Game{Source: run.Source, Seed: run.Seed, Settings: run.Settings, Workers: run.Workers, Plans: filepath.Join(dir, "plans")}
	if err := os.WriteFile(g.Plans, plan.Straight(plan.NewInputs(1, w.Players, w.InputSize), 1).Bytes(), 0o600); err != nil {
		return err
	}
	p, err := child.Start(ctx, child.Options{Game: g, Timeout: run.Timeout})
	if _, crashed := errors.AsType[*child.Crash](err); crashed {
		return nil // that is the scenario's result, which its run will store
	} else if err != nil {
		return err
	}
	defer p.Close()
	empty := result.Result{Workload: w.Name}
	analysis.NewRun(p.Layout, 0).Summarize(&empty)
	_, err = budget.Judge(&empty, named)
	return err
}

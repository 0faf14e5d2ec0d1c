package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [WORKLOAD]", Args: operandCount(0, 1),
		Short: "measure a game under forced rollback, profile its slow ticks and write a report",
		Example: `
			run # 600 ticks that each roll back 7 frames; then open rbbench-out/report.html
			run --rollback 4 --ticks 1200 --budget 8ms # another depth, length and budget
			run --net wifi # the rollbacks that players meet on a poor line
			run --inputs match.slp --paced # a recorded match's inputs, at the game's own pace
			run fighter --set preset=shipped # a workload by name, with one of its parameters
			run ./libgame.so --json -o out # a C, C++ or Rust game, with the result for a script`,
	}
	f := a.defineRunFlags(cmd.Flags())
	return withAction(cmd, func(ctx context.Context, operands []string) (int, error) {
		results, err := a.measure(ctx, f, operands)
		switch {
		case err != nil:
			return 0, err
		case slices.ContainsFunc(results, func(res *result.Result) bool { return res.Crash != nil || res.Desync != nil }):
			return exitFail, nil
		case results[len(results)-1].Interrupted:
			return exitInconclusive, nil
		}
		return exitPass, nil
	})
}

// measure makes the runs that the command line asks for, stores them and
// prints them. It returns at least one result.
func (a *App) measure(ctx context.Context, f *runFlags, operands []string) ([]*result.Result, error) {
	runs, err := a.resolve(f, operands)
	if err != nil {
		return nil, err
	}
	if err := f.base.usePath(runs); err != nil {
		return nil, err
	}
	// A lone run checks itself as it starts, unless a build comes first or the
	// combined files of scenarios must make way for it.
	if _, combined := readIndex(f.out); len(runs) > 1 || f.base.ref != "" || combined {
		if err := a.preflight(ctx, runs); err != nil {
			return nil, err
		}
	}
	scenarios := runs[0].Scenario != ""
	if scenarios {
		err = checkCombined(f.out)
	} else {
		err = removeCombined(f.out)
	}
	if err != nil {
		return nil, err
	}
	stages := make([]*store.Stage, len(runs))
	for i, run := range runs {
		if stages[i], err = store.Prepare(filepath.Join(f.out, run.Scenario)); err != nil {
			return nil, err
		}
		defer stages[i].Discard()
	}
	cleanup, err := f.base.useRef(ctx, runs, a.Stderr)
	defer cleanup()
	if err != nil {
		return nil, err
	}

	var results []*result.Result
	for i, run := range runs {
		if scenarios {
			fmt.Fprintf(a.Stderr, "scenario %s (%d of %d)\n", run.Scenario, i+1, len(runs))
		}
		res, dir, err := a.measureOne(ctx, run, f.verifying, stages[i], filepath.Join(f.out, run.Scenario))
		if err != nil {
			return nil, run.Explain(err)
		}
		if err := a.showOne(res, dir, f.json, scenarios); err != nil {
			return nil, err
		}
		if results = append(results, res); res.Interrupted {
			break
		}
	}
	if !scenarios {
		return results, nil
	}
	if err := writeCombined(f.out, runs, results); err != nil {
		return nil, err
	}
	return results, a.showScenarios(results, f.json)
}

func (a *App) env(run config.Run, p *progress) harness.Env {
	return harness.Env{Workloads: a.Workloads, Timeout: run.Timeout, Output: p, Observer: p}
}

// measureOne makes one run, and returns where it stored it.
func (a *App) measureOne(ctx context.Context, run config.Run, verifying bool, stage *store.Stage, dir string) (*result.Result, string, error) {
	progress := a.progress()
	defer progress.done()
	job, err := harness.Prepare(a.env(run, progress), run.Options)
	if err != nil {
		return nil, "", err
	}
	work := job.Run
	if verifying {
		work = job.Verify
	}
	res, err := work(ctx, stage.Dir())
	if err != nil {
		return nil, "", err
	}
	progress.Stage("writing the report", 0)
	dir, err = publish(res, stage, dir)
	return res, dir, err
}

// publish completes the staged result, commits it, and returns where it went.
func publish(res *result.Result, stage *store.Stage, dir string) (string, error) {
	if err := res.Write(stage.Dir()); err != nil {
		return "", err
	}
	if err := report.Write(stage.Dir(), res); err != nil {
		return "", err
	}
	return commit(stage, dir, res.Interrupted)
}

// holdsFinished reports whether dir has a run, a sweep or a soak that was not interrupted.
func holdsFinished(dir string) bool {
	if res, err := result.Load(dir); err == nil {
		return !res.Interrupted
	}
	if soak, err := result.LoadSoak(dir); err == nil {
		return !soak.Interrupted
	}
	sweep, err := result.LoadSweep(dir)
	return err == nil && !sweep.Interrupted
}

// commit moves what is staged into dir, and returns where it went: what was
// interrupted goes beside a finished result, not over it.
func commit(stage *store.Stage, dir string, interrupted bool) (string, error) {
	if !interrupted || !holdsFinished(dir) {
		return dir, replace(stage, dir)
	}
	dir = filepath.Join(dir, "interrupted")
	beside, err := store.Prepare(dir)
	if err != nil {
		return "", err
	}
	defer beside.Discard()
	if err := os.CopyFS(beside.Dir(), os.DirFS(stage.Dir())); err != nil {
		return "", err
	}
	return dir, replace(beside, dir)
}

func replace(stage *store.Stage, dir string) error {
	if err := stage.Commit(); err != nil {
		return err
	}
	harness.ForgetPauses(dir)
	return nil
}

func (a *App) show(res *result.Result, dir string, asJSON bool) error {
	if asJSON {
		return printJSON(a.Stdout, res)
	}
	return a.printer(dir).Result(a.Stdout, res)
}

func (a *App) printer(dir string) report.Printer {
	return report.Printer{Dir: dir, Program: a.Program, Command: a.Command, Color: inColor(a.Stdout)}
}

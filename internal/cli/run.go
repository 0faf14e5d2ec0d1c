package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run"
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
	runs, err := a.requests(f, operands)
	if err != nil {
		return nil, err
	}
	if err := f.base.usePath(runs); err != nil {
		return nil, err
	}
	// A lone run checks itself as it starts, unless a build comes first or the
	// combined files of scenarios must make way for it.
	if _, combined := readIndex(f.out); len(runs) > 1 || f.base.ref != "" || combined {
		if err := preflight(ctx, runs); err != nil {
			return nil, err
		}
	}
	scenarios := runs[0].settings.Scenario != ""
	if scenarios {
		err = checkCombined(f.out)
	} else {
		err = removeCombined(f.out)
	}
	if err != nil {
		return nil, err
	}
	stages := make([]*store.Stage, len(runs))
	for i, r := range runs {
		if stages[i], err = store.Prepare(filepath.Join(f.out, r.settings.Scenario)); err != nil {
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
	for i, r := range runs {
		if scenarios {
			fmt.Fprintf(a.Stderr, "scenario %s (%d of %d)\n", r.settings.Scenario, i+1, len(runs))
		}
		res, dir, err := a.measureOne(ctx, r, f.verifying, stages[i])
		if err != nil {
			return nil, r.explain(err)
		}
		if err := a.showOne(res, dir, f.json, scenarios); err != nil {
			return nil, err
		}
		results = append(results, res)
		if res.Interrupted {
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

// measureOne makes one run, and returns where it stored it.
func (a *App) measureOne(ctx context.Context, r request, verifying bool, stage *store.Stage) (res *result.Result, dir string, err error) {
	progress := a.progress()
	defer progress.done()
	j, err := job.New(progress.env(), r.settings, nil)
	if err != nil {
		return nil, "", err
	}
	if verifying {
		res, err = run.Verify(ctx, j, stage.Dir())
	} else {
		res, err = run.Measure(ctx, j, r.base, stage.Dir())
	}
	if err != nil {
		return nil, "", err
	}
	progress.Stage("writing the report", 0)
	dir, err = publish(stage, res, report.Write, res.Interrupted)
	return res, dir, err
}

// publish completes a staged result, sweep or soak with its report, puts it in
// place of what the folder held, and returns where it went.
func publish[T interface{ Write(dir string) error }](stage *store.Stage, stored T, render func(dir string, stored T) error, interrupted bool) (string, error) {
	if err := stored.Write(stage.Dir()); err != nil {
		return "", err
	}
	if err := render(stage.Dir(), stored); err != nil {
		return "", err
	}
	dir, err := stage.Publish(interrupted)
	if err != nil {
		return "", err
	}
	return dir, removeCombined(dir)
}

// show prints what is stored in dir: as JSON, or with a method of report.Printer.
func show[T any](a *App, stored *T, dir string, asJSON bool, summary func(report.Printer, io.Writer, *T) error) error {
	if asJSON {
		return printJSON(a.Stdout, stored)
	}
	return summary(a.printer(dir), a.Stdout, stored)
}

func (a *App) printer(dir string) report.Printer {
	return report.Printer{Dir: dir, Program: a.Program, Command: a.Command, Color: inColor(a.Stdout)}
}

package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/outdir"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

var runCommand = command{
	name: "run", operands: "[WORKLOAD]", max: 1,
	summary: "measure a game under forced rollback, profile its slow ticks and write a report",
	examples: []string{
		"run",
		"run physics --rollback 4 --ticks 1200",
		"run fighter --inputs match.slp --paced",
		"run model.toml --json -o out",
	},
	define: func(a *App, flags *pflag.FlagSet) action {
		f := defineRunFlags(flags)
		return func(ctx context.Context, operands []string) (int, error) {
			res, err := a.measure(ctx, f, operands)
			switch {
			case err != nil:
				return 0, err
			case res.Crash != nil || res.Desync != nil:
				return exitFail, nil
			case res.Interrupted:
				return exitInconclusive, nil
			}
			return exitPass, nil
		}
	},
}

var gateCommand = command{
	name: "gate", operands: "[WORKLOAD]", max: 1,
	summary:  "run, and give the verdict as the exit code",
	examples: []string{"gate", "gate physics --budget 12ms"},
	define: func(a *App, flags *pflag.FlagSet) action {
		f := defineRunFlags(flags)
		return func(ctx context.Context, operands []string) (int, error) {
			res, err := a.measure(ctx, f, operands)
			if err != nil {
				return 0, err
			}
			return exitCode(res.Verdict), nil
		}
	},
}

func exitCode(v result.Verdict) int {
	switch v {
	case result.Pass:
		return exitPass
	case result.Fail:
		return exitFail
	}
	return exitInconclusive
}

// measure makes one run, stores it and prints it.
func (a *App) measure(ctx context.Context, f *runFlags, operands []string) (*result.Result, error) {
	options, err := f.resolve(operands)
	if err != nil {
		return nil, err
	}
	progress := a.progress()
	defer progress.done()
	job, err := harness.Prepare(harness.Env{Workloads: a.Workloads, Timeout: f.timeout, Output: progress, Observer: progress}, options)
	if err != nil {
		return nil, err
	}
	stage, err := outdir.Prepare(f.out)
	if err != nil {
		return nil, err
	}
	defer stage.Discard()
	res, err := job.Run(ctx, stage.Dir())
	if err != nil {
		return nil, err
	}
	progress.Stage("writing the report", 0)
	dir, err := publish(res, stage, f.out)
	if err != nil {
		return nil, err
	}
	progress.done()
	return res, a.show(res, dir, f.json)
}

// publish completes the staged result and moves it into dir, and returns where
// it went: an interrupted run goes beside a finished one, not over it.
func publish(res *result.Result, stage *outdir.Stage, dir string) (string, error) {
	if err := res.Write(stage.Dir()); err != nil {
		return "", err
	}
	if err := report.Write(stage.Dir(), res); err != nil {
		return "", err
	}
	if !res.Interrupted {
		return dir, stage.Commit()
	}
	if earlier, err := result.Load(dir); err != nil || earlier.Interrupted {
		return dir, stage.Commit()
	}
	dir = filepath.Join(dir, "interrupted")
	beside, err := outdir.Prepare(dir)
	if err != nil {
		return "", err
	}
	defer beside.Discard()
	if err := os.CopyFS(beside.Dir(), os.DirFS(stage.Dir())); err != nil {
		return "", err
	}
	return dir, beside.Commit()
}

func (a *App) show(res *result.Result, dir string, asJSON bool) error {
	if asJSON {
		return printJSON(a.Stdout, res)
	}
	return report.Terminal(a.Stdout, res, a.terminalOptions(dir))
}

func (a *App) terminalOptions(dir string) report.TerminalOptions {
	return report.TerminalOptions{Dir: dir, Program: a.Program, Color: isTerminal(a.Stdout) && os.Getenv("NO_COLOR") == ""}
}

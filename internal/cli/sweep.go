package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/sweep"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sweep [WORKLOAD]", Args: operandCount(0, 1),
		Short: "measure a game at several values of one setting, and say which fit the budget",
		Example: `
			sweep --rollback 0..10 # the deepest rollback that fits
			sweep --workers 1,2,4 --budget 8ms # how many threads it takes
			sweep --save all,confirmed,speculative # what each save strategy costs
			sweep --net rtt=0ms..400ms:50ms,jitter=10ms # the longest round trip that fits
			sweep --net lan,wifi,intercontinental # the preset networks
			sweep physics --set bodies=100..500:100 --json # a parameter, in steps of 100
			sweep --rollback 0..10 -- ./game # a game that is its own program`,
	}
	flags := cmd.Flags()
	f := a.defineRunFlags(flags)
	swept := &config.Sweep{Flags: &f.layer}
	for _, key := range config.Keys {
		if flag := flags.Lookup(flagName(key)); flag != nil {
			flag.Value = &value{key.Kind, key.Default, func(text string) error { return swept.Set(key, text) }}
		}
	}
	flags.Lookup("set").Value = pairValue("KEY=VALUE", strings.Index, swept.SetParameter)
	flags.Lookup("rollback").DefValue = "0..12, or as in run if another flag is swept"
	flags.Lookup("scenario").Usage = "start from the scenario of this `NAME`, in place of the config file's top level"
	hideTiming(flags, "no-verify")
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		res, err := a.sweep(ctx, f, swept, operands)
		switch {
		case err != nil:
			return 0, err
		case res.Failed():
			return exitFail, nil
		case res.Interrupted, res.ClockStep > 0:
			return exitInconclusive, nil
		}
		return exitPass, nil
	})
}

// sweep measures a sweep, stores it and prints it.
func (a *App) sweep(ctx context.Context, f *runFlags, swept *config.Sweep, operands []string) (*result.Sweep, error) {
	progress := a.progress()
	defer progress.done()
	prepared, err := a.prepareSweep(ctx, f, swept, operands, progress)
	if err != nil {
		return nil, err
	}
	stage, err := store.Prepare(f.out, store.Sweep)
	if err != nil {
		return nil, err
	}
	defer stage.Discard()
	res, err := prepared.Run(ctx, stage.Dir())
	if err != nil {
		return nil, err
	}
	progress.Stage("writing the report", 0)
	return res, publishOne(stage, res, report.WriteSweep, res.Interrupted, func(dir string) error {
		progress.done()
		return show(a, res, dir, f.json, report.Printer.Sweep)
	})
}

// oneScenario reads the config file for a command that starts from its top level
// or from one scenario.
func (a *App) oneScenario(command string, f *runFlags, operands []string) (file *config.File, scenario string, err error) {
	if len(f.scenarios) > 1 {
		return nil, "", fmt.Errorf("a %s starts from one scenario: give --scenario once", command)
	}
	if file, err = f.load(operands); err != nil || len(f.scenarios) == 0 {
		return file, "", err
	}
	_, err = file.Select(a.Workloads, f.scenarios, f.layer)
	return file, f.scenarios[0], err
}

func (a *App) prepareSweep(ctx context.Context, f *runFlags, swept *config.Sweep, operands []string, p *progress) (*sweep.Sweep, error) {
	file, scenario, err := a.oneScenario("sweep", f, operands)
	if err != nil {
		return nil, err
	}
	key, values, layers, err := swept.Variants()
	if err != nil {
		return nil, err
	}
	runs := make([]settings.Run, len(layers))
	for i, layer := range layers {
		if runs[i], err = a.resolve(ctx, file.Draft(scenario, layer), config.ForTiming); err != nil {
			return nil, err
		}
		runs[i].Warm = true
	}
	return sweep.Prepare(p.env(), key, values, runs)
}

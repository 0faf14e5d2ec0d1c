package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/soak"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) soakCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "soak [WORKLOAD]", Args: operandCount(0, 1),
		Short: "play many seeds, inputs and depths for a time, and keep each desync, crash and spike",
		Example: `
			soak # for a minute
			soak --time 10m --budget off # look only for desyncs and crashes
			soak --inputs match.slp --budget 16.6ms # also play a recording, and fail on a spike
			soak --time 30m --shard 2/8 -o shard-2 # one of eight CI jobs; report merges them
			soak --time 10m -- ./game # a game that is its own program`,
	}
	var o soak.Options
	f := a.defineSoakFlags(cmd.Flags(), &o, map[string]string{
		"shard":    "take share I of N, from 1; no two shares have a seed in common",
		"rollback": "the deepest rollback to try",
		"ticks":    "length of every match (default: they vary)",
		"seed":     "the first seed",
		"inputs":   "also play this recording, and matches that start as it does",
		"budget":   "fail on a tick longer than this; off times nothing (default: report ticks over one period, and pass)",
	})
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		return a.soak(ctx, f, o, operands)
	})
}

// defineSoakFlags defines those that soak and hunt share. usages say what some mean to the one or the other.
func (a *App) defineSoakFlags(flags *pflag.FlagSet, o *soak.Options, usages map[string]string) *runFlags {
	o.Time, o.Shard, o.Shards = time.Minute, 1, 1
	flags.Var(durationValue(&o.Time), "time", "how long to go on")
	flags.Var(shard(&o.Shard, &o.Shards), "shard", "")
	f := a.defineRunFlags(flags)
	defineKeys(flags, &f.layer, config.Verifying)
	usages["no-verify"] = "look only for spikes and crashes"
	usages["scenario"] = "start from the scenario of this `NAME`, in place of the config file's top level"
	for name, usage := range usages {
		flags.Lookup(name).Usage = usage
	}
	flags.Lookup("rollback").Value.(*value).kind = "N"
	// These are accepted, so that a run's command line can be reused, but a soak has no use for them.
	for _, name := range []string{"compete", "budget-p99"} {
		flags.Lookup(name).Hidden = true
	}
	return f
}

func shard(index, count *int) *value {
	return &value{"I/N", "1/1", func(text string) error {
		i, n, _ := strings.Cut(text, "/")
		if config.Whole(count, n, 1, soak.MaxShards) != nil || config.Whole(index, i, 1, *count) != nil {
			return fmt.Errorf("want a share such as 2/8: from 1/N to N/N, with N up to %d", soak.MaxShards)
		}
		return nil
	}}
}

func (a *App) soak(ctx context.Context, f *runFlags, o soak.Options, operands []string) (int, error) {
	file, scenario, err := a.oneScenario("soak", f, operands)
	if err != nil {
		return 0, err
	}
	d := file.Draft(scenario, f.layer)
	if o, err = a.resolveSoak(ctx, d, o); err != nil {
		return 0, err
	}
	progress := a.progress()
	defer progress.done()
	prepared, err := soak.Prepare(progress.env(), a.Workloads, o)
	if err != nil {
		return 0, d.Explain(err)
	}
	return a.carryOut(ctx, prepared.Run, store.Soak, f, d, progress)
}

// resolveSoak adds a draft's settings to o.
func (a *App) resolveSoak(ctx context.Context, d config.Draft, o soak.Options) (_ soak.Options, err error) {
	o.Run, err = a.resolve(ctx, d, config.ForChecking)
	o.Warm = true
	for _, b := range d.Budgets {
		o.Binding = append(o.Binding, b.Name())
	}
	return o, err
}

// carryOut runs a soak or a hunt, stores it and prints it.
func (a *App) carryOut(ctx context.Context, run func(context.Context, string) (*result.Soak, error), kind *store.Kind, f *runFlags, d config.Draft, progress *progress) (int, error) {
	stage, err := store.Prepare(f.out, kind)
	if err != nil {
		return 0, err
	}
	defer stage.Discard()
	res, err := run(ctx, stage.Dir())
	if err != nil {
		return 0, stage.Explain(d.Explain(err))
	}
	progress.done()
	return exitCode(res.Verdict), a.publishSoak(stage, res, f.out, f.json)
}

// publishSoak adds its failures as scenarios for gate, and stores and prints it.
func (a *App) publishSoak(stage *store.Stage, res *result.Soak, out string, asJSON bool) error {
	render := func(dir string, res *result.Soak) error {
		gated := slices.DeleteFunc(slices.Clone(res.Failures), func(f result.Failure) bool { return !command.IsScenario(f) })
		finds, err := config.Finds(gated, res.Shards[0].Settings, dir, out)
		if err == nil && finds != "" {
			err = os.WriteFile(filepath.Join(dir, store.FindsFile), []byte(finds), 0o666)
		}
		return cmp.Or(report.WriteSoak(dir, res), err)
	}
	return publishOne(stage, res, render, res.Interrupted, func(dir string) error { return show(a, res, dir, asJSON, report.Printer.Soak) })
}

package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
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
	flags := cmd.Flags()
	o := soak.Options{Time: time.Minute, Shard: 1, Shards: 1}
	flags.Var(durationValue(&o.Time), "time", "how long to go on")
	flags.Var(shard(&o.Shard, &o.Shards), "shard", "take share I of N, from 1; no two shares have a seed in common")
	f := a.defineRunFlags(flags)
	defineKeys(flags, &f.layer, config.Verifying)
	for name, usage := range map[string]string{
		"rollback":  "the deepest rollback to try",
		"ticks":     "length of every match (default: they vary)",
		"seed":      "the first seed",
		"inputs":    "also play this recording, and matches that start as it does",
		"budget":    "fail on a tick longer than this; off times nothing (default: report ticks over one period, and pass)",
		"no-verify": "look only for spikes and crashes",
		"scenario":  "start from the scenario of this `NAME`, in place of the config file's top level",
	} {
		flags.Lookup(name).Usage = usage
	}
	flags.Lookup("rollback").Value.(*value).kind = "N"
	// These are accepted, so that a run's command line can be reused, but a soak has no use for them.
	for _, name := range []string{"compete", "budget-p99"} {
		flags.Lookup(name).Hidden = true
	}
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		res, err := a.soak(ctx, f, o, operands)
		if err != nil {
			return 0, err
		}
		return exitCode(res.Verdict), nil
	})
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

// soak carries out a soak, stores it and prints it.
func (a *App) soak(ctx context.Context, f *runFlags, o soak.Options, operands []string) (*result.Soak, error) {
	file, scenario, err := a.oneScenario("soak", f, operands)
	if err != nil {
		return nil, err
	}
	d := file.Draft(scenario, f.layer)
	if o.Run, err = a.resolve(ctx, d, config.ForChecking); err != nil {
		return nil, err
	}
	o.Warm = true
	for _, b := range d.Budgets {
		o.Binding = append(o.Binding, b.Name())
	}
	progress := a.progress()
	defer progress.done()
	prepared, err := soak.Prepare(progress.env(), a.Workloads, o)
	if err != nil {
		return nil, d.Explain(err)
	}
	stage, err := store.Prepare(f.out, store.Soak)
	if err != nil {
		return nil, err
	}
	defer stage.Discard()
	res, err := prepared.Run(ctx, stage.Dir())
	if err != nil {
		return nil, stage.Explain(d.Explain(err))
	}
	progress.done()
	return res, publishOne(stage, res, report.WriteSoak, res.Interrupted, func(dir string) error { return show(a, res, dir, f.json, report.Printer.Soak) })
}

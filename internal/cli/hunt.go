package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/run/triage"
	"github.com/rbbench/rbbench/internal/soak"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
)

const (
	// A hunt takes defaultMemory, or half of what is free if that is less. Under leastMemory,
	// rbbench's own processes would not fit.
	defaultMemory, leastMemory = 1 << 30, 128 << 20
	// Where the live view cannot be redrawn, it is printed at first every firstLogged, and then
	// whenever the time has grown by a loggedShare.
	firstLogged, loggedShare = 10 * time.Second, 4
)

func (a *App) huntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "hunt [WORKLOAD]", Args: operandCount(0, 1),
		Short: "search for the play that makes the slowest tick, and keep each spike, desync and crash",
		Example: `
			hunt # for a minute, on every core
			hunt --time 10m --budget 16.6ms # fail if it finds a longer tick
			hunt --inputs clips # also take pieces from real play
			hunt --resume rbbench-out # go on from the last hunt, on a newer build too
			hunt --time 30m --shard 2/8 -o shard-2 # one of eight CI jobs; report merges them`,
	}
	var o soak.HuntOptions
	flags := cmd.Flags()
	f := a.defineSoakFlags(flags, &o.Options, map[string]string{
		"shard":    "take share I of N, from 1; each searches in its own way",
		"rollback": "the depth at which finds are timed and checked",
		"ticks":    "the most frames in a match (default: three minutes of play)",
		"seed":     "seed of the game and of the search",
		"inputs":   "take pieces from this recording, or from this folder of clips",
		"budget":   "fail on a tick longer than this; off only reports the worst (default: report ticks over one period, and pass)",
	})
	flags.Var(memoryValue(&o.Memory), "memory", "the most that the search may hold (default: 1GiB, or half of what is free)")
	flags.Var(nonEmptyValue(&o.Resume, "DIR"), "resume", "go on from the archive of the hunt in this folder, if there is one")
	flags.BoolVar(&o.Superhuman, "superhuman", false, "allow more than six presses a second")
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		return a.hunt(ctx, f, o, operands)
	})
}

func memoryValue(into *int64) *value {
	return &value{"SIZE", "", func(text string) (err error) {
		if *into, err = tomlfile.ParseSize(text); err == nil && *into < leastMemory {
			return errors.New("want 128MiB or more")
		}
		return err
	}}
}

func (a *App) hunt(ctx context.Context, f *runFlags, o soak.HuntOptions, operands []string) (int, error) {
	file, scenario, err := a.oneScenario("hunt", f, operands)
	if err != nil {
		return 0, err
	}
	d := file.Draft(scenario, f.layer)
	if job.IsFolder(d.Inputs) {
		if o.Clips, err = triage.Clips(d.Inputs); err != nil {
			return 0, d.At("inputs", err)
		}
		o.ClipFolder, d.Inputs = d.Inputs, ""
	}
	if o.Options, err = a.resolveSoak(ctx, d, o.Options); err != nil {
		return 0, err
	}
	if free := machine.SharedMemory(); o.Memory == 0 && free.Holds(2*defaultMemory) {
		o.Memory = defaultMemory
	} else if o.Memory == 0 {
		o.Memory = max(free.Free/2, leastMemory)
	}
	progress := a.progress()
	defer progress.done()
	o.Show = progress.live()
	prepared, err := soak.PrepareHunt(progress.env(), a.Workloads, o)
	if err != nil {
		return 0, d.Explain(err)
	}
	return a.carryOut(ctx, prepared.Run, store.Hunt, f, d, progress)
}

// live returns what shows a line that is renewed several times a second.
func (p *progress) live() func(line string) {
	began, due := time.Now(), firstLogged
	return func(line string) {
		if elapsed := time.Since(began); p.terminal || elapsed >= due {
			due = elapsed + max(firstLogged, elapsed/loggedShare)
			p.Stage(line, 0)
		}
	}
}

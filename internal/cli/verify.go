package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/cli/config"
)

func (a *App) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify [WORKLOAD | DIR DIR]", Args: operandCount(0, 2),
		Short: "look for a desync, and find its frame, task and field; or compare two stored results",
		Example: `
			verify # make every check of determinism
			verify physics --set snapshot=poses # see what a desync looks like
			verify ./libgame.so --inputs match.csv --rollback recorded # with the rollbacks of a recorded match
			verify --ignore 'stats.*,world[16:24]' # leave out state that may differ
			verify linux-out windows-out # find the first frame in which two stored results differ`,
	}
	flags := cmd.Flags()
	f := a.defineRunFlags(flags)
	f.verifying = true
	defineKeys(flags, &f.layer, config.Verifying)
	hideTiming(flags, "budget", "no-verify", "paced")
	return withAction(cmd, func(ctx context.Context, operands []string) (int, error) {
		if len(operands) == 2 {
			return a.verifyResults(operands[0], operands[1], f.json)
		}
		results, err := a.measure(ctx, f, operands)
		if err != nil {
			return 0, err
		}
		a.tellGitHub(results, f.json)
		return exitCode(worst(results).Verdict), nil
	})
}

// hideTiming hides the flags about profiles and all budgets but the tick's, and
// more. They are accepted, so that a run's command line can be reused.
func hideTiming(flags *pflag.FlagSet, more ...string) {
	for _, b := range budgetFlags[1:] {
		more = append(more, b.flag)
	}
	for _, name := range slices.Concat(more, []string{"pause", "incidents", "compete", "limit"}) {
		flags.Lookup(name).Hidden = true
	}
}

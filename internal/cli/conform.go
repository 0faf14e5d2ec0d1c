package cli

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// conformance is what conform prints.
type conformance struct {
	Verdict result.Verdict         `json:"verdict"`
	Checks  []protocol.Conformance `json:"checks"`
}

func (a *App) conformCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "conform [flags] -- COMMAND ARGS…",
		Short: "check a program's own implementation of the protocol",
		Example: `
			conform -- python3 game.py # any game gets the checks that need no knowledge of it`,
		Args: func(cmd *cobra.Command, operands []string) error {
			if cmd.ArgsLenAtDash() != 0 || len(operands) == 0 {
				return errors.New("conform takes only a command, after --: want " + cmd.UseLine())
			}
			return nil
		},
	}
	timeout := settings.DefaultTimeout
	cmd.Flags().Var(durationValue(&timeout), "timeout", "how long the program may take to connect, and over one message")
	asJSON := cmd.Flags().Bool("json", false, "print the checks as JSON")
	return withAction(cmd, func(ctx context.Context, _ []string) (int, error) {
		command := source.Command{Args: cmd.Flags().Args()}
		if err := source.CheckCommand(command); err != nil {
			return 0, err
		}
		checks, printed, err := client.Conform(ctx, command, timeout)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", source.Program(command).Name(), err)
		}
		c, counts := conformance{result.Pass, checks}, map[protocol.Outcome]int{}
		for _, check := range checks {
			counts[check.Outcome]++
		}
		headline := "PASS  it follows the protocol in " + wording.Count(counts[protocol.Passed], "check")
		if counts[protocol.Failed] > 0 {
			c.Verdict, headline = result.Fail, "FAIL  it breaks the protocol in "+wording.Count(counts[protocol.Failed], "check")
		}
		if c.Verdict == result.Fail && printed != "" {
			fmt.Fprintf(a.Stderr, "until its first failure, it printed:\n%s\n\n", printed)
		}
		if *asJSON {
			return exitCode(c.Verdict), printJSON(a.Stdout, c)
		}
		table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "%s\n\n", headline)
		for _, check := range checks {
			fmt.Fprintf(table, "%s\t%s\t%s\n", check.Outcome, check.Name, oneLine(check.Detail))
		}
		return exitCode(c.Verdict), table.Flush()
	})
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/verify/crosscheck"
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
			verify -- node game.js # a game that is its own program
			verify linux-out windows-out # find the first frame in which two stored results differ
			verify ./libgame.so --inputs a.rbclip --peer b.rbclip # the frame and fields of two players' desync`,
	}
	flags := cmd.Flags()
	f := a.defineRunFlags(flags)
	f.verifying = true
	defineKeys(flags, &f.layer, config.Verifying)
	flags.Var(nonEmptyValue(&f.peer, "FILE"), "peer", "another player's clip of the same desync as --inputs")
	hideTiming(flags, "budget", "no-verify", "paced")
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		if len(operands) == 2 && job.HasClipName(operands[0]) {
			if flags.Changed("inputs") || f.peer != "" {
				return 0, errors.New("two clips stand for --inputs and --peer: give one or the other")
			}
			if err := flags.Set("inputs", operands[0]); err != nil {
				return 0, err
			}
			f.peer, operands = operands[1], nil
		}
		if len(operands) == 2 {
			if err := checkOneGame(operands, f.program); err != nil {
				return 0, err
			}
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

// verifyResults compares the frames of two stored results.
func (a *App) verifyResults(dirA, dirB string, asJSON bool) (exit int, err error) {
	o, err := crosscheck.Compare(dirA, dirB)
	if err != nil {
		return 0, err
	}
	if asJSON {
		return exitCode(o.Verdict), printJSON(a.Stdout, o)
	}
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			if strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsPrint(r) }) {
				cells[i] = strconv.Quote(cell) // a terminal would obey it
			}
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	row(fmt.Sprintf("%s  %s against %s", o.Workload, dirA, dirB))
	row(strings.ToUpper(string(o.Verdict)) + "  " + o.Reason)
	if o.Desync != nil {
		row(fmt.Sprintf("%s: %s", o.Desync.Diagnosis, o.Desync.Evidence))
	}
	if o.Desync != nil || len(o.Differences) > 0 {
		row()
		row("", dirA, dirB)
	}
	if d := o.Desync; d != nil {
		row(fmt.Sprint("frame ", d.Frame), d.Checksums[0], d.Checksums[1])
	}
	for _, d := range o.Differences {
		row(d.Name, cmp.Or(d.Values[0], "(unset)"), cmp.Or(d.Values[1], "(unset)"))
	}
	for _, text := range o.Notices {
		row("notice: " + text)
	}
	return exitCode(o.Verdict), w.Flush()
}

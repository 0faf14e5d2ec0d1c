package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run/bisect"
	"github.com/rbbench/rbbench/internal/wording"
)

func (a *App) bisectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bisect [WORKLOAD]", Args: operandCount(0, 1),
		Short: "find the commit behind a slowdown, a new spike or a broken budget",
		Example: `
			bisect --good v1.2 --bad main # the commit that made it slower, and the function
			bisect --good HEAD~50 --ticks 120 # up to HEAD, and sooner on a shorter match
			bisect --good v1.2 --budget-allocs 0 # the commit that began to allocate
			bisect ./libgame.so --good v1.2 --base-build ./build.sh # a library, which the script writes to $RBBENCH_BASE
			bisect --good v1.2 --base-build "npm ci" -- node game.js # a program, run in a worktree of each commit`,
	}
	flags := cmd.Flags()
	o := bisect.Options{Bad: "HEAD"}
	flags.Var(nonEmptyValue(&o.Good, "REF"), "good", "a commit without the slowdown, which must be an ancestor of --bad")
	flags.Var(nonEmptyValue(&o.Bad, "REF"), "bad", "a commit with it")
	flags.BoolVar(&o.Restart, "restart", false, "start afresh, in place of resuming an unfinished search")
	flags.Var(nonEmptyValue(&o.Command, "COMMAND"), "base-build", wording.Example("how to build a commit, into the file that $RBBENCH_BASE names or, for a program, in place"))
	f := a.defineRunFlags(flags)
	defineKeys(flags, &f.layer, config.Comparing, config.Gating)
	f.gating, f.bisecting = true, true
	// A folder of its own keeps a search from being mixed with the last gate's result.
	f.out = filepath.Join(f.out, "bisect")
	flags.Lookup("out").DefValue = filepath.ToSlash(f.out)
	for name, usage := range map[string]string{
		"budget":       "look for the commit that took a tick over this (default: no budget but those that you set)",
		"threshold":    "the least slowdown from --good to --bad that is searched for",
		"max-time":     "the longest that one comparison may take",
		"scenario":     "try only the scenario of this `NAME`; may be repeated",
		"inconclusive": "exit 3 if no commit can be named, or exit 1",
		"out":          "keep the search and the guilty commit's report in this folder",
	} {
		flags.Lookup(name).Usage = usage
	}
	flags.Lookup("compete").Hidden = true // accepted, so that a gate's command line can be reused
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) { return a.bisect(ctx, f, o, operands) })
}

// bisect carries out a search, and prints it.
func (a *App) bisect(ctx context.Context, f *runFlags, o bisect.Options, operands []string) (exit int, err error) {
	if o.Good == "" {
		return 0, errors.New("bisect needs a commit from before the slowdown: name one with --good, as in --good HEAD~50")
	}
	requests, err := a.requests(ctx, f, operands)
	if err != nil {
		return 0, err
	}
	strict := false
	for _, r := range requests {
		strict = strict || r.settings.FailInconclusive
		r.settings.FailInconclusive = false // a probe must tell a failure from a doubt
		o.Runs = append(o.Runs, r.settings)
	}
	progress := a.progress()
	defer progress.done()
	o.Out, o.Env, o.Log = f.out, progress.env(), progress
	if !progress.terminal {
		o.Env.Observer = noticesOnly{job.Quiet, progress}
	}
	b, err := bisect.Run(ctx, o)
	if err != nil {
		return 0, err
	}
	progress.done()
	if exit = exitCode(b.Verdict); exit == exitInconclusive && strict {
		exit = exitFail
	}
	if f.json {
		return exit, printJSON(a.Stdout, b)
	}
	_, err = io.WriteString(a.Stdout, bisectionText(b, f.out))
	return exit, err
}

// noticesOnly leaves out the stages, which would bury a search's own lines in a log.
type noticesOnly struct {
	job.Observer
	shown job.Observer
}

func (n noticesOnly) Notice(text string) { n.shown.Notice(text) }

package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/wording"
)

// savedState is what save-state prints as JSON.
type savedState struct {
	Frame  int    `json:"frame"`
	Bytes  int    `json:"bytes"`
	State  string `json:"state"`
	Inputs string `json:"inputs,omitempty"`
}

func (a *App) saveStateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "save-state [WORKLOAD]", Args: operandCount(0, 1),
		Short: "play a lead-in once, and write the state after it for --state",
		Example: `
			save-state --lead-in 600 -o round.state # get past the menus once, and not in every run
			save-state --inputs match.csv --lead-in 36000 -o late.state # ten minutes into a recording`,
	}
	flags := cmd.Flags()
	f := a.defineRunFlags(flags)
	f.verifying, f.out = true, "rbbench.state"
	out := flags.Lookup("out")
	out.Value = nonEmptyValue(&f.out, "FILE")
	out.Usage, out.DefValue = "write the state to this file, and the inputs from there on to FILE.csv", f.out
	hideTiming(flags, "budget", "no-verify", "paced", "rollback", "save", "save-midpoint", "save-last", "net", "effects", "snapshot-type", "ignore", "workers", "game-output")
	force := flags.Bool("force", false, "replace the files if they exist")
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		written := savedState{State: f.out, Inputs: f.out + job.SavedInputsSuffix}
		if err := checkStateTargets(*force, written.State, written.Inputs); err != nil {
			return 0, err
		}
		saved, err := a.saveStart(ctx, f, operands)
		if err != nil {
			return 0, err
		}
		written.Frame, written.Bytes = saved.Frame, len(saved.State)
		if err := replaceFile(written.State, saved.State); err != nil {
			return 0, err
		}
		if saved.Recording == nil {
			written.Inputs = ""
		} else if err := replaceFile(written.Inputs, saved.Recording); err != nil {
			return 0, err
		}
		if f.json {
			return exitPass, printJSON(a.Stdout, written)
		}
		a.showSavedState(written)
		return exitPass, nil
	})
}

func checkStateTargets(force bool, paths ...string) error {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder: name a file with -o", path)
		} else if err == nil && !force {
			return fmt.Errorf("%s exists: replace it with --force, or name another file with -o", path)
		}
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("there is no folder %s: create it, or name another file with -o", filepath.Dir(path))
		}
	}
	return nil
}

func (a *App) saveStart(ctx context.Context, f *runFlags, operands []string) (job.SavedStart, error) {
	requests, err := a.requests(ctx, f, operands)
	if err != nil {
		return job.SavedStart{}, err
	}
	if len(requests) > 1 {
		return job.SavedStart{}, errors.New(config.DefaultPath + " has several scenarios: name one with --scenario")
	}
	s := requests[0].settings
	s.Rollback, s.Recorded, s.Net = 0, false, nil // no tick is played
	progress := a.progress()
	defer progress.done()
	j, err := job.New(progress.env(), s, nil)
	if err != nil {
		return job.SavedStart{}, requests[0].explain(err)
	}
	return j.SaveStart(ctx)
}

func (a *App) showSavedState(s savedState) {
	flags := []string{"--state", s.State}
	if s.Inputs != "" {
		flags = append(flags, "--inputs", s.Inputs)
	}
	fmt.Fprintf(a.Stdout, "wrote the state before frame %d (%s): start from it with %s\n", s.Frame, wording.Bytes(int64(s.Bytes)), command.Words(flags))
	if s.Inputs == "" && s.Frame != 0 {
		fmt.Fprintln(a.Stdout, "notice: no recording can hold this game's inputs, so the frames from there on will count from 0")
	}
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/result"
)

func (a *App) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "init [WORKLOAD]", Args: operandCount(0, 1),
		Short: "write a starter " + config.DefaultPath + ", with budgets taken from a run",
		Example: `
			init # from a run of the first workload
			init ./libgame.so --inputs match.csv # from a run of a library, on a recording
			init -- node game.js # from a run of a program, whose command the file then names
			init --result rbbench-out --force # from a stored result, over the file that is there`,
	}
	flags := cmd.Flags()
	var layer config.Layer
	stored, target := "", config.DefaultPath
	defineKeys(flags, &layer, config.Measuring, config.Watching)
	flags.Var(nonEmptyValue(&stored, "DIR"), "result", "take the figures from this stored result, in place of a run")
	flags.Var(nonEmptyValue(&target, "FILE"), "config", "the file to write")
	force := flags.Bool("force", false, "replace the file if it exists")
	var program source.Command
	return a.withProgram(cmd, &program, func(ctx context.Context, operands []string) (_ int, err error) {
		if err := cmp.Or(checkOneGame(operands, program), checkTarget(target, *force)); err != nil {
			return 0, err
		}
		if len(operands) > 0 {
			layer.SetWorkload(operands[0])
		} else if len(program.Args) > 0 {
			layer.SetCommand(program)
		}
		draft := new(config.File).Draft("", layer)
		var res *result.Result
		var w game.Workload
		if stored == "" {
			res, w, err = a.sample(ctx, draft)
		} else {
			res, err = loadSample(stored, flags, slices.Concat(operands, program.Args))
		}
		switch {
		case err != nil:
			return 0, err
		case res.Crash != nil || res.Desynced() || res.Interrupted || run.Disconnected(res):
			fmt.Fprintf(a.Stderr, "%s: %s was not written: %s\n", a.Program, target, oneLine(res.Reason))
			return exitCode(res.Verdict), nil
		}
		whole, err := budget.Judge(res, nil)
		if err != nil {
			return 0, err
		}
		if whole.Verdict != result.Pass { // nor would a gate on these settings
			fmt.Fprintf(a.Stderr, "%s: %s was not written: %s\n", a.Program, target, whole.Reason)
			return exitInconclusive, nil
		}
		// Settings.Inputs has only the recording's name, not its folder.
		res.Settings.Inputs = cmp.Or(draft.Inputs, res.Settings.Inputs)
		res.Settings.StatePath = cmp.Or(draft.State, res.Settings.StatePath)
		// A stored command is not run unasked. For that, or another program's workload, every parameter is written.
		if stored != "" && len(res.Settings.Command) == 0 {
			_, w, _ = a.Workloads.Of(res.Settings).Find(ctx, draft.Timeout)
		}
		return exitPass, a.writeStarter(target, res, w, *force)
	})
}

func checkTarget(target string, force bool) error {
	if info, err := os.Lstat(target); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name a file with --config", target)
	} else if err == nil && !force {
		return fmt.Errorf("%s exists: replace it with --force, or name another file with --config", target)
	}
	if info, err := os.Stat(filepath.Dir(target)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s: create it, or name another file with --config", filepath.Dir(target))
	}
	return nil
}

// sample makes a run that counts allocations and is not stored.
func (a *App) sample(ctx context.Context, d config.Draft) (_ *result.Result, w game.Workload, _ error) {
	// The tick keeps its default budget, so that replays weed out the machine's spikes.
	d.Pause, d.Budgets = settings.PauseOff, []budget.Budget{{Quantity: budget.Allocs, Limit: math.MaxInt64}}
	s, err := a.resolve(ctx, d, config.ForTiming)
	if err != nil {
		return nil, w, err
	}
	s.Warm = true // as under the gate that the budgets are for
	progress := a.progress()
	defer progress.done()
	j, err := job.New(progress.env(), s, nil)
	if err != nil {
		return nil, w, err
	}
	dir, err := tempdir.Make()
	if err != nil {
		return nil, w, err
	}
	defer dir.Remove()
	res, err := run.Measure(ctx, j, nil, dir.Path)
	return res, s.Workload, err
}

func loadSample(stored string, flags *pflag.FlagSet, operands []string) (*result.Result, error) {
	changes := slices.DeleteFunc(changedKeys(flags, config.Measuring, "set", "control"), func(name string) bool { return name == "inputs" || name == "state" })
	if err := refuseWithResult(changes, operands); err != nil {
		return nil, err
	}
	dirs, _ := storedDirs(stored)
	if len(dirs) > 1 {
		return nil, fmt.Errorf("%s holds several scenarios: name one, such as %s", stored, dirs[0])
	}
	res, err := result.Load(dirs[0])
	if err == nil {
		err = run.Timed(dirs[0], res)
	}
	if err == nil && flags.Changed("inputs") && res.Settings.Inputs == "" {
		return nil, refuseWithResult([]string{"inputs"}, nil)
	}
	if err == nil && flags.Changed("state") && res.Settings.StatePath == "" {
		return nil, refuseWithResult([]string{"state"}, nil)
	}
	return res, err
}

func (a *App) writeStarter(target string, res *result.Result, w game.Workload, force bool) error {
	text, err := config.Starter(target, res, w)
	if err != nil {
		return err
	}
	if err := checkTarget(target, force); err != nil {
		return err
	}
	if err := replaceFile(target, []byte(text)); err != nil {
		return err
	}
	what := "its budgets"
	if len(res.Settings.Command) > 0 {
		what = "its command and its budgets"
	}
	fmt.Fprintf(a.Stdout, "wrote %s: look over %s, and check them with %s gate\n", target, what, a.displayName())
	return nil
}

// replaceFile keeps a plain file whole if the write fails. Anything else, such
// as a link or /dev/stdout, is written through.
func replaceFile(path string, data []byte) error {
	const ownerWrites = 0o200
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&ownerWrites == 0 {
		return os.WriteFile(path, data, 0o666)
	}
	if err := swap.Write(filepath.Dir(path), swap.Bytes(filepath.Base(path), data)); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode())
}

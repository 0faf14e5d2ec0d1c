package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

func (a *App) gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "gate [WORKLOAD]", Args: operandCount(0, 1),
		Short: "run, and fail on a broken budget or a slowdown against a base",
		Example: `
			gate # judge by rbbench.toml, or else by one period for each tick
			gate --budget 12ms --budget-allocs 0 # fail on a longer tick, or on any allocation
			gate --inputs clips # fail while any clip in this folder breaks a budget
			gate --base-ref origin/main # fail if this build is slower than that commit's
			gate --base ./old-build --threshold 2% # the same, against a build that you have
			gate --base "node old/game.js" -- node game.js # a program, against another command
			gate --base-ref main --base-build make -- ./game # the same command, in a worktree of that commit
			gate --result rbbench-out --limit task.particles.p99=2ms # judge a stored result by another budget`,
	}
	flags := cmd.Flags()
	f := a.defineRunFlags(flags)
	f.base.define(flags)
	f.gating = true
	defineKeys(flags, &f.layer, config.Comparing, config.Gating)
	var stored string
	flags.Var(nonEmptyValue(&stored, "DIR"), "result", "judge this stored result, or folder of scenarios, in place of a run")
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (_ int, err error) {
		var results []*result.Result
		if stored != "" {
			changes := slices.Concat(changedKeys(flags, config.Measuring, "workload", "set", "control", "out"), changedKeys(flags, config.Comparing, "base", "base-ref", "base-build"))
			if err = cmp.Or(refuseWithResult(changes, operands), checkOneGame(nil, f.program)); err == nil {
				results, err = a.rejudge(ctx, f, stored)
			}
		} else if err = f.base.check(flags); err == nil {
			results, err = a.measure(ctx, f, operands)
		}
		if err != nil {
			return 0, err
		}
		a.tellGitHub(results, f.json)
		decisive := worst(results)
		if a.Judged != nil {
			a.Judged(decisive)
		}
		return exitCode(decisive.Verdict), nil
	})
}

func exitCode(v result.Verdict) int {
	switch v {
	case result.Pass:
		return exitPass
	case result.Fail:
		return exitFail
	}
	return exitInconclusive
}

// refuseWithResult reports what only a new run could honour.
func refuseWithResult(flags, operands []string) error {
	switch {
	case len(flags) > 0:
		return fmt.Errorf("--%s needs a new run, and --result takes a stored one as it is: leave out one of them", flags[0])
	case len(operands) > 0:
		return fmt.Errorf("a stored result has its own workload: leave out %q or --result", operands[0])
	}
	return nil
}

// rejudge gives stored results new verdicts, and prints them.
func (a *App) rejudge(ctx context.Context, f *runFlags, top string) ([]*result.Result, error) {
	file, err := f.loadConfig()
	if err != nil {
		return nil, err
	}
	dirs, scenarios := storedDirs(top)
	if dirs, err = pickStored(top, dirs, scenarios, f.scenarios); err != nil {
		return nil, err
	}
	results := make([]*result.Result, len(dirs))
	for i, dir := range dirs {
		if results[i], err = result.Load(dir); err != nil {
			return nil, err
		}
		if err := checkStandIn(dir, results[i].Settings, f.program); err != nil {
			return nil, err
		}
	}
	x, _ := store.ReadIndex(top)
	for i, res := range results {
		if res.Triage != nil && scenarios { // so that the others can still be judged
			a.progress().Notice(fmt.Sprintf("%s is a triage of clips, which keeps the verdict that it has", dirs[i]))
			continue
		}
		d, budgets := file.Draft(res.Scenario, f.layer), run.StoredBudgets(res)
		d.Scenario = res.Scenario
		if d.Budgeted {
			budgets = d.BudgetsWith(res.Settings.Budget)
		}
		progress := a.progress()
		stored := run.Stored{Dir: dirs[i], Result: res, Env: progress.env(), Workloads: a.Workloads, Timeout: d.Timeout, Command: f.program, FailInconclusive: d.FailsInconclusive()}
		results[i], err = stored.Rejudge(ctx, budgets, slices.Contains(x.Unfinished, res.Scenario) || store.Overtaken(top, res))
		progress.done()
		if err != nil {
			return nil, d.Explain(err)
		}
		if scenarios && res.Scenario == "" {
			results[i].Scenario = filepath.Base(dirs[i])
		}
	}
	return results, a.showResults(results, dirs, f.json, scenarios)
}

// pickStored keeps the folders of the named scenarios, or all if none is named.
func pickStored(top string, dirs []string, scenarios bool, names []string) ([]string, error) {
	if len(names) == 0 {
		return dirs, nil
	}
	if !scenarios {
		return nil, fmt.Errorf("%s is not a folder of scenarios: leave out --scenario", top)
	}
	var stored, picked []string
	for _, dir := range dirs {
		stored = append(stored, filepath.Base(dir))
	}
	for _, name := range names {
		i := slices.IndexFunc(stored, func(s string) bool { return strings.EqualFold(s, name) })
		if i < 0 {
			return nil, fmt.Errorf("%s has no scenario %q: %s", top, name, wording.Hint(name, stored))
		}
		if !slices.Contains(picked, dirs[i]) {
			picked = append(picked, dirs[i])
		}
	}
	return picked, nil
}

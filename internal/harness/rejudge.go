package harness

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/result"
)

// StoredBudgets returns the budgets that a result was judged by.
func StoredBudgets(res *result.Result) (budgets []budget.Budget) {
	for _, c := range res.Checks {
		if dot := strings.LastIndex(c.Name, "."); dot > 0 {
			budgets = append(budgets, budget.Budget{Quantity: c.Name[:dot], Stat: c.Name[dot+1:], Limit: c.Limit})
		}
	}
	return budgets
}

// Rejudge gives res, which was loaded from dir, a verdict under other budgets.
// It leaves dir as it is. A breach that the stored replays do not settle is
// replayed if this is the build and the kind of machine that measured it.
func Rejudge(ctx context.Context, env Env, dir string, res *result.Result, budgets []budget.Budget) error {
	if err := Timed(dir, res); err != nil {
		return err
	}
	if res.Crash != nil || res.Desync != nil || res.Interrupted {
		return nil // no budget changes that verdict
	}
	j, err := budget.Judge(res, budgets)
	if err != nil {
		return err
	}
	res.Verdict, res.Reason, res.Checks = j.Verdict, j.Reason, j.Checks
	defer doubtDisconnect(res)
	defer includeComparison(res)
	if limit := tickBudget(budgets); limit != res.Settings.Budget {
		// Incidents explain the ticks over one budget.
		res.Settings.Budget, res.TicksOverBudget = limit, 0
		for _, t := range res.Series {
			if limit > 0 && t.Total > limit {
				res.TicksOverBudget++
			}
		}
		if res.Network != nil {
			res.Network.Forced = nil // its ticks are not kept, so they cannot be counted again
		}
		res.Incidents = slices.DeleteFunc(res.Incidents, func(in result.Incident) bool { return limit == 0 || in.Worst <= limit })
	}
	if j.ReplayTicks == 0 && !j.CountAllocations {
		return nil
	}
	stored, err := Reopen(env, dir, res)
	if err == nil && (res.Build.Hash != machine.Hash() || res.Machine != machine.Describe()) {
		err = errors.New("it was measured by another build or on another kind of machine")
	}
	if err != nil {
		(&Job{env: env, res: res}).notice("%s cannot be replayed here, so it is judged on its stored evidence: %v", dir, err)
		return nil
	}
	stored.options.Budgets = budgets
	return stored.withScratch(func() error { return stored.confirm(ctx) })
}

// includeComparison lets the comparison's verdict stand unless the budgets' is
// worse.
func includeComparison(res *result.Result) {
	c := res.Comparison
	if c != nil && (c.Verdict == result.Fail || res.Verdict == result.Pass) {
		res.Verdict, res.Reason = c.Verdict, c.Reason
	}
}

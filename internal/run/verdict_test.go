package run

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

func TestDecide(t *testing.T) {
	const pass, fail, unsure = result.Pass, result.Fail, result.Inconclusive
	compared := func(v result.Verdict) result.Result {
		return result.Result{Comparison: &result.Comparison{Verdict: v, Reason: "the base"}}
	}
	checked := func(verdicts ...result.Verdict) result.Result {
		v := new(result.Verification)
		for _, verdict := range verdicts {
			v.Checks = append(v.Checks, result.VerifyCheck{Verdict: verdict})
		}
		return result.Result{Verification: v, Ticks: 9}
	}
	cutShort := result.Result{Ticks: 5, Settings: result.Settings{Net: "loss=90%", Ticks: 9}}
	desync := &result.Desync{Frame: 4, Diagnosis: result.UnsavedState}
	for name, c := range map[string]struct {
		res     result.Result
		budgets result.Verdict
		stale   bool
		want    result.Verdict
		reason  string
	}{
		"budgets alone":                 {budgets: pass, want: pass, reason: "the budgets"},
		"a slowdown within budget":      {res: compared(fail), budgets: pass, want: fail, reason: "the base"},
		"a slowdown over budget":        {res: compared(fail), budgets: fail, want: fail, reason: "the base"},
		"no slowdown, but over budget":  {res: compared(pass), budgets: fail, want: fail, reason: "the budgets"},
		"no slowdown, budgets in doubt": {res: compared(pass), budgets: unsure, want: unsure, reason: "the budgets"},
		"a comparison in doubt":         {res: compared(unsure), budgets: pass, want: unsure, reason: "the base"},
		"a desync":                      {res: result.Result{Desync: desync, Interrupted: true}, budgets: pass, want: fail, reason: "desync at frame 4: some state"},
		"a crash":                       {res: result.Result{Desync: desync, Crash: &result.Crash{Kind: "hang"}}, want: fail, reason: "hung"},
		"an interrupt":                  {res: result.Result{Interrupted: true}, budgets: pass, want: unsure, reason: "interrupted"},
		"an interrupt after a failure":  {res: result.Result{Interrupted: true}, budgets: fail, want: fail, reason: "the budgets"},
		"a disconnect":                  {res: cutShort, budgets: pass, want: unsure, reason: "disconnected after 5 of 9 ticks"},
		"a disconnect after a failure":  {res: cutShort, budgets: fail, want: fail, reason: "the budgets"},
		"a verification":                {res: checked(pass, "", pass), want: pass, reason: "9 frames match a straight run in 2 checks"},
		"a verification of nothing":     {res: checked("", ""), want: unsure, reason: "every check was skipped"},
		"an earlier build's failure":    {res: result.Result{Desync: desync}, stale: true, want: unsure, reason: "an earlier build"},
	} {
		got, reason := decide(&c.res, budget.Judgement{Verdict: c.budgets, Reason: "the budgets"}, c.stale)
		if got != c.want || !strings.Contains(reason, c.reason) {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, got, reason, c.want, c.reason)
		}
	}
}

package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// worst returns the first failure, or else the first result that did not pass,
// or else the first.
func worst(results []*result.Result) *result.Result {
	i := slices.IndexFunc(results, func(res *result.Result) bool { return res.Verdict == result.Fail })
	if i < 0 {
		i = slices.IndexFunc(results, func(res *result.Result) bool { return res.Verdict != result.Pass })
	}
	return results[max(i, 0)]
}

// showOne prints a result as it comes, unless it is to be part of one object.
func (a *App) showOne(res *result.Result, dir string, asJSON, scenario bool) error {
	if scenario && asJSON {
		return nil
	}
	err := show(a, res, dir, asJSON, report.Printer.Result)
	if scenario {
		fmt.Fprintln(a.Stdout)
	}
	return err
}

// showScenarios prints the verdict on all the scenarios.
func (a *App) showScenarios(results []*result.Result, asJSON bool) error {
	decisive, alike := worst(results), 0
	for _, res := range results {
		if res.Verdict == decisive.Verdict {
			alike++
		}
	}
	tally := fmt.Sprintf("%d of %s", alike, wording.Count(len(results), "scenario"))
	if asJSON {
		reason := tally + " passed"
		if decisive.Verdict != result.Pass {
			reason = fmt.Sprintf("scenario %s: %s", decisive.Scenario, decisive.Reason)
		}
		return printJSON(a.Stdout, struct {
			Format    int              `json:"format"`
			Verdict   result.Verdict   `json:"verdict"`
			Reason    string           `json:"reason"`
			Scenarios []*result.Result `json:"scenarios"`
		}{result.Format, decisive.Verdict, reason, results})
	}
	fmt.Fprintf(a.Stdout, "%s  %s\n", strings.ToUpper(string(decisive.Verdict)), tally)
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	for _, res := range results {
		fmt.Fprintf(w, "  %s\t%s\t%s\n", oneLine(res.Scenario), oneLine(string(res.Verdict)), oneLine(res.Reason))
	}
	return w.Flush()
}

// oneLine keeps a game's text, such as a panic's, from steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/rbbench/rbbench/internal/store"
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

// showResults prints results, which are stored in dirs, and the verdict on them
// all if they are scenarios.
func (a *App) showResults(results []*result.Result, dirs []string, asJSON, scenarios bool) error {
	if !scenarios {
		return show(a, results[0], dirs[0], asJSON, report.Printer.Result)
	}
	for i := 0; i < len(results) && !asJSON; i++ {
		if err := a.printer(dirs[i]).Result(a.Stdout, results[i]); err != nil {
			return err
		}
		fmt.Fprintln(a.Stdout)
	}
	return a.showScenarios(results, asJSON)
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

// stageCombined writes the files that cover all the scenarios, of which those
// past the last result were not begun.
func stageCombined(stage *store.Stage, names []string, results []*result.Result) error {
	var junit, summary bytes.Buffer
	if err := errors.Join(report.JUnit(&junit, results...), report.Markdown(&summary, results...)); err != nil {
		return err
	}
	finished := len(results)
	if results[finished-1].Interrupted {
		finished--
	}
	return stage.WriteIndex(names[finished:], map[string][]byte{"junit.xml": junit.Bytes(), "summary.md": summary.Bytes()})
}

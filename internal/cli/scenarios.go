package cli

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

const indexFile = "scenarios.json"

// combinedFiles cover all the scenarios, at the top of the output folder.
var combinedFiles = []struct {
	name  string
	write func(io.Writer, ...*result.Result) error
}{{"junit.xml", report.JUnit}, {"summary.md", report.Markdown}}

// index tells the latest run's scenarios from older folders beside them, and
// the combined files from a user's of the same name.
type index struct {
	Format    int      `json:"format"`
	Scenarios []string `json:"scenarios"`
	Hashes    []string `json:"sha256"`
	// Unfinished are the scenarios whose folders an interrupt left as they were.
	Unfinished []string `json:"unfinished,omitempty"`
}

func readIndex(dir string) (x index, found bool) {
	text, err := os.ReadFile(filepath.Join(dir, indexFile))
	if err != nil || json.Unmarshal(text, &x) != nil || x.Format < 1 || len(x.Scenarios) == 0 || len(x.Hashes) == 0 {
		return index{}, false
	}
	return x, true
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (x index) wrote(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && slices.Contains(x.Hashes, hash(data))
}

// checkCombined fails if writeCombined would destroy a file of the user's.
func checkCombined(dir string) error {
	clash := func(path string) error {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is not from an rbbench result, and a result needs its name: move it, or name another folder with -o", path)
		}
		return nil
	}
	x, found := readIndex(dir)
	if err := clash(filepath.Join(dir, indexFile)); err != nil && !found {
		return err
	}
	lone, _ := result.Load(dir) // a run without scenarios writes the same names
	for _, f := range combinedFiles {
		path := filepath.Join(dir, f.name)
		var own bytes.Buffer
		if lone != nil && f.write(&own, lone) == nil {
			x.Hashes = append(x.Hashes, hash(own.Bytes()))
		}
		if err := clash(path); err != nil && !x.wrote(path) {
			return err
		}
	}
	return nil
}

func writeCombined(dir string, runs []request, results []*result.Result) error {
	if err := checkCombined(dir); err != nil {
		return err
	}
	x := index{Format: result.Format}
	for i, r := range runs {
		x.Scenarios = append(x.Scenarios, r.settings.Scenario)
		if i >= len(results) || results[i].Interrupted {
			x.Unfinished = append(x.Unfinished, r.settings.Scenario)
		}
	}
	for _, f := range combinedFiles {
		var text bytes.Buffer
		if err := f.write(&text, results...); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, f.name), text.Bytes(), 0o666); err != nil {
			return err
		}
		x.Hashes = append(x.Hashes, hash(text.Bytes()))
	}
	var text bytes.Buffer
	if err := printJSON(&text, x); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, indexFile), text.Bytes(), 0o666)
}

// removeCombined makes way for a run without scenarios.
func removeCombined(dir string) error {
	x, found := readIndex(dir)
	if !found {
		return nil
	}
	for _, f := range combinedFiles {
		if path := filepath.Join(dir, f.name); x.wrote(path) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return os.Remove(filepath.Join(dir, indexFile))
}

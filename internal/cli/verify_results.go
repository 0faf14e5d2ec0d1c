package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rbbench/rbbench/internal/verify/crosscheck"
)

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

package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// clipOutcomes has one for each clip of a triage. Only a group's worst, and the first
// that was skipped, get an annotation: GitHub shows but ten of a kind.
func clipOutcomes(r *result.Result) (list []outcome) {
	v := view.NewTriage(r, nil, "")
	for _, c := range r.Triage.Clips {
		o := outcome{name: c.Path, verdict: c.Verdict, reason: c.Reason}
		if c.Group < 1 || c.Group > len(v.Groups) {
			o.reason, o.quiet = "skipped: "+c.Reason, slices.ContainsFunc(list, func(o outcome) bool { return !o.quiet && o.verdict == result.Inconclusive })
		} else {
			g := v.Groups[c.Group-1]
			o.details = []string{fmt.Sprintf("group %d, of %s: %s", g.Number, wording.Count(g.Count, "clip"), g.Title), "build " + view.BuildName(c.Build)}
			o.file, o.line, o.quiet = g.File, g.Line, c.Path != g.Clip
		}
		list = append(list, o)
	}
	return list
}

func (d *document) triage(r *result.Result) {
	v := view.NewTriage(r, nil, "")
	for _, g := range v.Groups {
		d.row(fmt.Sprint(g.Count), verdictWord(g.Verdict), prose(g.Title), format.TimeOrDash(g.Cost), format.TimeOrDash(g.Worst), prose(g.BuildsText), proseName(g.Clip))
	}
	d.table("| Clips | Verdict | Cause | Players' time | Longest tick | Builds | Worst clip |", "|--:|---|---|--:|--:|---|---|")
	for _, c := range v.Skipped {
		d.row(proseName(c.Path), prose(c.Reason))
	}
	d.table("| Skipped | Why |", "|---|---|")
	for _, text := range format.First(r.Notices, markdownRows) {
		d.block("**notice:** %s", prose(text))
	}
	d.block("Workload %s: %s.", prose(r.Workload), prose(v.Run))
}

// clip says whether a player's spike came back.
func (d *document) clip(r *result.Result) {
	if c := view.NewClip(r); c != nil {
		d.block("**Clip:** %s", prose(strings.Join(format.NonEmpty(append([]string{c.Headline, c.Times}, c.Lines...)...), "; ")))
	}
}

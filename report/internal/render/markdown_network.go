package render

import (
	"fmt"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// sides sets a match beside the forced worst case.
func (d *document) sides(r *result.Result) {
	m := newMatch(r)
	if m == nil {
		return
	}
	var rows [][]string
	for _, s := range m.Sides() {
		over := "–"
		if r.Settings.Budget > 0 {
			over = fmt.Sprintf("**%s** (%d of %d)", prose(s.Share()), s.Over, s.Ticks)
		}
		rows = append(rows, []string{s.Name, over, wording.Duration(s.Tick.Mean), wording.Duration(s.Tick.P99), wording.Duration(s.Tick.Max)})
	}
	d.table("| | ticks over budget | mean | p99 | max |", "|---|--:|--:|--:|--:|", rows)
}

func (d *document) network(r *result.Result) {
	facts := briefFacts(r)
	for _, f := range facts {
		fmt.Fprintf(d, "- **%s:** %s\n", f.Label, prose(f.Text))
	}
	if len(facts) > 0 {
		d.WriteString("\n")
	}
}

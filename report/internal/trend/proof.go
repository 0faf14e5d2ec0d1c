package trend

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Proof measures the working tree against the oldest commit of the first series,
// as that series' latest result was measured. It spells out a scenario's
// settings too, since the config file may have changed.
func (t Trend) Proof(sh command.Shell) command.Line {
	points := t.Series[0].Results
	latest := points[len(points)-1]
	origin, c := command.Of(latest.run), command.Comparison{Checks: latest.run.Checks, Out: t.freeFolder()}
	if latest.Comparison != nil {
		c.Threshold = &latest.Comparison.threshold
	}
	base := points[max(0, slices.IndexFunc(points, func(p Point) bool { return p.Commit != "" }))]
	c.Commit = base.Commit
	// The base would refuse a parameter that the game has gained since.
	var gained []string
	origin.Settings.Params = nil
	for _, p := range latest.run.Settings.Params {
		if slices.ContainsFunc(base.run.Settings.Params, func(old result.Setting) bool { return old.Name == p.Name }) {
			origin.Settings.Params = append(origin.Settings.Params, p)
		} else {
			gained = append(gained, p.Name)
		}
	}
	line := sh.Compare(origin, c)
	if len(gained) > 0 {
		line.Notes = append(line.Notes, command.Note{Word: "--set", Text: "is left out for what the base lacks: " + format.OneLine(strings.Join(gained, ", "), format.LongestName)})
	}
	return line
}

// freeFolder names a folder that holds none of the trend's results, such as an
// earlier proof.
func (t Trend) freeFolder() string {
	name := "rbbench-proof"
	within := func(p Point) bool { return slices.Contains(strings.Split(filepath.ToSlash(p.Dir), "/"), name) }
	for slices.ContainsFunc(t.Series, func(s Series) bool { return slices.ContainsFunc(s.Results, within) }) {
		name += "+"
	}
	return name
}

package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rbbench/rbbench/internal/run/bisect"
	"github.com/rbbench/rbbench/internal/wording"
)

// listedCommits is how many candidates or skipped commits the terminal shows.
const listedCommits = 10

// labelled is lines of text beside labels, in two columns.
type labelled struct{ *tabwriter.Writer }

// add writes lines, the first beside the label.
func (l labelled) add(label string, lines ...string) {
	for i, line := range lines {
		if i == listedCommits && len(lines) > listedCommits+1 {
			fmt.Fprintf(l, "\tand %d more, in %s\n", len(lines)-i, bisect.File)
			break
		}
		fmt.Fprintf(l, "%s\t%s\n", label, oneLine(line))
		label = ""
	}
}

// bisectionText sums up the search that is stored in dir, and leads with its answer.
func bisectionText(b *bisect.Bisection, dir string) string {
	var text strings.Builder
	l := labelled{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	if len(b.Steps) > 1 {
		l.add("shares", shareLines(b.Steps)...)
	}
	if len(b.Steps) > 0 && b.Steps[0].Comparison != nil {
		l.addStep(b, b.Steps[0], dir)
	}
	var skipped []string
	for _, s := range b.Skipped {
		skipped = append(skipped, bisect.Short(s.Commit)+" "+s.Cause.Words())
	}
	l.add("skipped", skipped...)
	for _, notice := range b.Notices {
		l.add("notice", notice)
	}
	if len(b.Probes) > 0 {
		l.add("search", fmt.Sprintf("%s, with %s", filepath.Join(dir, bisect.File), wording.Count(len(b.Probes), "probe")))
	}
	_ = l.Flush() // into memory
	heading := strings.ToUpper(strings.ReplaceAll(string(b.Outcome), "-", " ")) + "  " + oneLine(b.Reason)
	return strings.TrimSpace(heading+"\n\n"+text.String()) + "\n"
}

func shareLines(steps []bisect.Step) (lines []string) {
	for _, step := range steps {
		line := fmt.Sprintf("%3.0f%%  %6s  %s", 100*step.Share, bisect.Percent(step.Change), step.Place())
		if step.Function != "" {
			line += ", in " + wording.Function(step.Function)
		}
		lines = append(lines, line)
	}
	return lines
}

// addStep describes a step that was confirmed.
func (l labelled) addStep(b *bisect.Bisection, step bisect.Step, dir string) {
	if first := step.Commits[0]; len(step.Commits) == 1 {
		l.add("commit", first.Hash, first.Author+", "+first.Time.Format(time.DateOnly))
	} else {
		var titles []string
		for _, c := range step.Commits {
			titles = append(titles, bisect.Title(c))
		}
		l.add("candidates", titles...)
	}
	c := step.Comparison
	l.add("tick", fmt.Sprintf("%s (%s to %s) against %s", bisect.Percent(c.Change), bisect.Percent(c.Low), bisect.Percent(c.High), bisect.Short(c.Base)))
	if all := b.Overall; all != nil {
		l.add("", fmt.Sprintf("%s (%s to %s) from good to bad", bisect.Percent(all.Change), bisect.Percent(all.Low), bisect.Percent(all.High)))
	}
	for _, check := range step.Checks {
		l.add("budget", check.Name+" "+check.Reason)
	}
	if function := wording.Function(step.Function); function != "" {
		if step.Function == c.Function && c.File != "" {
			function += fmt.Sprintf(" (%s:%d)", filepath.Base(c.File), c.Line)
		}
		l.add("function", function)
	}
	if c.Task != "" {
		l.add("task", c.Task)
	}
	if !c.SameWork {
		l.add("warning", "the two commits' checksums differ: they do different work, which may account for the change")
	}
	l.add("report", filepath.Join(dir, step.Result, "report.html"))
}

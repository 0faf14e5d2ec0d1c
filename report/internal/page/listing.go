package page

import (
	"html/template"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const (
	// pageListingBytes is the room for all of a page's source lines. The markup of
	// one takes lineBytes at most.
	pageListingBytes, lineBytes = 400_000, 150
	// A line is hot with hotShare of the cost of its function's costliest line.
	hotShare = 0.5
	// tabWidth is small, so that nested code fits a narrow screen.
	tabWidth = 2
)

// listing is a link of a chain, with its source.
type listing struct {
	result.Link
	Cost  cost
	Lines []listedLine
	// Omitted says that it has source, for which the page has no room.
	Omitted bool
}

// listings is a chain under its heading.
type listings struct {
	Heading, Note string
	Links         []listing
}

func (l *lister) finding(f view.Finding) listings {
	heading := "Where the time goes"
	if f.Cause == result.CauseGC {
		heading = "Where the memory goes"
	}
	return listings{heading, f.ChainTitle(), l.chain(f.Chain, f.Whole())}
}

// cost is a share, and its time if the whole is known.
type cost struct{ Share, Time string }

type listedLine struct {
	Number   int
	Text     string
	Cost     cost
	Hot      bool
	AfterGap bool // lines before it were left out
}

// lister lists source lines while the page has room.
type lister struct{ size int }

// chain returns nothing for a chain that says no more than its first function.
// whole is the time that its shares are of, or 0.
func (l *lister) chain(chain []result.Link, whole int64) (list []listing) {
	if len(chain) == 1 && len(chain[0].Source) == 0 {
		return nil
	}
	for _, link := range chain {
		entry := listing{Link: link, Cost: costOf(link.Share, whole), Lines: listLines(link.Source, whole)}
		for _, line := range entry.Lines {
			l.size += lineBytes + len(template.HTMLEscapeString(line.Text))
		}
		if l.size > pageListingBytes && entry.Lines != nil {
			entry.Lines, entry.Omitted = nil, true
		}
		list = append(list, entry)
	}
	return list
}

func costOf(share float64, whole int64) (c cost) {
	if share > 0 {
		c.Share = format.Percent(share)
	}
	if share > 0 && whole > 0 {
		c.Time = wording.Duration(int64(share * float64(whole)))
	}
	return c
}

// listLines makes the lines printable, and drops the indentation that they share.
func listLines(source []result.SourceLine, whole int64) (lines []listedLine) {
	most, indent := 0.0, format.LongestName
	for i, s := range source {
		text := strings.ReplaceAll(strings.TrimRight(s.Text, " \t\r"), "\t", strings.Repeat(" ", tabWidth))
		if text != "" {
			indent = min(indent, len(text)-len(strings.TrimLeft(text, " ")))
		}
		most = max(most, s.Share)
		lines = append(lines, listedLine{Number: s.Line, Text: text, Cost: costOf(s.Share, whole), AfterGap: i > 0 && s.Line > source[i-1].Line+1})
	}
	for i := range lines {
		line := &lines[i]
		line.Text = format.OneLine(line.Text[min(indent, len(line.Text)):], format.LongestName)
		line.Hot = most > 0 && source[i].Share >= hotShare*most
	}
	return lines
}

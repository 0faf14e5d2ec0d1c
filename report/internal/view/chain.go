package view

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// LineWidth is how many characters a line of a terminal or a log is taken to hold.
const LineWidth = 80

// BriefFunction is the room for a name in a chain that is written in one line.
const BriefFunction = 40

// Links returns the chain, or nothing if it says no more than Function does.
func (f Finding) Links() []result.Link {
	if len(f.Chain) < 2 {
		return nil
	}
	return f.Chain
}

// ChainLines gives each link a line of at most width characters.
func (f Finding) ChainLines(width int) (lines []string) {
	for i, link := range f.Links() {
		start := fmt.Sprintf("%5s  ", format.Percent(link.Share))
		if i > 0 {
			start += "> "
		}
		lines = append(lines, start+format.FunctionWithin(link.Function, link.File, link.Line, width-utf8.RuneCountInString(start)))
	}
	return lines
}

// ChainText writes the chain in one line, as "a 97% > b 60%", or is empty.
func (f Finding) ChainText() string {
	var links []string
	for _, link := range f.Links() {
		links = append(links, format.FunctionWithin(link.Function, "", 0, BriefFunction)+" "+format.Percent(link.Share))
	}
	return strings.Join(links, " > ")
}

// HolderLead goes before the name of an incident's holder.
const HolderLead = "held up by "

// HolderText says what another thread did while the tick waited, in at most
// width characters, or is empty.
func (f Finding) HolderText(width int) string {
	if f.Holder == "" {
		return ""
	}
	return HolderLead + format.FunctionWithin(f.Holder, f.HolderFile, f.HolderLine, width-len(HolderLead))
}

package terminal

import (
	"io"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// What the terminal shows of a triage. The page has the rest.
const mostGroups, mostSkipped = 12, 10

// triage gives the verdict on a folder of clips, and each group with its worst clip.
func triage(w io.Writer, r *result.Result, o Options) error {
	v := view.NewTriage(r, new(o.shell()), o.Dir)
	s := &screen{Options: o, labelWidth: max(len("skipped"), len(wording.Count(len(r.Triage.Clips), "clip")))}
	s.heading(v.Subject, v.Run)
	s.verdict(r.Verdict, r.Reason)
	for _, g := range format.First(v.Groups, mostGroups) {
		s.gap()
		s.entry(verdictColor(g.Verdict), wording.Count(g.Count, "clip"), g.Title)
		s.entry(plain, "", g.Lines()...)
		if o.Dir != "" && g.Dir != "" {
			s.entry(plain, "", filepath.Join(o.Dir, g.Dir, view.PageFile))
		}
		if o.Dir != "" {
			s.optional(plain, "", g.Command)
		}
	}
	s.gap()
	s.more(len(v.Groups)-mostGroups, "group")
	if o.Dir != "" {
		s.notes(v.Notes)
	}
	s.gap()
	for _, c := range format.First(v.Skipped, mostSkipped) {
		s.entry(yellow, "skipped", c.Path+": "+c.Reason)
	}
	s.more(len(v.Skipped)-mostSkipped, "clip")
	s.entry(yellow, "notice", r.Notices...)
	s.file("report", view.PageFile)
	return s.print(w)
}

// clip says whether a player's spike came back.
func (s *screen) clip(r *result.Result) {
	c := view.NewClip(r)
	if c == nil {
		return
	}
	color := bold
	if c.Gone {
		color = yellow
	}
	s.line(s.paint(color, "CLIP"), "  ", s.paint(color, c.Headline))
	for _, text := range format.NonEmpty(append([]string{c.Times}, c.Lines...)...) {
		s.line("      ", s.paint(plain, text))
	}
}

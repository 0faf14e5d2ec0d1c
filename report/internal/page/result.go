package page

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

const pageIncidents = 100

// resultPage is what the templates see.
type resultPage struct {
	*result.Result
	Compared *comparisonView // or nil
	Desynced *view.Desync    // or nil
	Match    *view.Match     // or nil
	Clipped  *view.Clip      // or nil
	Remarks  []view.Remark
	Failures []failureCard
	Findings []card
	Unlisted int // incidents beyond pageIncidents
	Data     pageData
}

// card is a finding on the page.
type card struct {
	view.Finding
	ID       string
	Flames   flameSet
	Listings listings
}

// LeadingTicks lists the profiled tick and then the first of the others, whose
// lanes lead to this card.
func (c card) LeadingTicks() string {
	const most = 64
	ticks := append([]int{c.Tick}, format.First(c.Ticks, most)...)
	return strings.Trim(fmt.Sprint(ticks), "[]")
}

// Lead returns the finding for the first screen, or nil where the failed budgets take
// its place. Beside a comparison, the slowest tick's function would read as the guilty one.
func (p resultPage) Lead() *card {
	for i, f := range p.Findings {
		if len(p.Failures) == 0 && f.Cause != result.CauseMachine && (!f.Slowest || p.Compared == nil) {
			return &p.Findings[i]
		}
	}
	return nil
}

// ComparisonLeads reports whether the comparison comes before the failed budgets.
func (p resultPage) ComparisonLeads() bool { return view.ComparisonLeads(p.Result) }

// Worker is the word for what ran the game's tasks.
func (p resultPage) Worker() string { return view.Worker(p.Settings) }

// LanesTitle heads the lanes.
func (p resultPage) LanesTitle() string {
	return strings.ToUpper(p.Worker()[:1]) + p.Worker()[1:] + "s"
}

// Command loops a tick from inside the result folder.
func (p resultPage) Command(tick int) command.Line { return view.LoopCommand(p.Result, tick) }

// Result writes the page of r. It draws flame graphs from the profiles in folder.
func Result(w *bytes.Buffer, r *result.Result, folder fs.FS) error {
	if r.Triage != nil {
		v := view.NewTriage(r, nil, "")
		return frame{Title: fmt.Sprintf("%s: %s clips", r.Verdict, v.Subject)}.write(w, "triage.html", v)
	}
	p := resultPage{
		Clipped:  view.NewClip(r),
		Result:   r,
		Compared: newComparisonView(r),
		Desynced: view.NewDesync(r),
		Match:    view.NewMatch(r),
		Remarks:  view.Remarks(r),
		Unlisted: max(len(r.Incidents)-pageIncidents, 0),
		Data:     newPageData(r),
	}
	flames := flameDrawer{folder: folder}
	if p.Compared != nil {
		p.Compared.Flames = flames.comparison(r.Comparison)
	}
	var sources lister
	for i, f := range view.Spotlit(r) {
		p.Failures = append(p.Failures, newFailureCard(r, f, i, &flames, &sources))
	}
	for i, f := range view.Findings(r, pageIncidents) {
		p.Findings = append(p.Findings, card{f, fmt.Sprint("incident-", i+1), flames.finding(f), sources.finding(f)})
	}
	p.Data.Flames = flames.stacks
	if warning := view.WorkWarning(r); warning != "" {
		p.Remarks = append(p.Remarks, view.Remark{Label: "warning", Text: warning})
	}
	style, script := flames.assets()
	return frame{
		Title: fmt.Sprintf("%s: %s", r.Verdict, view.Subject(r)),
		Style: template.CSS(style), Script: template.JS(script + concatenate("web/*.js", "web/views/*.js")), data: &p.Data,
	}.write(w, "page.html", p)
}

// schedule is the page's view of where the tick goes and what would shorten it.
type schedule struct {
	Breakdown, Advice, Scaling []view.Bar
	Competition                string
}

// Schedule returns that view, or nil if there is nothing to show.
func (p resultPage) Schedule() *schedule {
	s := &schedule{Breakdown: view.BreakdownBars(p.Result), Competition: view.CompetitionText(p.Result)}
	for _, a := range p.Advice {
		s.Advice = append(s.Advice, view.NewBar(view.AdviceText(a), a.Saved))
	}
	for _, at := range p.Scaling {
		s.Scaling = append(s.Scaling, view.NewBar(wording.Count(at.Workers, p.Worker()), at.Tick))
	}
	if s.Breakdown == nil && s.Competition == "" {
		return nil
	}
	return s
}

// pageEffects is how many names the page lists.
const pageEffects = 200

// effectTable is the effects as the page lists them.
type effectTable struct {
	*result.Effects
	Listed   []result.NamedEffects // the most heard
	Unlisted int
}

// EffectTable returns nil for a game that asked for no effect.
func (p resultPage) EffectTable() *effectTable {
	if p.Effects == nil {
		return nil
	}
	names := slices.Clone(p.Effects.ByName)
	slices.SortStableFunc(names, func(a, b result.NamedEffects) int { return cmp.Compare(b.Heard, a.Heard) })
	return &effectTable{p.Effects, format.First(names, pageEffects), max(len(names)-pageEffects, 0)}
}

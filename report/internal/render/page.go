package render

import (
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// A view is a template in web/views, named in web/page.html, and a script
// beside it if it has behaviour. Text and tables need no script, as some CI
// servers forbid scripts in artifacts.
//
//go:embed web
var web embed.FS

const pageIncidents = 100

var pageTemplate = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page.html").Funcs(template.FuncMap{
		"duration":   wording.Duration,
		"bytes":      wording.Bytes,
		"count":      wording.Count,
		"percent":    percent,
		"quantity":   quantity,
		"function":   shortFunction,
		"place":      place,
		"amount":     costAmount,
		"ranges":     tickRanges,
		"noise":      noiseText,
		"signed":     signedPercent,
		"timeOrDash": timeOrDash,
		"observed":   observedFigures,
		"join":       strings.Join,
		"longest":    longest,
		"next":       func(i int) int { return i + 1 },
	}).ParseFS(web, "web/page.html", "web/views/*.html")
})

// page is what the templates see.
type page struct {
	*result.Result
	Subject       string
	Run           string
	Compared      *comparisonView // or nil
	Desynced      *desync         // or nil
	Match         *match          // or nil
	Timings       []timing
	Remarks       []remark
	Findings      []card
	Unlisted      int // incidents beyond pageIncidents
	CriticalTasks []bar
	Data          pageData
	Style         template.CSS
	Script        template.JS
}

// card is a finding on the page.
type card struct {
	finding
	ID     string
	Flames flameSet
}

// LeadingTicks lists the profiled tick and then the first of the others, whose
// lanes lead to this card.
func (c card) LeadingTicks() string {
	const most = 64
	ticks := append([]int{c.Tick}, c.Ticks[:min(most, len(c.Ticks))]...)
	return strings.Trim(fmt.Sprint(ticks), "[]")
}

// Lead returns the finding for the first screen, or nil. Beside a comparison,
// the slowest tick's function would read as the guilty one.
func (p page) Lead() *card {
	for i, f := range p.Findings {
		if f.Cause != result.CauseMachine && (!f.Slowest || p.Compared == nil) {
			return &p.Findings[i]
		}
	}
	return nil
}

// Command loops a tick from inside the result folder, wherever that is now.
func (p page) Command(tick int) string { return pauseCommand(p.Machine.OS, p.Build.Program, ".", tick) }

// writePage draws flame graphs from the profiles in folder.
func writePage(w io.Writer, r *result.Result, folder fs.FS) error {
	t, err := pageTemplate()
	if err != nil {
		return err
	}
	style, err := concatenate("web/*.css")
	if err != nil {
		return err
	}
	script, err := concatenate("web/*.js", "web/views/*.js")
	if err != nil {
		return err
	}
	p := page{
		Result:        r,
		Subject:       subject(r),
		Compared:      newComparisonView(r),
		Match:         newMatch(r),
		Run:           runText(r),
		Timings:       timings(r),
		Remarks:       remarks(r),
		Unlisted:      max(len(r.Incidents)-pageIncidents, 0),
		CriticalTasks: criticalTasks(r),
		Data:          newPageData(r),
	}
	flames := flameDrawer{folder: folder}
	if p.Compared != nil {
		p.Compared.Flames = flames.comparison(r.Comparison)
	}
	for i, f := range findings(r, pageIncidents) {
		p.Findings = append(p.Findings, card{f, fmt.Sprint("incident-", i+1), flames.finding(f)})
	}
	p.Data.Flames = flames.stacks
	p.Style, p.Script = template.CSS(flames.style()+style), template.JS(flames.script()+script)
	if r.Desync != nil {
		p.Desynced = &desync{r.Desync, r}
	}
	if warning := workWarning(r); warning != "" {
		p.Remarks = append(p.Remarks, remark{Label: "warning", Text: warning})
	}
	if err := t.Execute(w, p); err != nil {
		return err
	}

	// The data bypasses the template, which would hold several copies of its
	// megabytes. The encoder escapes "<", so no name can end the element.
	if _, err := io.WriteString(w, `<script type="application/json" id="data">`); err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(p.Data); err != nil {
		return err
	}
	_, err = io.WriteString(w, "</script>\n</body>\n</html>\n")
	return err
}

func concatenate(patterns ...string) (string, error) {
	var all strings.Builder
	for _, pattern := range patterns {
		names, err := fs.Glob(web, pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			text, err := web.ReadFile(name)
			if err != nil {
				return "", err
			}
			all.Write(text)
		}
	}
	return all.String(), nil
}

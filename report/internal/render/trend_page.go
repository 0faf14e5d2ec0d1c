package render

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/result"
)

// No result has a file of these names, so a trend can be written into any folder.
const (
	trendPage    = "trend.html"
	trendPicture = "trend.png"
)

// How many series are drawn in the picture, and on the page.
const (
	pictureSeries = 4
	chartedSeries = 12
)

// trendPageView is what the template sees.
type trendPageView struct {
	Verdict               result.Verdict
	Answer, Caveat, Proof string
	Sections              []trendSection
	Style                 template.CSS
}

type trendSection struct {
	Subject, Run, Answer, Legend string
	Verdict                      result.Verdict
	Notices, Heading, Machines   []string
	Chart                        template.URL
	Rows                         []trendRow // the latest first
}

type trendRow struct {
	Label, Link, Dir, Date string
	Verdict                result.Verdict
	Figures                []string
	Note                   string
}

// WriteTrend renders t into the folder dir as trend.html and trend.png. The page
// links to each result's own, by a relative path.
func WriteTrend(dir string, t *Trend) error {
	v := t.view()
	if len(v.Series) == 0 {
		return errors.New("the trend has no results")
	}
	style, err := concatenate("web/page.css")
	if err != nil {
		return err
	}
	view := trendPageView{Verdict: v.Verdict, Answer: v.Answer, Caveat: trendCaveat, Proof: proofCommand("", v.Series[0]), Style: template.CSS(style)}
	var charts []image.Image
	for _, s := range v.Series {
		section := newTrendSection(dir, s)
		if len(charts) < chartedSeries && len(timedPoints(s.Results)) > 0 {
			chart := trendChart(s)
			var encoded bytes.Buffer
			if err := png.Encode(&encoded, chart); err != nil {
				return err
			}
			section.Chart = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes()))
			charts = append(charts, chart)
		}
		view.Sections = append(view.Sections, section)
	}
	if len(charts) == 0 {
		charts = append(charts, trendChart(v.Series[0])) // or an earlier picture would stay
	}

	var page, picture bytes.Buffer
	layout, err := template.ParseFS(web, "web/trend.html")
	if err == nil {
		err = errors.Join(layout.Execute(&page, view), png.Encode(&picture, stacked(charts[:min(len(charts), pictureSeries)])))
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err == nil {
		err = errors.Join(os.WriteFile(filepath.Join(dir, trendPage), page.Bytes(), 0o666), os.WriteFile(filepath.Join(dir, trendPicture), picture.Bytes(), 0o666))
	}
	if err != nil {
		return fmt.Errorf("writing the trend: %w", err)
	}
	return nil
}

func newTrendSection(dir string, s trendSeries) trendSection {
	table := s.table()
	last := len(table.Heading) - 1
	section := trendSection{
		Subject: s.subject, Run: s.run, Answer: s.Answer, Verdict: s.Verdict, Notices: s.Notices,
		Legend: table.Legend, Heading: table.Heading[3:last],
	}
	for i, p := range slices.Backward(s.Results) {
		cells := table.Rows[i]
		section.Rows = append(section.Rows, trendRow{
			Label: p.label, Link: pageLink(dir, p.Dir), Dir: p.Dir, Date: p.time().UTC().Format("2006-01-02 15:04"),
			Verdict: p.Verdict, Figures: cells[3:last], Note: cells[last],
		})
		machine := fmt.Sprintf("%s/%s, %s, cores: %d", p.Machine.OS, p.Machine.Arch, p.Machine.CPU, p.Machine.Cores)
		if !slices.Contains(section.Machines, machine) {
			section.Machines = append(section.Machines, machine)
		}
	}
	return section
}

// pageLink leads from the folder from to the page of the result in dir, or is
// empty if there is none.
func pageLink(from, dir string) string {
	from, errFrom := filepath.Abs(from)
	page, errPage := filepath.Abs(filepath.Join(dir, pageFile))
	_, errStat := os.Stat(page)
	relative, err := filepath.Rel(from, page)
	if errors.Join(errFrom, errPage, errStat, err) != nil {
		return ""
	}
	return (&url.URL{Path: "./" + filepath.ToSlash(relative)}).String()
}

package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report/internal/chart"
	"github.com/rbbench/rbbench/report/internal/page"
	"github.com/rbbench/rbbench/report/internal/trend"
	"github.com/rbbench/rbbench/result"
)

// pictureSeries is how many series of a trend are drawn in its picture.
const pictureSeries = 4

// Trend sets results in the order of their commits, in one series for each
// workload, scenario and set of settings. The zero value is empty and usable.
type Trend struct{ history trend.History }

// Add takes in the result that is stored in the folder dir. It needs only what
// [result.LoadSummary] reads, and does not keep r.
func (t *Trend) Add(dir string, r *result.Result) { t.history.Add(dir, r) }

// MarshalJSON writes the object that report --json prints.
func (t *Trend) MarshalJSON() ([]byte, error) { return json.Marshal(t.history.Trend()) }

// WriteTrend renders t into the folder dir as trend.html and trend.png, which no
// result has. The page links to each result's own, by a relative path.
func WriteTrend(dir string, t *Trend) (err error) {
	defer failOnPanic(&err)
	v := t.history.Trend()
	if len(v.Series) == 0 {
		return errors.New("the trend has no results")
	}
	var drawn []image.Image
	for _, s := range v.Series {
		if len(drawn) < pictureSeries && len(trend.TimedPoints(s.Results)) > 0 {
			drawn = append(drawn, chart.Trend(s))
		}
	}
	if len(drawn) == 0 {
		drawn = append(drawn, chart.Trend(v.Series[0])) // or an earlier picture would stay
	}
	var text, picture bytes.Buffer
	if err := errors.Join(page.Trend(&text, dir, v), png.Encode(&picture, chart.Stacked(drawn))); err != nil {
		return fmt.Errorf("rendering the trend: %w", err)
	}
	return store.WriteTrend(dir, text.Bytes(), picture.Bytes())
}

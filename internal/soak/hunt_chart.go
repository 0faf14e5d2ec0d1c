package soak

import (
	"fmt"
	"time"

	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/soak/search"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A point is added whenever the time or the worst tick has grown by pointShare, which suits a logarithmic axis.
	pointShare = 1.05
	// showEvery is how often the live view is renewed.
	showEvery = 250 * time.Millisecond
)

// chart follows a search.
type chart struct {
	growth []result.HuntPoint
	// These are as of the last showing.
	shown  time.Duration
	frames int
}

func (c *chart) add(at time.Duration, p search.Progress) {
	c.growth = append(c.growth, result.HuntPoint{At: int64(at), Worst: p.Worst, Random: p.RandomWorst, Novel: p.Novel})
}

// follow is called after every batch of the search.
func (h *Hunt) follow() {
	c, now, p := &h.chart, h.elapsed(), h.search.Progress()
	if n := len(c.growth); n == 0 || float64(now) > pointShare*float64(c.growth[n-1].At) || float64(p.Worst) > pointShare*float64(c.growth[n-1].Worst) {
		c.add(now, p)
	}
	if now-c.shown < showEvery || h.o.Show == nil {
		return
	}
	if now-c.shown < 4*showEvery { // or the search was paused meanwhile
		line := fmt.Sprintf("%s left, %.0f frames/s, %s, worst tick about %s", max(0, h.options.Time-now).Round(time.Second),
			float64(p.Frames-c.frames)/(now-c.shown).Seconds(), wording.Count(p.States, "state"), wording.Duration(p.Worst))
		if limit := settings.TickBudget(h.options.Budgets); limit > 0 {
			line += fmt.Sprintf(" (%d%%)", 100*p.Worst/limit)
		}
		if n := len(h.res.Failures); n > 0 {
			line += ", " + wording.Count(n, "find")
		}
		h.o.Show(line)
	}
	c.shown, c.frames = now, p.Frames
}

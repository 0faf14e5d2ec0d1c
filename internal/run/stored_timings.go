package run

import (
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/result"
)

// keepTimings gives res all that needs the measured run's spans, unless the run is
// brief, and then shrinks their log to what a result keeps.
func keepTimings(m job.Measured, res *result.Result, brief bool) (err error) {
	if res.Ticks == 0 {
		return nil
	}
	if !brief {
		if err := analysis.Advise(m.Logs[0], m.Layout, res); err != nil {
			return err
		}
		if res.Details, err = analysis.Details(m.Logs[0], m.Layout, withCitedTicks(*res)); err != nil {
			return err
		}
	}
	return analysis.Compact(m.Logs[0], m.Layout, res.Details)
}

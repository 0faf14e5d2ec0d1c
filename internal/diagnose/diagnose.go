// Package diagnose says why ticks were slow. It groups them into incidents, and
// super-pauses the worst to find each one's cause and guilty function.
package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/result"
)

// Options say how much to profile.
type Options struct {
	Incidents int  // the worst so many; 0 judges by the timings alone
	Slowest   bool // the slowest tick, if the game has no incident to answer for
	Live      Live // the ticks that were looped during the run
}

// Findings explain the slow ticks of a run.
type Findings struct {
	Incidents []result.Incident
	Slowest   *result.Incident
	Trends    []result.Trend
}

// Run explains a measured match. With an error, the findings are those made
// until then.
func Run(ctx context.Context, m job.Measured, o Options) (Findings, error) {
	f := Findings{Trends: analysis.Trends(m.Figures, m.Steps.Floor())}
	finder := analysis.NewFinder(m.Figures, m.Steps)
	cases := finder.Incidents()
	own := slices.DeleteFunc(slices.Clone(cases), func(c *analysis.Case) bool { return c.Cause == result.CauseMachine })
	if len(own) == 0 && o.Slowest && o.Incidents > 0 {
		slowest := finder.Slowest()
		slowest.Evidence = "the slowest tick, profiled whole"
		own, f.Slowest = []*analysis.Case{slowest}, &slowest.Incident
	}
	err := analysis.NameTasks(own, m.Layout, m.Logs)
	if n := len(cases); err == nil && n > 0 && cases[n-1].Cause == result.CauseMachine {
		err = o.Live.keep(m, cases[n-1])
	}
	if err == nil {
		err = profileAll(ctx, m, o.Live, own[:min(len(own), o.Incidents)])
	}
	for _, c := range cases {
		if c.Cause != result.CauseMachine && c.CPUProfile == "" {
			c.Evidence += "; not profiled, so the cause is judged from timings alone"
		}
		f.Incidents = append(f.Incidents, c.Incident)
	}
	return f, err
}

func profileAll(ctx context.Context, m job.Measured, live Live, cases []*analysis.Case) error {
	// In order of ticks, one process can reach them all.
	slices.SortFunc(cases, func(a, b *analysis.Case) int { return cmp.Compare(a.Tick, b.Tick) })
	p := profiler{seeker: seeker{Measured: m}, live: live}
	defer p.close()
	for _, c := range cases {
		m.Notes.Stage(fmt.Sprintf("super-pausing tick %d", c.Tick), 0)
		err := p.profile(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if process.Crashed(err) {
			p.close()
		}
		if err != nil {
			// The measurement and its verdict stand without the profile.
			m.Notes.Noticef("tick %d could not be profiled: %v", c.Tick, err)
		}
	}
	return nil
}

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

// One incident that is joined to another, or cleared, leaves its place among the
// worst to the next. This bounds how often.
const profilesPerPlace = 2

// Options say how much to profile.
type Options struct {
	Incidents int  // the worst so many; 0 judges by the timings alone
	Slowest   bool // the slowest tick, if the game has no incident to answer for
	Live      Live // the ticks that were looped during the run
	// Clip is the tick that a player found slow, or nil. It is the first to be profiled
	// and, under Brief, the only one, for no longer than its function takes to name.
	Clip  *analysis.SlowTick
	Brief bool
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
	var cold *analysis.Case
	if o.Incidents > 0 && !o.Brief {
		var err error
		if cold, m, err = coldStart(ctx, m); err != nil && ctx.Err() == nil {
			m.Notes.Noticef("the first ticks could not be profiled: %v", err)
		}
	}
	finder := analysis.NewFinder(m.Figures, m.Steps)
	finder.Loops = o.Incidents > 0
	own := finder.Incidents()
	var machine []*analysis.Case
	if n := len(own); n > 0 && own[n-1].Cause == result.CauseMachine {
		own, machine = own[:n-1:n-1], own[n-1:]
	}
	p := newProfiler(m, o.Live)
	defer p.close()
	var err error
	if len(machine) > 0 {
		err = o.Live.keep(m, machine[0])
	}
	var spike *analysis.Case
	if o.Brief {
		p.round = briefRound
	}
	if o.Clip != nil && err == nil {
		spike, own, err = p.explainClip(ctx, o.Clip, own, o.Incidents > 0)
	}
	if o.Brief {
		o.Incidents = 0
	} else if spike != nil {
		o.Incidents = max(0, o.Incidents-1)
	}
	switch {
	case err != nil:
	case len(own) > 0:
		own, err = p.explain(ctx, own, o.Incidents)
	case o.Slowest && o.Incidents > 0 && cold == nil && o.Clip == nil: // or its function would pass for the clip's
		slowest := finder.Slowest()
		slowest.Evidence = "the slowest tick, profiled whole"
		p.blameless = true
		_, err = p.explain(ctx, []*analysis.Case{slowest}, 1)
		f.Slowest = new(slowest.Reported(m.Figures.Settings))
	}
	if cold != nil {
		own = append(own, cold)
		slices.SortStableFunc(own, analysis.ByWeight)
	}
	if spike != nil {
		own, machine = slices.Insert(own, 0, spike), slices.DeleteFunc(machine, spike.Covers)
	}
	for _, c := range withOneMachine(slices.Concat(own, machine)) {
		if c.Cause != result.CauseMachine && c.CPUProfile == "" {
			c.Evidence += "; not profiled, so the cause is judged from timings alone"
		}
		c.Evidence += throttling(m.Figures, c.Incident)
		f.Incidents = append(f.Incidents, c.Reported(m.Figures.Settings))
	}
	return f, err
}

// withOneMachine makes one case, the last, of all that are put down to the machine.
func withOneMachine(cases []*analysis.Case) (list []*analysis.Case) {
	var machine *analysis.Case
	for _, c := range cases {
		if c.Suspect {
			c.Clear(busyEvidence)
		}
		if c.Cause != result.CauseMachine {
			list = append(list, c)
			continue
		}
		if machine != nil {
			c.Absorb(machine)
		}
		machine = c
	}
	if machine != nil {
		list = append(list, machine)
	}
	return list
}

// explain profiles cases until the worst so many have been, and returns one case for
// each cause, worst first.
func (p *profiler) explain(ctx context.Context, cases []*analysis.Case, most int) ([]*analysis.Case, error) {
	if err := analysis.NameTasks(cases, p.Layout, p.Logs); err != nil {
		return cases, err
	}
	tried := map[*analysis.Case]bool{}
	for {
		next := slices.DeleteFunc(slices.Clone(cases[:min(len(cases), most)]), func(c *analysis.Case) bool { return tried[c] })
		if len(next) == 0 || len(tried) >= profilesPerPlace*most {
			return cases, nil
		}
		// In order of ticks, one process can reach them all.
		for _, c := range slices.SortedFunc(slices.Values(next), byTick) {
			if !slices.Contains(cases, c) {
				continue // it had the cause of an earlier one
			}
			tried[c] = true
			p.Notes.Stage(fmt.Sprintf("super-pausing tick %d", c.Tick), 0)
			err := p.profile(ctx, c)
			if err == nil {
				p.announce(c)
				cases, err = p.regroup(ctx, c, cases)
			}
			if ctx.Err() != nil {
				return cases, ctx.Err()
			}
			if process.Crashed(err) {
				p.close()
			}
			if err != nil {
				// The measurement and its verdict stand without the profile.
				p.Notes.Noticef("tick %d could not be profiled: %v", c.Tick, err)
			}
		}
		cases = withoutLeftovers(cases, p.Figures.Settings.Rollback)
		slices.SortStableFunc(cases, analysis.ByWeight)
	}
}

// announce tells the culprit of a case that has just been profiled, if it is an incident.
func (p *profiler) announce(c *analysis.Case) {
	if a := p.Notes.Announcer; a != nil && c.Function != "" && !c.Suspect && !p.blameless {
		a.Culprit(c.Reported(p.Figures.Settings))
	}
}

func byTick(a, b *analysis.Case) int { return cmp.Compare(a.Tick, b.Tick) }

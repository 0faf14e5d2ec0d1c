package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/result"
)

// explain groups the slow ticks into incidents, and super-pauses the worst.
func (r *run) explain(ctx context.Context) error {
	r.res.Trends = analysis.Trends(r.res, r.steps.Floor())
	finder := analysis.NewFinder(r.res, r.steps)
	cases := finder.Incidents()
	own := slices.DeleteFunc(slices.Clone(cases), func(c *analysis.Case) bool { return c.Cause == result.CauseMachine })
	if len(own) == 0 && r.options.Pause != PauseOff && r.options.Base == nil {
		slowest := finder.Slowest()
		slowest.Evidence = "the slowest tick, profiled whole"
		own, r.res.Slowest = []*analysis.Case{slowest}, &slowest.Incident
	}
	defer func() {
		for _, c := range cases {
			if c.Cause != result.CauseMachine && c.CPUProfile == "" {
				c.Evidence += "; not profiled, so the cause is judged from timings alone"
			}
			r.res.Incidents = append(r.res.Incidents, c.Incident)
		}
	}()
	if err := analysis.NameTasks(own, r.layout, r.logs); err != nil || r.options.Pause == PauseOff {
		return err
	}
	own = own[:min(len(own), r.options.Incidents)]
	// In order of ticks, one process can reach them all.
	slices.SortFunc(own, func(a, b *analysis.Case) int { return cmp.Compare(a.Tick, b.Tick) })
	d := detective{seeker: seeker{run: r}}
	defer d.close()
	for _, c := range own {
		r.env.Observer.Stage(fmt.Sprintf("super-pausing tick %d", c.Tick), 0)
		err := d.investigate(ctx, c)
		if _, crashed := errors.AsType[*child.Crash](err); ctx.Err() != nil {
			return ctx.Err()
		} else if crashed {
			d.close()
		}
		if err != nil {
			// The measurement and its verdict stand without the profile.
			r.notice("tick %d could not be profiled: %v", c.Tick, err)
		}
	}
	return nil
}

// playMeasured runs the measured ticks. With a live pause it stops at slow
// ones and loops them there, which also catches what no replay brings back.
func (r *run) playMeasured(ctx context.Context, p *child.Process) error {
	for window := 0; p.Next < r.plans.Ticks; {
		play := r.play(r.plans.Ticks)
		switch {
		case window > p.Next: // the same heavy frame is still being resimulated
			play.To = window
		case r.options.Pause == PauseLive && len(r.live) < r.options.Incidents:
			play.StopOver = r.res.Settings.Budget
		}
		reply, err := p.Play(ctx, play)
		if err != nil {
			return err
		}
		if !reply.Stopped {
			continue
		}
		c := &capture{tick: p.Next - 1}
		r.live[c.tick], window = c, p.Next+r.options.Rollback
		r.notice("paused live at tick %d in process %d", c.tick, p.PID())
		for _, l := range []child.Loop{{Profiler: child.CPU, Duration: 3 * round}, {Profiler: child.Wall, Duration: round}} {
			if err := c.loop(ctx, p, l, reply.Checksum); err != nil {
				return r.liveFailure(ctx, c, err)
			}
		}
	}
	return nil
}

// liveFailure turns a tick that did not repeat into the desync that it is.
func (r *run) liveFailure(ctx context.Context, c *capture, err error) error {
	if _, crashed := errors.AsType[*child.Crash](err); crashed || ctx.Err() != nil {
		return err
	}
	return &child.Crash{Crash: result.Crash{Kind: "error", Tick: c.tick, Frame: c.tick, Message: "the live pause changed its state: " + err.Error()}}
}

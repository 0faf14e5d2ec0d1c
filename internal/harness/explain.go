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
	"github.com/rbbench/rbbench/superpause"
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
	if n := len(cases); n > 0 && cases[n-1].Cause == result.CauseMachine {
		if err := r.keepLive(cases[n-1]); err != nil {
			return err
		}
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
		if err := r.pauseLive(ctx, p, c, reply.Checksum); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) pauseLive(ctx context.Context, p *child.Process, c *capture, checksum uint64) error {
	err := c.loop(ctx, p, child.Loop{Profiler: child.CPU, Duration: 3 * round}, checksum)
	if err == nil {
		err = c.loop(ctx, p, child.Loop{Profiler: child.Wall, Duration: round}, checksum)
	}
	_, crashed := errors.AsType[*child.Crash](err)
	_, changed := errors.AsType[*notReproduced](err)
	switch {
	case err == nil || crashed || ctx.Err() != nil:
		return err
	case changed || errors.Is(err, superpause.ErrNotRepeatable):
		return &child.Crash{Crash: result.Crash{Kind: "error", Tick: c.tick, Frame: c.tick, Message: "its state changed in a live pause: " + err.Error()}}
	}
	r.live[c.tick] = nil // it still counts as a pause
	r.notice("tick %d could not be profiled live: %v", c.tick, err)
	return nil
}

// keepLive gives the machine's incident the profiles of a tick that stayed
// slow in a live pause, since no replay can take them again.
func (r *run) keepLive(c *analysis.Case) (err error) {
	for _, tick := range c.Ticks {
		if live := r.live[tick]; live != nil && live.median > r.res.Settings.Budget {
			c.Evidence += fmt.Sprintf("; tick %d stayed slow while it was looped live, and the profiles are of that", tick)
			if c.CPUProfile, err = r.writeProfile(fmt.Sprintf("tick-%d-live-cpu", tick), live.cpu.profile); err == nil {
				c.WallProfile, err = r.writeProfile(fmt.Sprintf("tick-%d-live-wall", tick), live.wall.profile)
			}
			break
		}
	}
	return err
}

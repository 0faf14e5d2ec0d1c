package diagnose

import (
	"context"
	"errors"
	"fmt"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// liveTime is a live pause's time under the CPU profiler. It gets no second
// round, so it is as long as a usual few.
const liveTime = 3 * Round

// Live holds the ticks that were looped in the process that measured them, and
// nil for one that could not be profiled there.
type Live map[int]*looped

// PlayLive plays the measured ticks. It stops at so many slow ones and loops
// them there, which also catches what no replay brings back.
func PlayLive(ctx context.Context, j job.Job, p *process.Session) (Live, error) {
	live, s, ticks := Live{}, j.Stored(), j.Match.Plans.Ticks
	for window := 0; p.Next < ticks; {
		play := job.Timed(s, ticks)
		switch {
		case window > p.Next: // the same heavy frame is still being resimulated
			play.To = window
		case len(live) < j.Settings.Incidents:
			play.StopOver = s.Budget
		}
		reply, err := p.Play(ctx, play)
		if err != nil {
			return live, err
		}
		if !reply.Stopped {
			continue
		}
		tick := p.Next - 1
		window = p.Next + s.Rollback
		j.Notes.Noticef("paused live at tick %d in process %d", tick, p.PID)
		if live[tick], err = pauseLive(ctx, p, j, reply.Checksum); err != nil {
			return live, err
		}
	}
	return live, nil
}

// pauseLive loops the tick that p has just run. Only what ends the run is an error.
func pauseLive(ctx context.Context, p *process.Session, j job.Job, checksum uint64) (*looped, error) {
	l := &looped{tick: p.Next - 1}
	err := l.add(ctx, p, superpause.CPU, liveTime, checksum)
	if err == nil {
		err = l.add(ctx, p, superpause.Wall, Round, checksum)
	}
	_, changed := errors.AsType[*notReproduced](err)
	switch {
	case err == nil || process.Crashed(err) || ctx.Err() != nil:
		return l, err
	case changed || errors.Is(err, superpause.ErrNotRepeatable):
		return nil, &process.Crash{Crash: result.Crash{Kind: "error", Tick: l.tick, Frame: j.Match.Start.Origin() + l.tick, Message: "its state changed in a live pause: " + err.Error()}}
	}
	j.Notes.Noticef("tick %d could not be profiled live: %v", l.tick, err)
	return nil, nil
}

// keep gives the machine's incident the profiles of a tick that stayed slow in
// a live pause, since no replay can take them again.
func (live Live) keep(m job.Measured, c *analysis.Case) (err error) {
	for _, tick := range c.Ticks {
		if l := live[tick]; l != nil && l.median > m.Figures.Settings.Budget {
			c.Evidence += fmt.Sprintf("; tick %d stayed slow while it was looped live, and the profiles are of that", tick)
			if c.CPUProfile, err = m.Profiles.Write(fmt.Sprintf("tick-%d-live-cpu", tick), l.cpu.Profile); err == nil {
				c.WallProfile, err = m.Profiles.Write(fmt.Sprintf("tick-%d-live-wall", tick), l.wall.Profile)
			}
			break
		}
	}
	return err
}

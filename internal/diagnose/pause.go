package diagnose

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// DefaultTick is the tick of a stored result's worst incident, or else its slowest.
func DefaultTick(m job.Measured) int {
	switch res := m.Figures; {
	case len(res.Incidents) > 0 && res.Incidents[0].Cause != result.CauseMachine:
		return res.Incidents[0].Tick
	case res.Ticks == 0:
		return 0
	case res.Slowest != nil:
		return res.Slowest.Tick
	}
	return analysis.NewFinder(m.Figures, m.Steps).Slowest().Tick
}

func caseOf(m job.Measured, tick int) (*analysis.Case, error) {
	if tick >= m.Figures.Ticks {
		return nil, fmt.Errorf("%s has %s, counted from 0: there is no tick %d", m.Profiles.Dir, wording.Count(m.Figures.Ticks, "tick"), tick)
	}
	c := analysis.NewFinder(m.Figures, m.Steps).CaseAt(tick)
	return c, analysis.NameTasks([]*analysis.Case{c}, m.Layout, m.Logs)
}

// Pause loops any tick of a stored result, and names its culprit.
func Pause(ctx context.Context, m job.Measured, tick int) (*result.Incident, error) {
	c, err := caseOf(m, tick)
	if err != nil {
		return nil, err
	}
	// Now, so that a folder that cannot be written costs no wait.
	if err := os.MkdirAll(filepath.Join(m.Profiles.Dir, m.Profiles.Folder), 0o777); err != nil {
		return nil, err
	}
	m.Notes.Stage(fmt.Sprintf("super-pausing tick %d", tick), 0)
	p := newProfiler(m, nil)
	p.unconfirmed = true
	defer p.close()
	err = p.profile(ctx, c)
	in := c.Reported(m.Figures.Settings)
	if in.Frame != nil && in.Cause != result.CauseMachine {
		in.Inputs = m.InputsAt(*in.Frame)
	}
	return &in, otherBuild(m, err)
}

// Held is a process that is looping a tick.
type Held struct {
	Tick    int    `json:"tick"`
	PID     int    `json:"pid"`
	Address string `json:"address,omitempty"` // of the profilers' server
}

// Hold loops a tick until ctx ends, and calls ready as it begins. If address
// is set, the process serves its profilers there.
func Hold(ctx context.Context, m job.Measured, tick int, address string, ready func(Held) error) error {
	c, err := caseOf(m, tick)
	if err != nil {
		return err
	}
	m.Notes.Stage(fmt.Sprintf("replaying to tick %d", tick), tick)
	s, check := seeker{Measured: m, quick: true}, &looped{tick: tick, confirm: needsConfirmation(m.Figures, c)}
	defer s.close()
	if err := s.loop(ctx, check, superpause.CPU, time.Millisecond); err != nil {
		return otherBuild(m, err)
	}
	held := Held{Tick: tick, PID: s.session.PID}
	if address != "" {
		reply, err := s.session.Do(ctx, protocol.Request{Listen: address})
		if err != nil {
			return err
		}
		held.Address = reply.Address
	}
	if err := ready(held); err != nil {
		return err
	}
	if _, err := s.session.Do(ctx, protocol.Request{Hold: &protocol.Loop{Tick: tick, Confirm: check.confirm}}); ctx.Err() == nil {
		return err
	}
	return nil
}

// otherBuild explains a tick that this build does not reproduce.
func otherBuild(m job.Measured, err error) error {
	if _, ok := errors.AsType[*notReproduced](err); !ok {
		return err
	}
	build := m.Figures.Build.Program
	if m.Figures.Build.LibraryHash != "" {
		build = filepath.Base(m.Figures.Settings.Source) + ", as it was then"
	} else if m.Figures.Build.CommandHash != "" {
		build = "the program as it was"
	}
	if m.Figures.Build.Commit != "" && m.Figures.Build.LibraryHash == "" {
		build += " at commit " + m.Figures.Build.Commit
	}
	return fmt.Errorf("this build no longer reproduces %s: %w; use the build that measured it (%s), or run again", m.Profiles.Dir, err, build)
}

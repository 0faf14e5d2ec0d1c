package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/source/native"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Stored is a result whose ticks this program can reach again.
type Stored struct{ run }

// Timed refuses a result that has no timings.
func Timed(dir string, res *result.Result) error {
	if res.Verification != nil {
		return fmt.Errorf("%s holds a verification, which has no timings: name the folder of a run or a gate", dir)
	}
	return nil
}

// Reopen takes up the result res, which was loaded from dir.
func Reopen(env Env, dir string, res *result.Result) (*Stored, error) {
	if err := Timed(dir, res); err != nil {
		return nil, err
	}
	s := res.Settings
	j := &Job{env: env, res: res, dir: dir, profiles: pausedDir, options: Options{Rate: s.Rate, Paced: s.Paced, Rollback: s.Rollback}}
	j.game = child.Game{Source: s.Source, Content: s.Content, Seed: s.Seed, Workers: s.Workers, Ignore: s.Ignore, Effects: s.Effects, Plans: filepath.Join(dir, plansFile)}
	for _, p := range s.Params {
		j.game.Settings = append(j.game.Settings, game.Setting(p))
	}
	if catalog.IsModel(s.Source) {
		j.game.Source = filepath.Join(dir, modelFile)
	}
	if _, err := child.Find(env.Workloads, j.game.Source); err != nil && native.IsLibrary(s.Source) {
		return nil, fmt.Errorf("%s: %w; if it has moved, name it after the folder", dir, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s was measured by %s, and this program cannot start its game: %w", dir, res.Build.Program, err)
	}
	data, err := os.ReadFile(j.game.Plans)
	if err != nil {
		return nil, err
	}
	if j.plans, err = plan.Parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", j.game.Plans, err)
	}
	r := run{Job: j, layout: &timing.Layout{Tasks: res.Tasks, Parts: res.Parts}, logs: []string{filepath.Join(dir, timingsFile)}}
	digest, err := analysis.Digest(r.logs[0], r.layout, res.Ticks)
	if err != nil {
		return nil, err
	}
	if len(digest.Series) != res.Ticks || j.plans.Ticks < res.Ticks {
		return nil, fmt.Errorf("%s: %s and %s are not of the same run as result.json", dir, plansFile, timingsFile)
	}
	r.steps = &digest.Steps
	return &Stored{r}, nil
}

// DefaultTick is the tick of the worst incident, or else the slowest.
func (s *Stored) DefaultTick() int {
	if in := s.res.Incidents; len(in) > 0 && in[0].Cause != result.CauseMachine {
		return in[0].Tick
	}
	if s.res.Ticks == 0 {
		return 0
	}
	if s.res.Slowest != nil {
		return s.res.Slowest.Tick
	}
	return analysis.NewFinder(s.res, s.steps).Slowest().Tick
}

func (s *Stored) reopen(tick int) (*analysis.Case, error) {
	if tick >= s.res.Ticks {
		return nil, fmt.Errorf("%s has %s, counted from 0: there is no tick %d", s.dir, wording.Count(s.res.Ticks, "tick"), tick)
	}
	c := analysis.NewFinder(s.res, s.steps).Reopen(tick)
	return c, analysis.NameTasks([]*analysis.Case{c}, s.layout, s.logs)
}

// Pause loops a tick and names its culprit. The profiles go into a folder of
// their own in the result's, which is otherwise left as it is.
func (s *Stored) Pause(ctx context.Context, tick int) (*result.Incident, error) {
	c, err := s.reopen(tick)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(s.dir, s.profiles), 0o777); err != nil {
		return nil, err
	}
	s.env.Observer.Stage(fmt.Sprintf("super-pausing tick %d", tick), 0)
	d := detective{seeker: seeker{run: &s.run}, unconfirmed: true}
	defer d.close()
	return &c.Incident, s.refuse(d.investigate(ctx, c))
}

// ForgetPauses removes the profiles that Pause left in dir, for when another
// result has taken the place of theirs.
func ForgetPauses(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	if info, err := root.Lstat(pausedDir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(root.FS(), pausedDir)
	for _, e := range entries {
		if e.Type().IsRegular() && pausedProfile.MatchString(e.Name()) {
			_ = root.Remove(filepath.Join(pausedDir, e.Name())) // no reason to lose the new result
		}
	}
	_ = root.Remove(pausedDir) // fails, as it should, if the user keeps files there
}

var pausedProfile = regexp.MustCompile(`^tick-\d+(-frame-\d+)?-(cpu|wall|diff|heap)\.pb\.gz$`)

// Held is a process that is looping a tick.
type Held struct {
	Tick    int    `json:"tick"`
	PID     int    `json:"pid"`
	Address string `json:"address,omitempty"` // of the profilers' server
}

// Hold loops a tick until ctx ends, and calls ready as it begins. If address
// is set, the process serves its profilers there.
func (s *Stored) Hold(ctx context.Context, tick int, address string, ready func(Held) error) error {
	c, err := s.reopen(tick)
	if err != nil {
		return err
	}
	s.env.Observer.Stage(fmt.Sprintf("replaying to tick %d", tick), tick)
	k, check := seeker{run: &s.run}, &capture{tick: tick, confirm: s.confirming(c)}
	defer k.close()
	if err := k.loop(ctx, check, child.CPU, time.Millisecond); err != nil {
		return s.refuse(err)
	}
	held := Held{Tick: tick, PID: k.process.PID()}
	if address != "" {
		if held.Address, err = k.process.Listen(ctx, address); err != nil {
			return err
		}
	}
	if err := ready(held); err != nil {
		return err
	}
	if err := k.process.Hold(ctx, tick, check.confirm); ctx.Err() == nil {
		return err
	}
	return nil
}

// refuse explains a tick that this build does not reproduce.
func (s *Stored) refuse(err error) error {
	if _, ok := errors.AsType[*notReproduced](err); !ok {
		return err
	}
	build := s.res.Build.Program
	if s.res.Build.LibraryHash != "" {
		build = filepath.Base(s.res.Settings.Source) + ", as it was then"
	}
	if s.res.Build.Commit != "" && s.res.Build.LibraryHash == "" {
		build += " at commit " + s.res.Build.Commit
	}
	return fmt.Errorf("this build no longer reproduces %s: %w; use the build that measured it (%s), or run again", s.dir, err, build)
}

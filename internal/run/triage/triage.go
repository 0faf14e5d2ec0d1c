// Package triage plays a folder of clips, and groups them by their causes.
package triage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/internal/verify/peers"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// mostReports bounds the time and the disk that the groups' own results take.
const mostReports = 12

// Options say what to triage.
type Options struct {
	settings.Run          // whose Inputs are the folder
	Clips        []string // as [Clips] lists them
	Dir          string   // for the groups' results
	Notes        *job.Notes
}

// played is one clip, and what came of it.
type played struct {
	result.TriagedClip
	// res is nil for a clip that was skipped. It lacks its ticks.
	res       *result.Result
	reproduce []string
	// Only the clip of a desync has these. parting is where it and its Peer part, if they do.
	portable result.Settings
	outline  peers.Outline
	parting  *result.Desync
}

func (c *played) interrupted() *played {
	c.Interrupted, c.Reason = true, "the triage was interrupted before it"
	return c
}

type triage struct {
	Options
	env job.Env
	// unopened counts, for each budget on a zone, the clips in which the zone never opened.
	unopened map[string]int
}

// Run plays every clip briefly, and each group's worst in full. The end of ctx is not
// an error: the result holds what was done until then.
func Run(ctx context.Context, env job.Env, o Options) (*result.Result, error) {
	t, started := triage{Options: o, env: env, unopened: map[string]int{}}, time.Now()
	t.env.Observer, t.env.Output = job.Quiet, nil
	clips := make([]*played, len(o.Clips))
	o.Notes.Stage("playing "+wording.Count(len(clips), "clip"), 0)
	for i, path := range o.Clips {
		if every := max(1, len(clips)/progressLines); i > 0 && i%every == 0 && ctx.Err() == nil {
			o.Notes.Stage(fmt.Sprintf("clip %d of %d", i+1, len(clips)), 0)
		}
		var err error
		if clips[i], err = t.play(ctx, path); err != nil {
			return nil, err
		}
	}
	usable := slices.DeleteFunc(slices.Clone(clips), func(c *played) bool { return c.res == nil })
	if err := t.checkUsable(ctx, clips, len(usable)); err != nil {
		return nil, err
	}
	for _, text := range clipNotices(usable) {
		o.Notes.Notice(text)
	}
	t.pairPeers(ctx, usable)
	res, groups := t.describe(usable[0].res), groupClips(usable)
	res.Started, res.Interrupted = started.UTC().Truncate(time.Second), slices.ContainsFunc(clips, func(c *played) bool { return c.Interrupted })
	for i, g := range groups {
		for _, c := range g.clips {
			c.Group = i + 1
		}
		res.Triage.Groups = append(res.Triage.Groups, t.reported(ctx, g, i+1))
	}
	for _, c := range clips {
		res.Triage.Clips = append(res.Triage.Clips, c.TriagedClip)
	}
	res.Triage.Elapsed, res.Notices = int64(time.Since(started)), o.Notes.Notices
	res.Verdict, res.Reason = decide(res)
	run.FailIfInconclusive(res, o.FailInconclusive)
	return res, nil
}

// progressLines is about how many times a long triage says where it is.
const progressLines = 20

// checkUsable fails a triage that measured nothing, or nothing for one of its budgets.
func (t *triage) checkUsable(ctx context.Context, clips []*played, usable int) error {
	if usable == 0 && ctx.Err() != nil {
		return ctx.Err()
	} else if usable == 0 {
		return fmt.Errorf("%s has %s, and none can be played; %s: %s", t.Inputs, wording.Count(len(clips), "clip"), clips[0].Path, clips[0].Reason)
	}
	for _, b := range t.Budgets {
		if t.unopened[b.Name()] >= usable && ctx.Err() == nil {
			return &settings.BudgetError{Name: b.Name(), Err: fmt.Errorf("budget %s: no clip in %s opens that zone: check its name", b.Name(), t.Inputs)}
		}
	}
	return nil
}

// describe returns a triage with what its clips have in common, going by one of them.
func (t *triage) describe(one *result.Result) *result.Result {
	s := one.Settings
	s.Inputs, s.InputsPath = filepath.Base(t.Inputs), filepath.ToSlash(t.Inputs)
	s.State, s.StateHash, s.StartFrame, s.Ticks, s.Rollback = "", "", 0, t.Ticks, t.Rollback
	if t.FromClip.Budget {
		s.Budget = 0
	}
	return &result.Result{
		Format: result.Format, Workload: one.Workload, Scenario: one.Scenario, Settings: s, Build: one.Build, Machine: one.Machine, Triage: new(result.Triage),
	}
}

// play gives an error only for what would fail every clip.
func (t *triage) play(ctx context.Context, path string) (*played, error) {
	c := &played{TriagedClip: result.TriagedClip{Path: path, Verdict: result.Inconclusive}}
	if ctx.Err() != nil {
		return c.interrupted(), nil
	}
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	j, res, unopened, err := t.measure(ctx, path, true, scratch.Path)
	if _, unfit := errors.AsType[*settings.BudgetError](err); unfit {
		return nil, err
	}
	switch {
	case ctx.Err() != nil && (err != nil || res.Interrupted):
		return c.interrupted(), nil
	case err != nil:
		c.Reason = strings.TrimPrefix(err.Error(), filepath.Join(t.Inputs, path)+": ")
		return c, nil
	case res.Clip == nil:
		c.Reason = "the modelled server applies other inputs than the clip has, so this is another match: leave out --net"
		return c, nil
	case res.Clip.Reason != desyncClip && j.Match.SlowTick() == nil:
		c.Reason = "the run ends before its slow tick: leave out --ticks"
		return c, nil
	}
	for _, name := range unopened {
		t.unopened[name]++
	}
	res.Series, res.Columns, res.Replays, res.Clip.Times = nil, nil, nil, nil
	c.res, c.Verdict, c.Reason, c.reproduce = res, res.Verdict, res.Reason, command.Run(j.Portable(), res.Checks)
	c.Build, c.Frame, c.Time, c.Here, c.Shape = res.Clip.Build, res.Clip.Frame, res.Clip.Time, res.Clip.Here, res.Clip.Shape
	if spike := spikeOf(res); spike != nil {
		c.Function = spike.Function
	}
	if res.Desynced() || res.Clip.Reason == desyncClip {
		c.reproduce = command.Verify(j.Portable(), nil)
	}
	if res.Clip.Reason == desyncClip {
		c.portable, c.outline = j.Portable(), peers.OutlineOf(j.Match.Recording)
	}
	return c, nil
}

// measure runs one clip. A few seconds of play need not open every zone, so it leaves
// out, and returns, the budgets on those that do not.
func (t *triage) measure(ctx context.Context, path string, brief bool, dir string) (j job.Job, res *result.Result, unopened []string, err error) {
	s := t.Run
	s.Inputs, s.Brief, s.FailInconclusive, s.GameOutput = filepath.Join(t.Inputs, path), brief, false, settings.OutputFile
	if brief {
		s.Compete = nil
	}
	if job.IsFolder(s.Inputs) {
		return j, nil, nil, errors.New("it is a link to a folder, which is not followed: copy its clips here, or link to each")
	} else if info, err := os.Stat(s.Inputs); err == nil && !info.Mode().IsRegular() {
		return j, nil, nil, errors.New("it is not a plain file")
	}
	if s, err = job.ForClip(s); err != nil {
		return j, nil, nil, err
	}
	for {
		if j, err = job.New(t.env, s, nil); err == nil {
			res, err = run.Measure(ctx, j, nil, dir)
		}
		unfit, isUnfit := errors.AsType[*settings.BudgetError](err)
		if !isUnfit || !strings.HasPrefix(unfit.Name, "zone.") {
			return j, res, unopened, err
		}
		unopened = append(unopened, unfit.Name)
		s.Budgets = slices.DeleteFunc(slices.Clone(s.Budgets), func(b budget.Budget) bool { return b.Name() == unfit.Name })
	}
}

// reported returns a group with the full result of its worst clip, if that can be had.
func (t *triage) reported(ctx context.Context, g *group, number int) result.ClipGroup {
	summary := g.summary()
	if number > mostReports {
		t.Notes.Noticef("only the first %d groups have a report of their own: each has a command that makes one", mostReports)
	}
	if number > mostReports || ctx.Err() != nil {
		return summary
	}
	t.Notes.Stage(fmt.Sprintf("reporting on group %d", number), 0)
	folder := store.GroupsDir + "/" + strconv.Itoa(number)
	dir := filepath.Join(t.Dir, folder)
	if err := t.writeReport(ctx, summary, dir); err != nil {
		_ = os.RemoveAll(dir) // what is left of it is only stored in vain
		if ctx.Err() == nil {
			t.Notes.Noticef("group %d has no report of its own: %v", number, swap.Cause(err))
		}
		return summary
	}
	summary.Dir = folder
	return summary
}

func (t *triage) writeReport(ctx context.Context, g result.ClipGroup, dir string) (err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var res *result.Result
	if g.Peer != "" {
		res, err = t.verifyPeers(ctx, g.Clip, g.Peer, dir)
	} else {
		_, res, _, err = t.measure(ctx, g.Clip, false, dir)
	}
	if err != nil {
		return err
	} else if res.Interrupted {
		return ctx.Err()
	}
	if err := res.Write(dir); err != nil {
		return err
	}
	return report.Write(dir, res)
}

package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/result"
)

// Timed refuses a result that has no timings.
func Timed(dir string, res *result.Result) error {
	if res.Verification != nil {
		return fmt.Errorf("%s holds a verification, which has no timings: name the folder of a run or a gate", dir)
	}
	if res.Triage != nil {
		return fmt.Errorf("%s holds a triage of clips, which keeps no timings of its own: name one of the folders in %s, or give the clips to gate with --inputs",
			dir, filepath.Join(dir, store.GroupsDir))
	}
	return nil
}

// Stored is a result that was loaded from Dir, and what it takes to play it again.
type Stored struct {
	Dir       string
	Result    *result.Result
	Env       job.Env
	Workloads source.Catalog
	Timeout   time.Duration // for one step of the game
	// Command is what the user typed in place of a program's stored command. A result
	// may come from anyone, so Rejudge starts no program without it.
	Command source.Command
	// FailInconclusive has Rejudge turn an inconclusive verdict into a failure.
	FailInconclusive bool
}

// Reopen finds the result's game, plans and timings. New profiles go into a
// folder of their own, so the result stays as it is.
func (s Stored) Reopen(ctx context.Context) (m job.Measured, err error) {
	res, was := s.Result, s.Result.Settings
	if err := Timed(s.Dir, res); err != nil {
		return m, err
	}
	src := s.source()
	found, _, err := src.Find(ctx, s.Timeout)
	if err != nil && source.ProgramOf(src) != nil {
		return m, fmt.Errorf("%s: %w\nif the game has moved, give its command after --, or its folder with --command-dir", s.Dir, err)
	} else if err != nil && src.Native() {
		return m, fmt.Errorf("%s: %w; if it has moved, name it after the folder", s.Dir, err)
	} else if err != nil {
		return m, fmt.Errorf("%s was measured by %s, and this program cannot start its game: %w", s.Dir, res.Build.Program, err)
	}
	m = job.Measured{
		JIT: source.HasJIT(found), Figures: res, Layout: &timing.Layout{Tasks: res.Tasks, Parts: res.Parts, Abilities: res.Abilities}, Logs: []string{filepath.Join(s.Dir, store.TimingsFile)},
		Profiles: store.Profiles{Dir: s.Dir, Folder: store.PausedDir}, Notes: &job.Notes{Observer: s.Env.Observer},
		Process: process.Options{
			Starter: s.Env.Starter, Native: src.Native(), Timeout: s.Timeout, Progress: s.Env.Observer.Advance,
			Game: protocol.Game{
				Source: src.Name(), Program: source.ProgramOf(found), WarmUp: was.WarmUp,
				Content: was.Content, Seed: was.Seed, Workers: was.Workers, Ignore: was.Ignore, Effects: was.Effects,
				SaveMemory: was.Snapshot == settings.SnapshotMemory,
			},
		},
	}
	for _, p := range was.Params {
		m.Process.Game.Settings = append(m.Process.Game.Settings, game.Setting(p))
	}
	if m.Process.From, err = job.StoredStart(s.Dir, was); err != nil {
		return m, err
	}
	path := filepath.Join(s.Dir, store.PlansFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if m.Process.Plans, err = plan.ParseStored(data); err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	steps, ticks, err := analysis.StoredSteps(m.Logs[0], m.Layout, res.Ticks)
	if err != nil {
		return m, err
	}
	if ticks != res.Ticks || m.Process.Plans.Ticks < res.Ticks {
		return m, fmt.Errorf("%s: %s and %s are not of the same run as result.json", s.Dir, store.PlansFile, store.TimingsFile)
	}
	m.Steps = steps
	return m, nil
}

func (s Stored) source() source.Source {
	if len(s.Command.Args) > 0 {
		return source.Program(s.Command)
	}
	return s.Workloads.Of(s.Result.Settings).Stored(s.Dir)
}

// StoredBudgets returns the budgets that a result was judged by.
func StoredBudgets(res *result.Result) (budgets []budget.Budget) {
	for _, c := range res.Checks {
		if b := diagnose.BudgetOf(c); b.Quantity != "" {
			budgets = append(budgets, b)
		}
	}
	return budgets
}

// Rejudge returns the result with a verdict under other budgets, and leaves the
// folder as it is. stale says that a later run meant to replace the result, and
// did not finish.
func (s Stored) Rejudge(ctx context.Context, budgets []budget.Budget, stale bool) (*result.Result, error) {
	res := *s.Result
	if err := Timed(s.Dir, &res); err != nil {
		return nil, err
	}
	switch {
	case stale:
		res.Interrupted = true
		res.Verdict, res.Reason = decide(&res, budget.Judgement{}, true)
	case res.Crash != nil || res.Desynced() || res.Interrupted: // no budget changes that verdict
	default:
		earlier := s.Result
		s.Result = underTickBudget(res, settings.TickBudget(budgets))
		figures, j, err := s.reconfirm(ctx, budgets)
		if err != nil {
			return nil, err
		}
		res = *figures
		res.Checks = j.Checks
		s.renewEvidence(ctx, &res, earlier)
		res.Verdict, res.Reason = decide(&res, j, false)
	}
	FailIfInconclusive(&res, s.FailInconclusive)
	return &res, nil
}

// reconfirm replays a breach that the stored replays do not decide, if this is
// the build and the kind of machine that measured it.
func (s Stored) reconfirm(ctx context.Context, budgets []budget.Budget) (*result.Result, budget.Judgement, error) {
	res := *s.Result
	j, err := judge(&res, budgets)
	if err != nil || j.ReplayTicks == 0 && !j.CountAllocations {
		return &res, j, err
	}
	m, err := s.reopenAsMeasured(ctx)
	if err != nil {
		notes := job.Notes{Observer: s.Env.Observer, Notices: slices.Clip(res.Notices)}
		s.noteNoReplay(&notes, err)
		res.Notices = notes.Notices
		return &res, j, nil
	}
	scratch, err := tempdir.Make()
	if err != nil {
		return nil, j, err
	}
	defer scratch.Remove()
	m, j, err = confirm(ctx, m, budgets, scratch.Path)
	return m.Figures, j, err
}

var errUnasked = errors.New("a stored command is not run unasked; give the game's command after --")

func (s Stored) noteNoReplay(notes *job.Notes, why error) {
	notes.Noticef("%s cannot be replayed here, so it is judged on its stored evidence: %v", s.Dir, why)
}

// reopenAsMeasured is Reopen, for the build and the kind of machine that measured the result.
func (s Stored) reopenAsMeasured(ctx context.Context) (job.Measured, error) {
	switch isProgram := len(s.Result.Settings.Command) > 0; {
	case isProgram && len(s.Command.Args) == 0:
		return job.Measured{}, errUnasked
	case isProgram && s.source().Hash() != s.Result.Build.CommandHash:
		return job.Measured{}, errors.New("the files that the command names are not those that were measured")
	}
	m, err := s.Reopen(ctx)
	if err == nil && (s.Result.Build.Hash != machine.Hash() || s.Result.Machine != machine.Describe()) {
		err = errors.New("it was measured by another build or on another kind of machine")
	}
	return m, err
}

// underTickBudget counts a result's slow ticks and incidents by another limit.
func underTickBudget(res result.Result, limit int64) *result.Result {
	if limit == res.Settings.Budget {
		return &res
	}
	res.Settings.Budget, res.TicksOverBudget = limit, len(job.OverBudget(tickTimes(res.Series), limit))
	res.Incidents = slices.DeleteFunc(slices.Clone(res.Incidents), func(in result.Incident) bool { return !in.Clip && (limit == 0 || in.Worst <= limit) })
	if res.Network != nil {
		res.Network = new(*res.Network)
		res.Network.Forced = nil // its ticks are not kept, so they cannot be counted again
	}
	return &res
}

// Package harness measures a game, confirms what breaks a budget,
// super-pauses it, and assembles the result.
package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/source/native"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// The files of a result folder that the harness writes.
const (
	plansFile    = "plans.bin"
	timingsFile  = "timings.bin"
	modelFile    = "stored-model.toml"
	profilesDir  = "profiles"
	pausedDir    = "paused"
	straightFile = "straight.csv"
	desyncDir    = "desync"
)

// The values of Options.Pause.
const (
	PauseReplay = "replay"
	PauseLive   = "live"
	PauseOff    = "off"
)

// RollbackRecorded is what --rollback takes in place of a depth.
const RollbackRecorded = "recorded"

// DefaultTicks is the length of a run on seeded inputs.
const DefaultTicks = 600

// Options describe a run. The command line has checked their ranges.
type Options struct {
	Scenario string
	Source   string
	Settings []game.Setting
	Content  string
	Seed     uint64
	Inputs   string // a recording, or empty for seeded inputs
	Ticks    int    // 0 for the default
	// Given, if set, are the inputs in place of either. It needs Ticks.
	Given    *plan.Inputs
	Rollback int
	Recorded bool                // the recording's own rollbacks, in place of Rollback
	Net      *network.Spec       // a network whose window is Rollback, or nil
	Saving   plan.Saving         // with no strategy for all
	Effects  result.EffectPolicy // empty to reconcile
	Rate     float64
	Workers  int
	Paced    bool
	Budgets  []budget.Budget
	// Compete lists threads whose cost to the tick is to be measured.
	Compete []result.Competitor

	Ignore   []string // fields and byte ranges
	Skip     []string // checks of a verification
	NoVerify bool

	Pause     string
	Incidents int // how many to profile

	Base *Base // another build to compare with, or nil
}

// Base is the build that a gate compares with.
type Base struct {
	Name string // as the user gave it
	// Path is its executable, or the other version of a workload that is a
	// model or a library.
	Path      string
	Threshold float64       // the slowdown that fails, as a fraction
	MaxTime   time.Duration // for comparing, after which it is inconclusive
}

// Env is what a job needs of the program around it.
type Env struct {
	Workloads catalog.Catalog
	Timeout   time.Duration // for one step of the game
	Output    io.Writer     // for what the game prints
	Observer  Observer
}

// Observer follows a job's progress.
type Observer interface {
	// Stage announces work on so many ticks, or of unknown length if 0.
	Stage(name string, ticks int)
	Advance(tick int)
	Notice(text string)
}

// Job is a run that is ready to start.
type Job struct {
	env        Env
	options    Options
	game       child.Game
	inputs     plan.Inputs
	guesses    plan.Inputs
	recording  *replay.Recording // or nil
	plans      *plan.List
	netColumns []result.Column
	forced     *result.Forced // the worst case beside a network, once measured
	res        *result.Result
	dir        string // of the result
	profiles   string // the folder in dir for new profiles
	scratch    string
}

// Prepare checks everything that can be checked without starting the game,
// and plans the run.
func Prepare(env Env, o Options) (*Job, error) {
	w, err := child.Find(env.Workloads, o.Source)
	if err != nil {
		return nil, err
	}
	setup, err := w.Setup(o.Seed, o.Settings...)
	if err != nil {
		return nil, err
	}
	w.Players = setup.Players // a parameter may have set it
	if native.IsLibrary(o.Source) {
		o.Source, err = child.Locate(o.Source)
	} else if !catalog.IsModel(o.Source) {
		o.Source = w.Name
	}
	if o.Content != "" && err == nil {
		o.Content, err = filepath.Abs(o.Content)
	}
	if err != nil {
		return nil, err
	}
	o.Saving.Strategy = cmp.Or(o.Saving.Strategy, plan.SaveAll)
	o.Effects = cmp.Or(o.Effects, result.EffectsReconcile)
	j := &Job{env: env, options: o, game: child.Game{
		Source: o.Source, Seed: o.Seed, Settings: o.Settings, Content: o.Content, Workers: o.Workers, Ignore: o.Ignore, Effects: o.Effects,
	}}
	j.res = &result.Result{Format: result.Format, Workload: w.Name, Scenario: o.Scenario, Settings: result.Settings{
		Source: o.Source, Content: o.Content, Seed: o.Seed, Players: w.Players, InputSize: w.InputSize, Rollback: o.Rollback,
		Save: string(o.Saving.Strategy), Rate: o.Rate, Budget: tickBudget(o.Budgets), Workers: o.Workers, Paced: o.Paced, Pause: o.Pause,
		Recorded: o.Recorded, Effects: o.Effects, Ignore: o.Ignore, NoVerify: o.NoVerify,
	}}
	if o.Saving.Strategy == plan.SaveSpeculative {
		j.res.Settings.Speculative = &result.Speculative{Midpoint: o.Saving.Midpoint, Last: o.Saving.Last}
	}
	for _, s := range setup.Settings {
		j.res.Settings.Params = append(j.res.Settings.Params, result.Setting(s))
	}
	if err := j.readInputs(w); err != nil {
		return nil, err
	}
	return j, j.makePlans()
}

// tickBudget returns the limit on the longest tick, or 0.
func tickBudget(budgets []budget.Budget) int64 {
	for _, b := range budgets {
		if b.Name() == budget.Tick+".max" {
			return b.Limit
		}
	}
	return 0
}

// build identifies the code that the job runs.
func (j *Job) build() result.Build {
	b := machine.Build()
	if b.Hash = machine.Hash(); native.IsLibrary(j.game.Source) {
		b.LibraryHash = machine.HashOf(j.game.Source)
	}
	return b
}

func (j *Job) notice(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	j.res.Notices = append(j.res.Notices, text)
	j.env.Observer.Notice(text)
}

// store writes into dir what it takes to reach any tick again.
func (j *Job) store(dir string) (err error) {
	j.dir, j.profiles, j.game.Plans = dir, profilesDir, filepath.Join(dir, plansFile)
	if catalog.IsModel(j.game.Source) {
		text, err := os.ReadFile(j.game.Source)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, modelFile), text, 0o666); err != nil {
			return err
		}
	}
	return j.storePlans()
}

func (j *Job) storePlans() error { return os.WriteFile(j.game.Plans, j.plans.Bytes(), 0o666) }

// withScratch runs work with a folder for files that are not kept.
func (j *Job) withScratch(work func() error) error {
	scratch, err := tempdir.Make()
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove() }()
	j.scratch = scratch.Path
	return work()
}

// childOptions starts the job's game with nothing logged or shown.
func (j *Job) childOptions() child.Options {
	return child.Options{Game: j.game, Timeout: j.env.Timeout, Progress: j.env.Observer.Advance}
}

// inProcess runs work on a fresh game process.
func inProcess(ctx context.Context, o child.Options, work func(*child.Process) error) error {
	p, err := child.Start(ctx, o)
	if err != nil {
		return err
	}
	err = work(p)
	if closeErr := p.Close(); closeErr != nil {
		return closeErr
	}
	return err
}

// Package job turns settings into a match that is ready to play: its inputs,
// its plans, and how to start its game. Every stage begins from one.
package job

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// Env is what a job needs of the program around it.
type Env struct {
	Starter  process.Starter
	Output   io.Writer // for what the game prints
	Observer Observer
	Quota    cgroup.Quota // of the container, if any
}

// Job is a game and a match to play. No stage changes it.
type Job struct {
	Settings settings.Run
	Match    Match
	Notes    *Notes
	// Shortcut, unless it is zero, is a quicker way to the state that Match.Start leads to.
	Shortcut plan.Start
	env      Env
}

// New checks everything that can be checked without starting the game, and
// plans the match. given, if set, are the inputs in place of those that s names,
// and needs s.Ticks.
func New(env Env, s settings.Run, given *plan.Inputs) (Job, error) {
	notes := &Notes{Observer: env.Observer}
	notes.Quota(env.Quota, s)
	m, err := readInputs(s, given, notes)
	if err == nil {
		m, err = m.planned(s, notes)
	}
	return Job{Settings: s, Match: m, Notes: notes, env: env}, err
}

// Process says how to start the job's game, with nothing logged or shown.
func (j Job) Process() process.Options {
	s := j.Settings
	return process.Options{
		Starter: j.env.Starter, Executable: s.Executable, Native: s.Source.Native(), From: cmp.Or(j.Shortcut, j.Match.Start), Plans: j.Match.Plans, Timeout: s.Timeout, Progress: j.Notes.Advance,
		SavesAll: s.Saving.Strategy == plan.SaveAll && !s.Recorded && s.Net == nil,
		Game: protocol.Game{
			Source: s.Source.Name(), Program: source.ProgramOf(s.Source), Seed: s.Seed, Settings: s.Params, Content: s.Content, Workers: s.Workers, Ignore: s.Ignore, Effects: s.Effects,
			SaveMemory: s.Snapshot == settings.SnapshotMemory,
		},
	}
}

// warmUpTicks is a second of play. A cold start then fails no budget, and what first
// happens later in the match still shows what it costs.
const warmUpTicks = 60

// TimedProcess is Process for a run that is timed, and so may begin with a warm-up.
func (j Job) TimedProcess() process.Options {
	o := j.Process()
	o.Game.WarmUp = j.warmUp()
	return o
}

func (j Job) warmUp() int {
	if j.Settings.Warm && source.HasJIT(j.Settings.Source) {
		return min(warmUpTicks, j.Match.Ticks)
	}
	return 0
}

// Quota is the CPU quota that the job runs under.
func (j Job) Quota() cgroup.Quota { return j.env.Quota }

// Stored is the job's settings as a result keeps them.
func (j Job) Stored() result.Settings {
	s, m := j.Settings, j.Match
	stored := result.Settings{
		WarmUp: j.warmUp(), Content: s.Content, Seed: s.Seed, Players: s.Workload.Players, InputSize: s.Workload.InputSize,
		Ticks: m.Ticks, FirstFrame: m.FirstFrame, Rollback: m.Depth, Recorded: s.Recorded, Save: string(s.Saving.Strategy), Effects: s.Effects,
		Rate: s.Rate, Budget: settings.TickBudget(s.Budgets), Workers: s.Workers, Paced: s.Paced, Pause: s.Pause, Ignore: s.Ignore, NoVerify: s.NoVerify,
		SnapshotTypes: s.SnapshotTypes,
	}
	if s.Snapshot == settings.SnapshotMemory {
		stored.Snapshot = s.Snapshot
	}
	source.Record(s.Source, &stored)
	j.recordStart(&stored)
	stored.Controls, stored.ControlsGiven, stored.Bot = controls.FormatAll(s.Workload.Controls), s.ControlsGiven, BotPlays(s)
	for _, p := range s.AllParams {
		stored.Params = append(stored.Params, result.Setting(p))
	}
	if resolve := s.Workload.Resolve; resolve != nil {
		for _, p := range resolve(game.Setup{Seed: s.Seed, Players: s.Workload.Players, Content: s.Content, Settings: s.AllParams}) {
			stored.Resolved = append(stored.Resolved, result.Setting(p))
		}
	}
	if s.Inputs != "" {
		stored.Inputs, stored.InputsPath = filepath.Base(s.Inputs), filepath.ToSlash(s.Inputs)
	}
	if s.Timeout != settings.DefaultTimeout {
		stored.Timeout = int64(s.Timeout)
	}
	if s.Saving.Strategy == plan.SaveSpeculative {
		stored.Speculative = &result.Speculative{Midpoint: s.Saving.Midpoint, Last: s.Saving.Last}
	}
	if s.Net != nil {
		stored.Net = s.Net.String()
	}
	if preset := network.Abbreviate(stored.Net); preset != stored.Net {
		stored.NetPreset = preset
	}
	return stored
}

// Portable is the settings for a command that is typed in another folder. Of
// the parameters, it has only those that the user set.
func (j Job) Portable() result.Settings {
	s := j.Stored()
	inFull := func(path string) string {
		full, _ := filepath.Abs(path) // empty without a working folder
		return cmp.Or(full, path)
	}
	if j.Settings.Source.File() {
		s.Source = inFull(s.Source)
	}
	if s.InputsPath != "" {
		s.InputsPath = inFull(s.InputsPath)
	}
	if s.StatePath != "" {
		s.StatePath = inFull(s.StatePath)
	}
	s.Params = nil
	for _, p := range j.Settings.Params {
		s.Params = append(s.Params, result.Setting(p))
	}
	return s
}

// Describe returns a result with all that is known before the game runs.
func (j Job) Describe() *result.Result {
	s := j.Settings
	res := &result.Result{
		Format: result.Format, Workload: s.Workload.Name, Scenario: s.Scenario, Settings: j.Stored(),
		Build: machine.Build(), Machine: machine.Describe(), Started: time.Now().UTC().Truncate(time.Second),
	}
	res.Build.Hash = machine.Hash()
	if source.ProgramOf(s.Source) != nil {
		res.Build.CommandHash = s.Source.Hash()
	} else {
		res.Build.LibraryHash = s.Source.Hash()
	}
	s.Source.Revision().Record(&res.Build)
	return res
}

// Timed asks for the ticks before to, at the pace at which s has them timed.
func Timed(s result.Settings, to int) protocol.Play {
	if s.Paced {
		return protocol.Play{To: to, Rate: s.Rate, Rest: true}
	}
	return protocol.Play{To: to, Rest: true}
}

// Measured is a match that has been timed, just now or in a stored result, with
// what it takes to play it again.
type Measured struct {
	Process process.Options
	JIT     bool // the game is a program that compiles its code as it runs
	// Figures has the settings, and the timings of the run and its replays.
	Figures *result.Result
	Layout  *timing.Layout
	Steps   *analysis.Steps // each step's best time in any of them
	Logs    []string        // the paths of their raw timings
	// Checkpoints are in order, and shorten a Route.
	Checkpoints []Checkpoint
	// Profiles is where new profiles go.
	Profiles store.Profiles
	Notes    *Notes
}

// Hex writes a checksum as results do.
func Hex(checksum uint64) string { return fmt.Sprintf("%016x", checksum) }

// OverBudget lists the ticks whose times are over a budget, where 0 is none.
func OverBudget(times []int64, budget int64) []int {
	over := []int{}
	for tick, time := range times {
		if budget > 0 && time > budget {
			over = append(over, tick)
		}
	}
	return over
}

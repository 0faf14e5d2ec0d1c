// Package protocol is what rbbench and a game process say to each other: JSON
// messages over a pair of pipes, one reply to a request. What the game prints
// goes elsewhere.
package protocol

import (
	"slices"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// The game process may be another build, often an older release. Each side
// speaks every version from Oldest to Newest; adding a field that may be
// ignored needs no new version. The versions also cover the arguments, the
// plans' encoding and the flight recorder's layout.
const (
	Newest = 1
	Oldest = 1
)

// Marker is the first argument of a game process, and the pipes' numbers
// follow it. It looks like a flag so that any other program refuses it.
const Marker = "-rbbench-child"

// Hello is the first thing that a game process sends.
type Hello struct {
	Newest int          `json:"protocol"`
	Oldest int          `json:"oldest"`
	Build  result.Build `json:"build"`
	// Waits says that this build, on this system, can honour Play.Waits. One that can
	// also knows superpause.DenseCPU.
	Waits bool `json:"waits,omitempty"`
	// ClockStep is the step of a coarse clock, and 0 for a fine one. Older builds leave it out.
	ClockStep *int64 `json:"clock_step,omitempty"`
	// Quota says that this build adapts its workers to a CPU quota.
	Quota bool `json:"quota,omitempty"`
	// Strides says that this build reads every form of Game.Ignore, and not only ignore.Plain ones.
	Strides bool `json:"strides,omitempty"`
	// Begins says that this build knows Request.Begin.
	Begins bool `json:"begins,omitempty"`
}

// Request has one of its fields set. Here and below, a JSON name that is not its
// field's is the one that released builds know.
type Request struct {
	Open *Open `json:"open,omitempty"`
	// Begin follows Open at once, unless the match starts where the game's set-up ends.
	Begin *Begin `json:"begin,omitempty"`
	Play  *Play  `json:"play,omitempty"`
	// Finish ends a run whose ticks have all been played, by confirming its last
	// frames. The reply has the final checksum, the effects and the observations.
	Finish bool  `json:"settle,omitempty"`
	Loop   *Loop `json:"loop,omitempty"`
	// Hold loops for ever, and a debugger may stop the process meanwhile.
	Hold *Loop `json:"hold,omitempty"`
	// Listen is an address at which to serve Go's profilers over HTTP.
	Listen string `json:"listen,omitempty"`
	// Profile starts a profiler for the ticks that are played until Collect.
	Profile superpause.Kind `json:"profile,omitempty"`
	Collect bool            `json:"collect,omitempty"`
	Trace   *Trace          `json:"trace,omitempty"`
	SkipTo  *SkipTo         `json:"adopt,omitempty"`
	Globals *Globals        `json:"globals,omitempty"`
	Survey  *Survey         `json:"survey,omitempty"`
	Bot     *Bot            `json:"bot,omitempty"`
	// Explore holds an explore.Batch. The process is of no use for anything else afterwards.
	Explore *Packed `json:"explore,omitempty"`
	// Describe is the path of a library.
	Describe string `json:"describe,omitempty"`
	// DescribeStarted may come with Describe, to have the game started first.
	DescribeStarted *game.Setup `json:"describe_started,omitempty"`
	// DescribeProgram asks for a program's hello.
	DescribeProgram *Launch `json:"describe_program,omitempty"`
	// Conform asks how well a program follows its own protocol.
	Conform *Launch `json:"conform,omitempty"`

	// Spent comes with a Play or a Loop. It is what rbbench's processes have used of a
	// CPU quota in the last period.
	Spent time.Duration `json:"spent,omitempty"`
	// Pass may come with a Profile. It is the typical time of a pass in the ticks to be played.
	Pass time.Duration `json:"pass,omitempty"`

	PartSizes []int `json:"part_sizes,omitempty"` // the Link's own
}

// Game says which game to start, and how.
type Game struct {
	Source   string              `json:"source"`
	Seed     uint64              `json:"seed"`
	Settings []game.Setting      `json:"settings"`
	Content  string              `json:"content,omitempty"`
	Workers  int                 `json:"workers"`
	Ignore   []string            `json:"ignore,omitempty"`
	Effects  result.EffectPolicy `json:"effects,omitempty"`
	// SaveMemory has rbbench save a library's memory, in place of the library's own save.
	SaveMemory bool `json:"save_memory,omitempty"`
	// Reserve is the largest size that each part is known to reach.
	Reserve []int `json:"reserve,omitempty"`
	// Zone, if set, has profiles label that zone's samples in place of the tasks'.
	// Such a process is of no use for timing.
	Zone string `json:"zone,omitempty"`
	// IgnoreQuota has the workers run as in a build that lacks Hello.Quota.
	IgnoreQuota bool `json:"ignore_quota,omitempty"`
	// Program, if set, is the game, and Source only names it.
	Program *Program `json:"program,omitempty"`
	// WarmUp has a program with a JIT play so many ticks over and over, until its code is
	// compiled, and then go back to its start.
	WarmUp int `json:"warm_up,omitempty"`
	// BriefWarmUp ends the warm-up once the busiest code is compiled.
	BriefWarmUp bool `json:"brief_warm_up,omitempty"`
	// Profiled says that the process only takes profiles, so a JIT may inline less.
	Profiled bool `json:"profiled,omitempty"`
}

// Open sets a game up. Its files are given by their paths.
type Open struct {
	Game
	Plans    string `json:"plans"`
	Protocol int    `json:"protocol"`
	Recorder string `json:"recorder"`
	Log      string `json:"log,omitempty"`
	// Launch comes with a Game's Program.
	Launch *Launch `json:"launch,omitempty"`
}

// Begin is a plan.Start, with its state and its lead-in in files.
type Begin struct {
	Frame  int    `json:"frame"`
	State  string `json:"state,omitempty"`
	Parts  int    `json:"parts,omitempty"`
	LeadIn string `json:"lead_in,omitempty"`
	// WarmUp takes the place of the Game's, which has to wait for the start.
	WarmUp int `json:"warm_up,omitempty"`
}

// Play runs the ticks before To.
type Play struct {
	To int `json:"to"`
	// Rate, if set, starts that many ticks a second.
	Rate float64 `json:"rate,omitempty"`
	// Rest asks for rests between ticks, as far as a CPU quota needs them.
	Rest bool `json:"rest,omitempty"`
	// StopOver, if set, ends the play after a longer tick, ready to loop it.
	StopOver int64 `json:"stop_over,omitempty"`
	// Again runs each tick so many more times, for a profiler; Confirm is as
	// in a Loop.
	Again   int  `json:"again,omitempty"`
	Confirm bool `json:"confirm,omitempty"`
	// Compete runs these threads beside the game, each once in a Period.
	Compete []result.Competitor `json:"compete,omitempty"`
	Period  time.Duration       `json:"period,omitempty"`
	// Count asks for exact allocation counts, which spoil the timings.
	Count bool `json:"count,omitempty"`
	// Core, if set, picks the core to start on, and SpinFirst is how long to spin
	// there first, while the other threads that the request woke go back to
	// sleep.
	Core      int           `json:"core,omitempty"`
	SpinFirst time.Duration `json:"calm,omitempty"`
	// Waits has the log say how long each call into the game waited for a core.
	Waits bool `json:"waits,omitempty"`
	// Times asks for the ticks' times in the reply.
	Times bool `json:"times,omitempty"`
}

// Times is one tick's times in a form that other builds can read.
type Times struct {
	Tick      int64   `json:"tick"`
	Restore   int64   `json:"restore"`
	Save      int64   `json:"save"`
	Tasks     []int64 `json:"tasks"`
	RunQueue  int64   `json:"run_queue"`
	Throttled int64   `json:"throttled,omitempty"`
	GC        bool    `json:"gc,omitempty"`
}

// Loop super-pauses the tick that ran last, if the process stopped there, or
// else the next one.
type Loop struct {
	Tick     int             `json:"tick"`
	Duration time.Duration   `json:"duration"`
	Profiler superpause.Kind `json:"profiler"`
	// Fine keeps an older build from taking FineCPU for CPU in Go code.
	Fine bool `json:"fine,omitempty"`
	// Confirm loops the confirmation tasks too. They are where a game acts on
	// the world, so they are left out unless they are what is slow.
	Confirm bool `json:"confirm,omitempty"`
}

// Trace runs the ticks before To, untimed, and brings the checksum after every
// restore and pass. The final plan counts as one more tick.
type Trace struct {
	To int `json:"to"`
	// Serial runs the tasks on one thread: as declared or, with a seed in
	// Shuffle, in another legal order in every frame.
	Serial  bool   `json:"serial,omitempty"`
	Shuffle uint64 `json:"shuffle,omitempty"`
	engine.Watch
	// Peek, in place of any ticks, saves the live state afresh and brings it.
	Peek *engine.Probe `json:"peek,omitempty"`
	// FillStack, unless 0, first fills a library's unused stack with that byte, so that a
	// Peek shows what its save leaves uninitialised.
	FillStack byte `json:"fill_stack,omitempty"`
	// Probe looks into the last of the ticks.
	Probe *engine.Probe `json:"probe,omitempty"`
	// Rehearsal, if set, runs in place of any ticks.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
	// Survey begins one, which watches these ticks and those of later traces.
	Survey *Survey `json:"survey,omitempty"`
}

// Rehearsal is a plan that the parent made up after seeing the last one's
// checksums.
type Rehearsal struct {
	Plan *plan.Plan `json:"plan"`
	// Compare asks what the plan does to the snapshot that it ends on. States
	// can be large, so the reply's Inspection holds only the difference: in
	// Parts the bytes that changed, and in Dump the value of Field before and
	// after, on a line each.
	Compare bool   `json:"compare,omitempty"`
	Field   string `json:"field,omitempty"`
}

// Bot has the game's bot play through straight plans, whose inputs it starts from. The
// process's log then holds no timings, but each frame's inputs in turn.
type Bot struct {
	Seed uint64 `json:"seed"`
}

// SkipTo has a straight run go on from the state that another process had
// before a tick. The reply has the checksum of what was loaded.
type SkipTo struct {
	Tick  int      `json:"tick"`
	Parts [][]byte `json:"-"`
	// Inline takes the place of Parts for the first release, which reads them from the JSON.
	Inline [][]byte `json:"parts,omitempty"`
}

// Packed is a message in an encoding of its own, which only this build need read.
type Packed struct {
	Parts [][]byte `json:"-"`
}

// Workload is a game.Workload without its code.
type Workload struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Players     int          `json:"players"`
	InputSize   int          `json:"input_size"`
	Params      []game.Param `json:"params"`

	PlayersParam string  `json:"players_param,omitempty"`
	Rate         float64 `json:"rate,omitempty"`
	NoRollback   bool    `json:"no_rollback,omitempty"`
	// RateNeedsStart says that Rate is known only to a request with DescribeStarted.
	RateNeedsStart bool `json:"rate_needs_start,omitempty"`
	// JIT says that the game is a program whose code is compiled as it runs.
	JIT bool `json:"jit,omitempty"`

	Controls []game.Control `json:"controls,omitempty"`
	HasBot   bool           `json:"bot,omitempty"`
}

// Describing leaves a workload's code out.
func Describing(w game.Workload) *Workload {
	return &Workload{
		Name: w.Name, Description: w.Description, Players: w.Players, InputSize: w.InputSize, Params: w.Params,
		PlayersParam: w.PlayersParam, Rate: w.Rate, NoRollback: w.NoRollback, Controls: w.Controls, HasBot: w.Bot != nil,
	}
}

// Declared is the inverse of Describing. Its Bot only says that there is one.
func (d *Workload) Declared() game.Workload {
	w := game.Workload{
		Name: d.Name, Description: d.Description, Players: d.Players, InputSize: d.InputSize, Params: d.Params,
		PlayersParam: d.PlayersParam, Rate: d.Rate, NoRollback: d.NoRollback, Controls: d.Controls,
	}
	if d.HasBot {
		w.Bot = func(game.Game, game.Turn) {}
	}
	return w
}

// Reply is what a request brought. Most fields stay empty.
type Reply struct {
	// Refusal says why the game could not be set up, and Fault how it failed.
	Refusal string        `json:"refusal,omitempty"`
	Fault   *engine.Fault `json:"fault,omitempty"`
	// Shortage comes with a Refusal, if that is for lack of memory.
	Shortage *engine.Shortage `json:"shortage,omitempty"`
	// Unconnected says that the Refusal is of a command that never connected.
	Unconnected bool `json:"unconnected,omitempty"`
	// Error is any other failure. The process may still be used.
	Error string `json:"error,omitempty"`

	// Unrepeatable says that the Error is a loop whose state changed.
	Unrepeatable bool `json:"unrepeatable,omitempty"`

	Workload *Workload      `json:"workload,omitempty"`
	Layout   *timing.Layout `json:"layout,omitempty"`
	Next     int            `json:"next"`              // the tick that would run next
	Stopped  bool           `json:"stopped,omitempty"` // by StopOver
	Checksum uint64         `json:"checksum"`          // of the state now
	Times    []Times        `json:"times,omitempty"`
	Address  string         `json:"address,omitempty"`

	// These come with Play.Waits: the processor time of the threads on which rbbench
	// made no call into the game, and whether the game has goroutines of its own.
	OtherThreads time.Duration `json:"other_threads,omitempty"`
	Goroutines   bool          `json:"goroutines,omitempty"`

	// BadlyPlaced comes with an Open under SaveMemory, and asks for another process in place of this one.
	BadlyPlaced bool `json:"badly_placed,omitempty"`
	// Running comes with the Open of a program.
	Running     *Running      `json:"running,omitempty"`
	Conformance []Conformance `json:"conformance,omitempty"`

	// StateSizes comes with Begin.
	StateSizes engine.StateSizes `json:"state_sizes,omitzero"`
	// Footprint comes with Open, Begin and Trace.
	Footprint engine.Footprint `json:"footprint,omitzero"`

	// Effects comes with Finish, if the game has any and the build counts them.
	Effects *result.Effects `json:"effects,omitempty"`
	// So do these, which cover the ticks before it.
	Observations        []result.Observation `json:"observations,omitempty"`
	DroppedObservations int                  `json:"dropped_observations,omitempty"`

	// These come with a Trace. Asked has a list for each tick, if effects were watched.
	HasEffects bool                   `json:"has_effects,omitempty"`
	Asked      [][]engine.AskedEffect `json:"asked,omitempty"`

	Sums       []uint64           `json:"sums,omitempty"`
	Inspection *engine.Inspection `json:"inspection,omitempty"`
	PartSizes  []int              `json:"part_sizes,omitempty"` // the Link's own

	Globals  *GlobalValues `json:"globals,omitempty"`
	Surveyed *Surveyed     `json:"surveyed,omitempty"`
	Explored *Packed       `json:"explored,omitempty"` // an explore.Report

	Profile    []byte `json:"profile,omitempty"`
	Iterations int    `json:"iterations,omitempty"`
	Median     int64  `json:"median,omitempty"` // of an iteration
	// Steps has a typical time for each step of a looped tick.
	Steps []int64 `json:"steps,omitempty"`
	// Kernel covers the ticks of a Profile.
	Kernel KernelUse `json:"kernel,omitzero"`
}

// SetTimes sums up a loop, from the times of its iterations and of each step in
// them. It sorts those.
func (r *Reply) SetTimes(iterations []time.Duration, steps [][]int64) {
	slices.Sort(iterations)
	r.Median = int64(iterations[len(iterations)/2])
	for _, times := range steps {
		// The lower quartile, since a busy machine can delay most iterations.
		slices.Sort(times)
		r.Steps = append(r.Steps, times[len(times)/4])
	}
}

// KernelUse is what the kernel did for the whole process during some ticks.
type KernelUse struct {
	PageFaults int64         `json:"page_faults"`
	Time       time.Duration `json:"time"`
	// Hidden says that the profiler was not allowed to sample that time.
	Hidden bool `json:"hidden,omitempty"`
}

// Add takes in the use of more ticks.
func (k *KernelUse) Add(more KernelUse) {
	k.PageFaults, k.Time, k.Hidden = k.PageFaults+more.PageFaults, k.Time+more.Time, k.Hidden || more.Hidden
}

// FieldOf returns the value of the first field of a dump with a name, or "".
func FieldOf(dump []byte, name string) string {
	if name == "" {
		return ""
	}
	for n, value := range (ignore.Rules{}).Kept(dump) {
		if string(n) == name {
			return string(value)
		}
	}
	return ""
}

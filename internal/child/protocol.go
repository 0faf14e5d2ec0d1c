// Package child starts a game process and talks to it, from both ends.
//
// The game runs in a process of its own, so that a crash or a hang leaves the
// parent standing and the harness's heap never moves the game's collector.
// The two exchange JSON values over a pair of pipes, one reply to a request,
// and share a flight recorder. What the game prints goes elsewhere.
package child

import (
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
)

// The child may be another build, often an older release. Each side speaks
// every version from oldestProtocol to protocol; adding a field that may be
// ignored needs no new version. The versions also cover the arguments, the
// plans' encoding and the flight recorder's layout.
const (
	protocol       = 1
	oldestProtocol = 1
)

// marker is the first argument of a game process, and the pipes' numbers
// follow it. It looks like a flag so that any other program refuses it.
const marker = "-rbbench-child"

// hello is the first thing that a game process sends.
type hello struct {
	Protocol int          `json:"protocol"`
	Oldest   int          `json:"oldest"`
	Build    result.Build `json:"build"`
}

// request has one of its fields set.
type request struct {
	Open    *opening  `json:"open,omitempty"`
	Play    *Play     `json:"play,omitempty"`
	Settle  bool      `json:"settle,omitempty"`
	Loop    *Loop     `json:"loop,omitempty"`
	Hold    *Loop     `json:"hold,omitempty"`
	Listen  string    `json:"listen,omitempty"`
	Profile Profiler  `json:"profile,omitempty"`
	Collect bool      `json:"collect,omitempty"`
	Trace   *Trace    `json:"trace,omitempty"`
	Adopt   *adoption `json:"adopt,omitempty"`
	// Describe is the path of a library.
	Describe string `json:"describe,omitempty"`
}

// Game says which game to start, and how.
type Game struct {
	Source   string              `json:"source"`
	Seed     uint64              `json:"seed"`
	Settings []game.Setting      `json:"settings"`
	Content  string              `json:"content,omitempty"`
	Workers  int                 `json:"workers"`
	Plans    string              `json:"plans"` // the file's path
	Ignore   []string            `json:"ignore,omitempty"`
	Effects  result.EffectPolicy `json:"effects,omitempty"`
	// Reserve is the largest size that each part is known to reach.
	Reserve []int `json:"reserve,omitempty"`
}

type opening struct {
	Game
	Protocol int    `json:"protocol"`
	Recorder string `json:"recorder"`
	Log      string `json:"log,omitempty"`
}

// Play runs the ticks before To.
type Play struct {
	To int `json:"to"`
	// Rate, if set, starts that many ticks a second.
	Rate float64 `json:"rate,omitempty"`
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
	// Core, if set, picks the core to start on, and Calm is how long to spin
	// there first, while the other threads that the request woke go back to
	// sleep.
	Core int           `json:"core,omitempty"`
	Calm time.Duration `json:"calm,omitempty"`
	// Times asks for the ticks' times in the reply.
	Times bool `json:"times,omitempty"`
}

// Times is one tick's times in a form that other builds can read.
type Times struct {
	Tick     int64   `json:"tick"`
	Restore  int64   `json:"restore"`
	Save     int64   `json:"save"`
	Tasks    []int64 `json:"tasks"`
	RunQueue int64   `json:"run_queue"`
	GC       bool    `json:"gc,omitempty"`
}

// Loop super-pauses the tick that ran last, if the process stopped there, or
// else the next one.
type Loop struct {
	Tick     int           `json:"tick"`
	Duration time.Duration `json:"duration"`
	Profiler Profiler      `json:"profiler"`
	// Confirm loops the confirmation tasks too. They are where a game acts on
	// the world, so they are left out unless they are what is slow.
	Confirm bool `json:"confirm,omitempty"`
}

// Profiler is a kind of profile.
type Profiler string

// The profilers.
const (
	CPU Profiler = "cpu"
	// FineCPU samples eight times as fast where Linux allows, to see a change
	// of a few percent. In a loop it is the same as CPU.
	FineCPU Profiler = "fine-cpu"
	Wall    Profiler = "wall"
	Heap    Profiler = "heap"
)

// Reply is what a request brought. Most fields stay empty.
type Reply struct {
	// Refusal says why the game could not be set up, and Fault how it failed.
	Refusal string        `json:"refusal,omitempty"`
	Fault   *engine.Fault `json:"fault,omitempty"`
	// Error is any other failure. The process may still be used.
	Error string `json:"error,omitempty"`

	// Unrepeatable says that the Error is a loop whose state changed.
	Unrepeatable bool `json:"unrepeatable,omitempty"`

	Workload *description   `json:"workload,omitempty"`
	Layout   *timing.Layout `json:"layout,omitempty"`
	Next     int            `json:"next"`              // the tick that would run next
	Stopped  bool           `json:"stopped,omitempty"` // by StopOver
	Checksum uint64         `json:"checksum"`          // of the state now
	Times    []Times        `json:"times,omitempty"`
	Address  string         `json:"address,omitempty"`

	// Effects comes with settling, if the game has any and the build counts them.
	Effects *result.Effects `json:"effects,omitempty"`
	// So do these, which cover the ticks before it.
	Observations        []result.Observation `json:"observations,omitempty"`
	DroppedObservations int                  `json:"dropped_observations,omitempty"`

	Sums       []uint64           `json:"sums,omitempty"`
	Inspection *engine.Inspection `json:"inspection,omitempty"`

	Profile    []byte `json:"profile,omitempty"`
	Iterations int    `json:"iterations,omitempty"`
	Median     int64  `json:"median,omitempty"` // of an iteration
	// Steps has a typical time for each step of a looped tick.
	Steps []int64 `json:"steps,omitempty"`
}

// Package straight times a game with plain timers and none of rbbench's engine
// or analysis, so that a scene's right answer does not rest on what it tests.
package straight

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/source"
)

// requestVariable holds a Request, in a process that is to time a game.
const requestVariable = "RBBENCH_SCORE_TIME"

// snapshotRoom is enough for any scene, so that no save is timed growing its buffer.
const snapshotRoom = 2 << 20

// Request says which game to time.
type Request struct {
	Game   string // a workload's name or a library's path
	Frames int
	// Restoring loads the last frame's snapshot before every step.
	Restoring bool
}

// Frame is the processor time of one frame, on the thread that played it.
type Frame struct {
	Load, Step, Save time.Duration
	// Systems has the time in each of the step's zones, less that in the zones inside it.
	// A library's are on the wall clock.
	Systems map[string]time.Duration
	// Began and Ended bound the step and the save on the monotonic clock, which perf can use too.
	Began, Ended time.Duration
}

// Inputs returns a frame's inputs in every run of a scene: the sticks go round in circles.
func Inputs(frame, players int) (inputs []byte) {
	for player := range players {
		y, x := math.Sincos(float64(frame)/15 + 2*float64(player))
		input := game.Pad{StickX: int8(100 * x), StickY: int8(100 * y)}.Bytes()
		inputs = append(inputs, input[:]...)
	}
	return inputs
}

// Run starts a command whose program calls [TimeIfAsked], and returns its times.
func Run(command *exec.Cmd, r Request) ([]Frame, error) {
	request, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	// An engine may print, so the times do not go to standard output.
	file, err := os.CreateTemp("", "rbbench-score-times-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	command.Args = append(command.Args, file.Name())
	command.Env = append(command.Environ(), requestVariable+"="+string(request))
	if out, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("timing %s: %w\n%s", r.Game, err, out)
	}
	var frames []Frame
	err = json.NewDecoder(file).Decode(&frames)
	return frames, err
}

// TimeIfAsked returns at once unless [Run] started this process. Then it times
// one of the workloads, or a library, and exits.
func TimeIfAsked(workloads ...game.Workload) {
	request := os.Getenv(requestVariable)
	if request == "" {
		return
	}
	if err := answer(request, workloads, os.Args[1]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func answer(request string, workloads source.Catalog, path string) error {
	var r Request
	if err := json.Unmarshal([]byte(request), &r); err != nil {
		return err
	}
	w, err := workloads.Named(r.Game).Open()
	if err != nil {
		return err
	}
	frames, err := play(w, r)
	if err != nil {
		return err
	}
	times, err := json.Marshal(frames)
	if err != nil {
		return err
	}
	return os.WriteFile(path, times, 0o600)
}

func play(w game.Workload, r Request) ([]Frame, error) {
	runtime.LockOSThread()
	setup, err := w.Setup(1)
	if err != nil {
		return nil, err
	}
	g, err := w.New(setup)
	if err != nil {
		return nil, err
	}
	var zones zoneTimer
	pass := game.Pass{InputSize: game.PadSize, BeginZone: zones.begin, EndZone: zones.end}
	frame := pass.Frame()
	zonesink.Attach(frame, &zones)
	snapshot, frames := g.Save(bytes.Repeat([]byte{1}, snapshotRoom)[:0]), make([]Frame, r.Frames)
	for n := range frames {
		f := &frames[n]
		pass.Number, pass.Inputs = n, Inputs(n, w.Players)
		f.Systems = map[string]time.Duration{}
		zones.spent = f.Systems
		if r.Restoring {
			if f.Load = timed(func() { err = g.Load(snapshot) }); err != nil {
				return nil, err
			}
		}
		f.Began = monotonicTime()
		f.Step = timed(func() { g.Step(frame) })
		f.Save = timed(func() { snapshot = g.Save(snapshot[:0]) })
		f.Ended = monotonicTime()
	}
	return frames, nil
}

func timed(work func()) time.Duration {
	start := threadTime()
	work()
	return threadTime() - start
}

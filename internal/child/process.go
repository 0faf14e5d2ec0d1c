package child

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/source/native"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// poll is how often a waiting parent looks at the flight recorder. It is
// long, since each look takes a core from the game for some microseconds.
const poll = 200 * time.Millisecond

// DefaultTimeout is how long one step of the game may take.
const DefaultTimeout = 10 * time.Second

// setUpTimeout is long, since loading a game takes what it takes.
const setUpTimeout = time.Minute

// Options say how to start a game process.
type Options struct {
	Executable string // empty for this one
	Game       Game
	Log        string    // where its timings go; empty for nowhere
	Output     io.Writer // where what the game prints goes; nil for nowhere
	Timeout    time.Duration
	Progress   func(tick int) // may be nil
	// Freeze stops the process between requests, so that not even its garbage
	// collector or the game's own threads run.
	Freeze bool
}

// Process is the parent's handle on a game process.
type Process struct {
	Build  result.Build
	Layout *timing.Layout
	Next   int // the tick that would run next
	// These are set by Settle, for a game that has any.
	Effects             *result.Effects
	Observations        []result.Observation
	DroppedObservations int // values under names beyond the limit

	options  Options
	version  int                // of the protocol
	code     []*profile.Mapping // a library's process's, to place a crash
	command  *exec.Cmd
	requests *os.File
	replies  *os.File
	decoder  *json.Decoder
	output   *output
	folder   *tempdir.Dir
	recorder *flight.Recorder
	exited   chan struct{}
}

// Refusal says that the game could not be set up as asked.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Start launches a game process and sets the game up. A failure of the game's,
// here or later, is a *Crash.
func Start(ctx context.Context, o Options) (*Process, error) {
	p, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	reply, err := p.call(ctx, request{Open: &opening{o.Game, p.version, filepath.Join(p.folder.Path, "flight"), o.Log}})
	if err != nil {
		_ = p.Close() // the first error is the one to tell
		return nil, err
	}
	if p.Layout = reply.Layout; native.IsLibrary(o.Game.Source) {
		p.code = codeOf(p.PID())
	}
	return p, nil
}

// connect launches a game process and agrees on a protocol.
func connect(ctx context.Context, o Options) (*Process, error) {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	p := &Process{options: o, output: &output{to: o.Output}, exited: make(chan struct{})}
	err := p.launch()
	if err == nil {
		err = p.greet(ctx)
	}
	if err != nil {
		_ = p.Close() // the first error is the one to tell
		return nil, err
	}
	return p, nil
}

func (p *Process) launch() (err error) {
	if p.folder, err = tempdir.Make(); err != nil {
		return err
	}
	if p.recorder, err = flight.Open(filepath.Join(p.folder.Path, "flight")); err != nil {
		return err
	}
	p.recorder.Position().Tick = -1
	if p.options.Log != "" {
		if err = p.recorder.LogTo(p.options.Log); err == nil {
			err = p.recorder.Log([]byte(timing.Magic))
		}
		if err != nil {
			return err
		}
	}
	path := p.options.Executable
	if path == "" {
		if path, err = os.Executable(); err != nil {
			return err
		}
	}
	childIn, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childIn.Close()
	p.requests = requests
	replies, childOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childOut.Close()
	p.replies, p.decoder = replies, json.NewDecoder(replies)

	command := exec.Command(path, marker)
	command.Stdout, command.Stderr, command.WaitDelay = p.output, p.output, time.Second
	if err := bequeath(command, childIn, childOut); err != nil {
		return err
	}
	if p.options.Freeze {
		allowFreezing(command)
	}
	if err := command.Start(); err != nil {
		return &Refusal{err.Error()}
	}
	p.command = command
	go func() {
		_ = command.Wait() // its ProcessState tells all
		close(p.exited)
	}()
	return nil
}

func (p *Process) greet(ctx context.Context) error {
	var h hello
	timeout := max(p.options.Timeout, setUpTimeout) // what comes before Main is set-up too
	if p.options.Executable != "" {
		timeout = max(p.options.Timeout, DefaultTimeout) // it may never answer
	}
	err := p.receive(ctx, timeout, func() error { return p.decoder.Decode(&h) })
	name := p.command.Path
	if crash, ok := errors.AsType[*Crash](err); ok && p.options.Executable != "" {
		return &Refusal{fmt.Sprintf("%s is not a build that calls rbbench.Main: %s", name, crash.Message)}
	} else if err != nil {
		return err
	}
	if p.version, err = agree(h); err != nil {
		return &Refusal{name + ": " + err.Error()}
	}
	p.Build = h.Build
	return nil
}

// agree picks the newest version of the protocol that both sides speak.
func agree(h hello) (int, error) {
	version := min(h.Protocol, protocol)
	if version < max(h.Oldest, oldestProtocol) {
		return 0, fmt.Errorf("it speaks protocols %d to %d and this build %d to %d: upgrade rbbench in the older one",
			h.Oldest, h.Protocol, oldestProtocol, protocol)
	}
	return version, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Play runs ticks.
func (p *Process) Play(ctx context.Context, play Play) (*Reply, error) {
	return p.call(ctx, request{Play: &play})
}

// Settle ends a run whose ticks have all been played, and returns its final
// checksum.
func (p *Process) Settle(ctx context.Context) (uint64, error) {
	reply, err := p.call(ctx, request{Settle: true})
	if err != nil {
		return 0, err
	}
	p.Effects, p.Observations, p.DroppedObservations = reply.Effects, reply.Observations, reply.DroppedObservations
	return reply.Checksum, nil
}

// Loop super-pauses a tick under a profiler.
func (p *Process) Loop(ctx context.Context, l Loop) (*Reply, error) {
	return p.call(ctx, request{Loop: &l})
}

// Hold loops a tick until ctx ends. A debugger may stop the process for as
// long as it likes.
func (p *Process) Hold(ctx context.Context, tick int, confirm bool) error {
	p.options.Timeout = 1<<63 - 1
	_, err := p.call(ctx, request{Hold: &Loop{Tick: tick, Profiler: CPU, Confirm: confirm}})
	return err
}

// Listen serves the profilers over HTTP, and returns the address.
func (p *Process) Listen(ctx context.Context, address string) (string, error) {
	reply, err := p.call(ctx, request{Listen: address})
	if err != nil {
		return "", err
	}
	return reply.Address, nil
}

// Profile starts a profiler for the ticks played until Collect.
func (p *Process) Profile(ctx context.Context, kind Profiler) error {
	_, err := p.call(ctx, request{Profile: kind})
	return err
}

// Collect returns the profile that Profile started.
func (p *Process) Collect(ctx context.Context) (*Reply, error) {
	return p.call(ctx, request{Collect: true})
}

func (p *Process) call(ctx context.Context, r request) (*Reply, error) {
	// If the process is dead, receive says how it died.
	_ = json.NewEncoder(p.requests).Encode(r)
	if p.options.Freeze {
		p.freeze(false)
		defer p.freeze(true)
	}
	timeout := p.options.Timeout
	if r.Open != nil || r.Describe != "" {
		timeout = max(timeout, setUpTimeout)
	}
	reply := new(Reply)
	switch err := p.receive(ctx, timeout, func() error { return p.decoder.Decode(reply) }); {
	case err != nil:
		return nil, err
	case reply.Fault != nil:
		return nil, p.faulted(reply.Fault)
	case reply.Refusal != "":
		return nil, &Refusal{reply.Refusal}
	}
	p.Next = reply.Next
	if reply.Unrepeatable {
		return nil, superpause.ErrNotRepeatable
	} else if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply, nil
}

// receive waits for read, and meanwhile watches for a hang.
func (p *Process) receive(ctx context.Context, timeout time.Duration, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	position := p.recorder.Position()
	// Silence is counted in polls, so that suspending both processes is no hang.
	beat, silence := position.Beat, time.Duration(0)
	for {
		select {
		case err := <-done:
			if err != nil {
				return p.ended(ctx)
			}
			return nil
		case <-p.exited:
			return p.ended(ctx)
		case <-ctx.Done():
			p.kill()
			return ctx.Err()
		case <-ticker.C:
			if silence += poll; position.Beat != beat {
				beat, silence = position.Beat, 0
			}
			if silence >= timeout {
				return p.hung(timeout)
			}
			if p.options.Progress != nil {
				p.options.Progress(int(position.Tick))
			}
		}
	}
}

// ended says why the process is gone. A signal to the whole process group may
// end it just before that signal ends ctx, and is then no crash.
func (p *Process) ended(ctx context.Context) error {
	crash := p.died()
	if p.command.ProcessState.ExitCode() < 0 {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return cmp.Or(ctx.Err(), error(crash))
}

func (p *Process) kill() {
	if p.command != nil {
		_ = p.command.Process.Kill() // fails only if it has ended
		<-p.exited
	}
}

// Close ends the process and completes its log.
func (p *Process) Close() (err error) {
	p.kill()
	p.output.flush()
	for _, pipe := range []*os.File{p.requests, p.replies} {
		if pipe != nil {
			pipe.Close()
		}
	}
	if p.recorder != nil {
		if p.options.Log != "" {
			err = p.recorder.Flush()
		}
		err = errors.Join(err, p.recorder.Close())
		p.recorder = nil
	}
	return errors.Join(err, p.folder.Remove())
}

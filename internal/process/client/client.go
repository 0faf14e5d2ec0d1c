// Package client starts rbbench's own game process, talks to it, and says how
// it ended if it crashes or hangs.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/keeper"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// outputGrace is how long the game's output may stay open after its end, as it
// does if the game handed it to a process that is out of reach.
const outputGrace = time.Second

// child is the parent's handle on a game process.
type child struct {
	info     process.Info
	options  process.Options
	version  int // of the protocol
	hello    protocol.Hello
	code     []*profile.Mapping // of a native game's process, to place a crash
	path     string             // of its executable
	kept     *keeper.Process
	program  *os.Process // of a game that is its own program, or nil
	requests *os.File
	replies  *os.File
	link     *protocol.Link
	output   *output
	folder   *tempdir.Dir
	recorder *flight.Recorder
	exited   chan struct{}
	exit     keeper.Exit // once exited is closed
	oomKills int64       // on the machine, before it started
	quota    quotaUse
	// renumbered says that it is an older build with its start in its plans, and ticksAhead
	// is how many ticks of lead-in are in front of those.
	renumbered bool
	ticksAhead int
}

// Start is the process.Starter of a program that calls rbbench.Main.
func Start(ctx context.Context, o process.Options) (process.Process, error) {
	for try := 1; ; try++ {
		p, err := connect(ctx, o)
		if err != nil {
			return nil, err
		}
		if err = p.open(ctx, try < placings); err == nil {
			return p, nil
		}
		_ = p.Close() // the first error is the one to tell
		if !errors.Is(err, errBadlyPlaced) {
			return nil, err
		}
	}
}

// placings is how many processes are started to get one that is well placed in memory. The
// last is taken as it is, since without address randomisation they are all alike.
const placings = 4

var errBadlyPlaced = errors.New("the process is badly placed in memory")

// Describe loads a library in a process of its own, since that runs its code. With
// started, it also starts the game.
func Describe(ctx context.Context, library string, started *game.Setup, timeout time.Duration) (*protocol.Workload, error) {
	p, err := connect(ctx, process.Options{Timeout: timeout})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	reply, err := p.Do(ctx, protocol.Request{Describe: library, DescribeStarted: started})
	if err != nil {
		return nil, err
	}
	return reply.Workload, nil
}

// connect launches a game process and agrees on a protocol.
func connect(ctx context.Context, o process.Options) (*child, error) {
	p := &child{options: o, output: &output{to: o.Output}, exited: make(chan struct{}), oomKills: machine.OOMKills()}
	err := p.launch()
	if err == nil {
		err = p.greet(ctx)
	} else if _, ended := errors.AsType[*exec.ExitError](err); ended {
		awaitInterrupt(ctx)
		err = cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		_ = p.Close() // the first error is the one to tell
		return nil, err
	}
	return p, nil
}

func (p *child) open(ctx context.Context, mayReject bool) (err error) {
	o := protocol.Open{Game: p.options.Game, Plans: p.file("plans"), Protocol: p.version, Recorder: p.file("flight"), Log: p.options.Log, Launch: p.launching()}
	plans := p.options.Plans
	switch {
	case p.options.From.IsZero():
	case p.hello.Begins:
		o.WarmUp = 0
	default:
		if plans, err = p.olderPlans(); err != nil {
			return err
		}
	}
	if err := os.WriteFile(o.Plans, plans.Bytes(), 0o600); err != nil {
		return tempdir.Unusable(err)
	}
	reply, err := p.mustDo(ctx, protocol.Request{Open: &o})
	if err != nil {
		return err
	}
	if reply.BadlyPlaced && mayReject {
		return errBadlyPlaced
	}
	p.info.Layout, p.info.Footprint = reply.Layout, reply.Footprint
	if reply.Running != nil {
		p.adopt(reply.Running)
	} else if p.options.Native {
		p.code = codeOf(p.info.PID)
	}
	if p.options.From.IsZero() {
		return nil
	}
	return p.begin(ctx)
}

// file is the path of a file that the two processes share.
func (p *child) file(name string) string { return filepath.Join(p.folder.Path, name) }

func (p *child) launch() (err error) {
	if p.folder, err = tempdir.Make(); err != nil {
		return err
	}
	if p.recorder, err = flight.Open(p.file("flight")); err != nil {
		return tempdir.Unusable(err)
	}
	p.recorder.Position().Tick = -1
	if p.options.Log != "" {
		if err = p.recorder.LogTo(p.options.Log); err == nil {
			err = p.recorder.Log([]byte(timing.Magic))
		}
		if err != nil {
			return p.explainLog(err)
		}
	}
	return p.start()
}

func (p *child) start() (err error) {
	p.path = p.options.Executable
	if p.path == "" {
		if p.path, err = os.Executable(); err != nil {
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
	p.replies, p.link = replies, protocol.NewLink(replies, requests)
	printed, childPrints, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childPrints.Close()

	p.kept, err = keeper.Start(keeper.Command{Path: p.path, Args: []string{protocol.Marker}, Pipes: []*os.File{childIn, childOut}, Output: childPrints})
	if err != nil {
		printed.Close()
		return err
	}
	p.info.PID = p.kept.Game.Pid
	go p.follow(printed)
	return nil
}

// follow takes in what the process prints, and notes its end.
func (p *child) follow(printed *os.File) {
	copied := make(chan struct{})
	go func() {
		_, _ = io.Copy(p.output, printed) // until either end is closed
		close(copied)
	}()
	p.exit = p.kept.Wait()
	for range outputGrace / poll {
		select {
		case <-copied:
		case <-time.After(poll):
			p.output.wait()
		}
	}
	printed.Close()
	<-copied
	close(p.exited)
}

func (p *child) greet(ctx context.Context) error {
	var h protocol.Hello
	timeout := max(p.options.Timeout, setUpTimeout) // what comes before Main is set-up too
	if p.options.Executable != "" {
		timeout = max(p.options.Timeout, greetingTimeout)
	}
	err := p.receive(ctx, watchAll(timeout), func() error { return p.link.Receive(&h) })
	if crash := process.CrashIn(err); crash != nil && p.options.Executable != "" {
		return fmt.Errorf("%s is not a build that calls rbbench.Main: %s", p.path, crash.Message)
	} else if err != nil {
		return err
	}
	if p.version, err = agree(h); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	p.info.Build, p.info.Waits, p.info.Quota, p.hello = h.Build, h.Waits, h.Quota, h
	if rules := &p.options.Game.Ignore; !h.Strides {
		plain := slices.DeleteFunc(slices.Clone(*rules), func(rule string) bool { return !ignore.Plain(rule) })
		*rules, p.info.DroppedRules = plain, len(plain) < len(*rules)
	}
	if h.ClockStep != nil {
		p.info.ClockStep, p.info.TellsClock = *h.ClockStep, true
	}
	return nil
}

// agree picks the newest version of the protocol that both sides speak.
func agree(h protocol.Hello) (int, error) {
	version := min(h.Newest, protocol.Newest)
	if version < max(h.Oldest, protocol.Oldest) {
		return 0, fmt.Errorf("it speaks protocols %d to %d and this build %d to %d: upgrade rbbench in the older one",
			h.Oldest, h.Newest, protocol.Oldest, protocol.Newest)
	}
	return version, nil
}

func (p *child) Info() process.Info { return p.info }

func (p *child) Do(ctx context.Context, r protocol.Request) (*protocol.Reply, error) {
	if p.renumbered {
		return p.doAhead(ctx, r)
	}
	return p.exchange(ctx, r)
}

// mustDo is Do for a request whose every failure is the end of the process.
func (p *child) mustDo(ctx context.Context, r protocol.Request) (*protocol.Reply, error) {
	reply, err := p.Do(ctx, r)
	if err == nil && reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply, err
}

func (p *child) exchange(ctx context.Context, r protocol.Request) (*protocol.Reply, error) {
	defer p.keepToQuota(ctx, &r)()
	// A request may be larger than the pipe holds, so the process must be awake to read it.
	if p.options.Freeze {
		p.freeze(false)
		defer p.freeze(true)
	}
	// If the process is dead, receive says how it died.
	_ = p.link.Send(&r)
	reply := new(protocol.Reply)
	switch err := p.receive(ctx, p.watchOf(r), func() error { return p.link.Receive(reply) }); {
	case err != nil:
		return nil, err
	case reply.Fault != nil && (reply.Fault.Ended || reply.Fault.Hung):
		return nil, p.programFailed(ctx, reply.Fault)
	case reply.Unconnected:
		return nil, p.unconnected(ctx, reply.Refusal)
	case reply.Fault != nil:
		return nil, p.faulted(reply.Fault)
	case reply.Shortage != nil:
		return nil, p.options.Refuse(reply.Shortage)
	case reply.Refusal != "":
		return nil, errors.New(reply.Refusal)
	case reply.Error != "" && p.options.Log != "":
		reply.Error = p.explainLog(errors.New(reply.Error)).Error()
	}
	return reply, nil
}

// explainLog says so if err may come of a full temporary folder, which is where
// replays log their timings.
func (p *child) explainLog(err error) error {
	const room = 64 << 10 // a write that failed has left less
	return p.folder.Explain(err, room)
}

// receive waits for read, and meanwhile watches for a hang.
func (p *child) receive(ctx context.Context, w watch, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	position := p.recorder.Position()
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
			p.output.wait()
			if w.hung(position) {
				return p.hung(w)
			}
			if p.options.Progress != nil {
				p.options.Progress(int(position.Tick))
			}
		}
	}
}

// ended says why the process is gone.
func (p *child) ended(ctx context.Context) error {
	crash := p.died()
	if p.ranOutOfMemory() {
		return p.blameMemory(crash)
	}
	if p.exit.Signalled {
		awaitInterrupt(ctx)
	}
	return cmp.Or(ctx.Err(), error(crash))
}

// awaitInterrupt gives ctx time to end. A signal to the whole process group may
// end the game just before it ends ctx, and is then no crash.
func awaitInterrupt(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
}

func (p *child) kill() {
	if p.kept != nil {
		p.kept.Kill()
		<-p.exited
	}
}

func (p *child) Close() (err error) {
	p.kill()
	if p.kept != nil {
		_ = p.kept.Game.Release() // fails only if it has been already
	}
	if p.program != nil {
		_ = p.program.Release() // the same
	}
	p.output.flush()
	for _, pipe := range []*os.File{p.requests, p.replies} {
		if pipe != nil {
			pipe.Close()
		}
	}
	if p.recorder != nil {
		if p.options.Log != "" {
			err = p.explainLog(p.recorder.Flush())
		}
		err = errors.Join(err, p.recorder.Close())
		p.recorder = nil
		if err == nil && p.renumbered && p.options.Log != "" {
			err = p.renumberLog()
		}
	}
	p.folder.Remove()
	return err
}

package diagnose

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/scheduler"
	"github.com/rbbench/rbbench/superpause"
)

// Round is a full stretch of looping, which a plain spike does not need. A profile can be
// read only once it has stopped, so the answer is tested between shorter ones.
const Round = 400 * time.Millisecond

// wallPeriod is the longest time between two wall-clock samples.
const wallPeriod = time.Second / 99

// looped is what looping one tick has brought so far.
type looped struct {
	tick      int
	confirm   bool // with its confirmation tasks
	cpu, wall superpause.Capture
	// cpuTime and wallTime are how long those profiles have lasted.
	cpuTime, wallTime time.Duration
	// The times are from under the CPU profiler, which disturbs them least.
	median  int64
	steps   []int64
	elapsed time.Duration
	kernel  protocol.KernelUse // in all of cpu's iterations
}

// better is the time of the tick in its better iterations.
func (l *looped) better() (sum int64) {
	for _, step := range l.steps {
		sum += step
	}
	return sum
}

// timeUnder is how long the tick has been looped under a profiler.
func (l *looped) timeUnder(kind superpause.Kind) time.Duration {
	if kind == superpause.Wall {
		return l.wallTime
	}
	return l.cpuTime
}

// add loops the tick once more. p must have reached it, and want is its stored
// checksum.
func (l *looped) add(ctx context.Context, p *process.Session, kind superpause.Kind, d time.Duration, want uint64) error {
	start := time.Now()
	reply, err := p.Do(ctx, protocol.Request{Loop: &protocol.Loop{Tick: l.tick, Confirm: l.confirm, Profiler: kind, Duration: d}})
	if err != nil {
		return err
	}
	l.elapsed += time.Since(start)
	if reply.Checksum != want {
		return &notReproduced{l.tick, want, reply.Checksum}
	}
	d = max(d, time.Duration(reply.Median)) // there is always one iteration
	if kind == superpause.Wall {
		l.wallTime += d
		return l.wall.Add(reply.Profile, reply.Iterations)
	}
	l.cpuTime += d
	if l.steps == nil || reply.Median < l.median {
		l.median, l.steps = reply.Median, reply.Steps
	}
	l.kernel.Add(reply.Kernel)
	return l.cpu.Add(reply.Profile, reply.Iterations)
}

// notReproduced says that a tick ended in another state than it did when it
// was measured, so its profile would be of other work.
type notReproduced struct {
	tick      int
	want, got uint64
}

func (e *notReproduced) Error() string {
	return fmt.Sprintf("tick %d now ends on checksum %s, and ended on %s when it was measured", e.tick, job.Hex(e.got), job.Hex(e.want))
}

// seeker brings a game process to any tick, starting afresh to go back.
type seeker struct {
	job.Measured
	session *process.Session
	looping int  // the tick that the process can loop
	quick   bool // it may take shortcuts
}

// seek readies the process to run or loop tick.
func (s *seeker) seek(ctx context.Context, tick int) (err error) {
	if s.session != nil && s.looping == tick {
		return nil
	}
	s.cutShort(ctx, tick)
	if s.session == nil || s.session.Next > tick {
		s.close()
		s.Process.Game.Profiled = true
		if s.session, err = s.Process.Start(ctx); err != nil {
			return err
		}
	}
	s.looping = tick
	if s.session.Next == tick {
		return nil
	}
	reply, err := s.session.Play(ctx, protocol.Play{To: tick})
	if err != nil {
		return err
	}
	if want := s.Figures.Series[tick-1].Checksum; reply.Checksum != want {
		return &notReproduced{tick - 1, want, reply.Checksum}
	}
	return nil
}

func (s *seeker) close() {
	s.session.Discard()
	s.session = nil
}

// loop reaches l's tick, and loops it once more.
func (s *seeker) loop(ctx context.Context, l *looped, kind superpause.Kind, d time.Duration) error {
	if err := s.seek(ctx, l.tick); err != nil {
		return err
	}
	return l.add(ctx, s.session, kind, d, s.Figures.Series[l.tick].Checksum)
}

// loopUpTo loops l's tick for whatever its profile lacks of a total.
func (s *seeker) loopUpTo(ctx context.Context, l *looped, kind superpause.Kind, total time.Duration) error {
	if lacks := total - l.timeUnder(kind); lacks > 0 {
		return s.loop(ctx, l, kind, lacks)
	}
	return nil
}

// profileFresh profiles the ticks from first to last, once, in a process that
// has not run them before.
func (s *seeker) profileFresh(ctx context.Context, kind superpause.Kind, first, last int, into *superpause.Capture) (Played, error) {
	// What is left of the JIT's work would pass for a cost of the first time.
	fresh := seeker{Measured: s.Measured}
	fresh.Process.Game.BriefWarmUp = false
	s.close()
	defer fresh.close()
	if err := fresh.seek(ctx, first); err != nil {
		return Played{}, err
	}
	return ProfilePlay(ctx, fresh.session, kind, last+1, into)
}

// Played is what came of profiling some ticks once.
type Played struct {
	last     int64         // the time of the last tick, less its wait for a core
	profiled time.Duration // from the profiler's start to its end
	kernel   protocol.KernelUse
}

// ProfilePlay profiles the ticks before to.
func ProfilePlay(ctx context.Context, p *process.Session, kind superpause.Kind, to int, into *superpause.Capture) (Played, error) {
	start := scheduler.Now()
	if _, err := p.Do(ctx, protocol.Request{Profile: kind}); err != nil {
		return Played{}, err
	}
	if kind == superpause.Wall {
		// Or the first sample would come after any short tick, every time.
		time.Sleep(rand.N(wallPeriod))
	}
	ticks := to - p.Next
	played, err := p.Play(ctx, protocol.Play{To: to, Times: true})
	if err != nil {
		return Played{}, err
	}
	reply, err := p.Do(ctx, protocol.Request{Collect: true})
	if err != nil {
		return Played{}, err
	}
	times := played.Times[ticks-1]
	return Played{times.Tick - times.RunQueue, time.Duration(scheduler.Now() - start), reply.Kernel}, into.Add(reply.Profile, ticks)
}

// NoteHints tells the user what the profiler says that it missed.
func NoteHints(notes *job.Notes, a, b *superpause.Capture) {
	for _, hint := range slices.Concat(a.Hints(), b.Hints()) {
		notes.Notice(hint)
	}
}
